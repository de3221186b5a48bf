package csar

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/loopwright/loopwright/internal/text"
)

var (
	// indentedKey tells a line that is merely indented from one that continues a value.
	indentedKey = regexp.MustCompile(`^[A-Za-z][\w-]* *:( |$)`)
	listedPath  = regexp.MustCompile(`"[^"]*"|[^ ,]+`)
)

// meta is a TOSCA.meta file: the lines of each value, under its key in lower case.
type meta map[string][]string

// parseMeta keeps the first value of each key, since the first block is the one about the package.
func parseMeta(content []byte) meta {
	// A name in Latin-1 under Created-By does no harm to the keys that matter.
	if decoded, err := text.UTF8(content); err == nil {
		content = decoded
	}
	spaced := strings.Map(func(r rune) rune {
		switch {
		case r == '\r' || r == '\n':
			return '\n'
		case unicode.IsSpace(r):
			return ' '
		}
		return r
	}, string(text.TrimBOM(content)))

	m, open := meta{}, ""
	for line := range strings.Lines(spaced) {
		trimmed := strings.TrimSpace(line)
		switch {
		case trimmed == "" || trimmed[0] == '#':
		case line[0] == ' ' && !indentedKey.MatchString(trimmed):
			m.add(open, trimmed)
		default:
			key, value, _ := strings.Cut(trimmed, ":")
			if open = strings.ToLower(strings.TrimSpace(key)); m[open] != nil {
				open = ""
			}
			m.add(open, strings.TrimSpace(value))
		}
	}
	return m
}

func (m meta) add(key, line string) {
	if key != "" && line != "" {
		m[key] = append(m[key], line)
	}
}

// entry returns the ways to read Entry-Definitions. In TOSCA a line break stands
// for a space, but Java's manifest writer breaks lines in the middle of a word.
func (m meta) entry() []string {
	lines := m["entry-definitions"]
	if len(lines) == 0 {
		return nil
	}
	return []string{unquoted(strings.Join(lines, " ")), unquoted(strings.Join(lines, ""))}
}

// others returns the paths in Other-Definitions, up to one more than are allowed.
func (m meta) others() []string {
	paths := listedPath.FindAllString(strings.Join(m["other-definitions"], " "), maxOthers+1)
	for i, written := range paths {
		paths[i] = unquoted(written)
	}
	return paths
}

func unquoted(written string) string { return strings.Trim(written, `"'`) }
