package ssh

import (
	"path"
	"regexp"
	"strings"
	"unicode"

	"github.com/loopwright/loopwright/internal/fault"
)

const maxPath = 4096

var drive = regexp.MustCompile(`^/?([A-Za-z]:)`)

// clean returns a machine's path in its shortest form, with forward slashes. The home is ".", and may be written "~".
func (s Shell) clean(name string) (string, error) {
	if len(name) > maxPath || strings.ContainsFunc(name, unicode.IsControl) {
		return "", fault.Permanentf("the path %.100q has control characters or more than %d bytes", name, maxPath)
	}
	if s == PowerShell {
		name = strings.ReplaceAll(name, `\`, "/")
		if strings.HasPrefix(name, "//") {
			return "", fault.Permanentf("the path %q is on a network share; use one on a drive", name)
		}
		if found := drive.FindStringSubmatch(name); found != nil {
			return found[1] + path.Clean("/"+name[len(found[0]):]), nil
		}
	}
	if name == "~" || strings.HasPrefix(name, "~/") {
		name = "." + name[1:]
	}
	return path.Clean(name), nil
}

func (s Shell) hasDrive(clean string) bool { return s == PowerShell && drive.MatchString(clean) }

func (s Shell) isAbsolute(clean string) bool { return path.IsAbs(clean) || s.hasDrive(clean) }

// explicit spells a clean path so that no command takes it for an option or searches for it.
func (s Shell) explicit(clean string) string {
	if s.isAbsolute(clean) {
		return clean
	}
	return "./" + clean
}
