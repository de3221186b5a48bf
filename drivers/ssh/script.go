package ssh

import (
	"bytes"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/loopwright/loopwright/internal/text"
)

const (
	// maxScript bounds an inline script, and the uploaded files that are looked at for repair.
	maxScript = 1 << 20
	// Linux starts no program with a variable of more than 128 KiB, and Windows has none of more than 32,767 characters.
	maxVariable        = 120 << 10
	maxWindowsVariable = 32000
	maxEnv             = 1 << 20

	byteOrderMark = "\ufeff"
)

var variableName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// check never quotes a value, which may be a secret.
func (s Script) check(shell Shell) error {
	switch {
	case (s.Inline == "") == (s.Path == ""):
		return errors.New("a script needs either its text or its path, and not both")
	case len(s.Inline) > maxScript:
		return errors.New("the inline script is larger than 1 MiB; upload it instead")
	case strings.ContainsRune(s.Inline, 0):
		return errors.New("the inline script holds a NUL byte; save it as UTF-8")
	}
	limit, total := maxVariable, 0
	if shell == PowerShell {
		limit = maxWindowsVariable
	}
	for name, value := range s.Env {
		switch total += len(name) + len(value); {
		case !variableName.MatchString(name):
			name, _, _ = strings.Cut(name, "=")
			return fmt.Errorf("the variable %.100q must be named with only letters, digits and _, and no digit first", name)
		case strings.ContainsRune(value, 0):
			return fmt.Errorf("the variable %s holds a NUL byte, which no environment can; encode it", name)
		case len(name)+len(value) > limit:
			return fmt.Errorf("the variable %.100s has more than %d bytes; upload a file instead", name, limit)
		case total > maxEnv:
			return errors.New("the variables are larger than 1 MiB in all; upload a file instead")
		}
	}
	return nil
}

// repair makes a file runnable if it is one of the shell's scripts, and returns any other as it is.
func (s Shell) repair(name string, file []byte) []byte {
	extension := strings.ToLower(path.Ext(name))
	if s == PowerShell {
		// Without the mark, Windows PowerShell reads a script in the machine's legacy code page.
		if slices.Contains([]string{".ps1", ".psm1", ".psd1"}, extension) && utf8.Valid(file) && utf8.RuneCount(file) < len(file) {
			return append([]byte(byteOrderMark), text.TrimBOM(file)...)
		}
		return file
	}
	script, err := text.UTF8(file)
	if err != nil {
		// It is a binary, an installer with one attached, or text in a legacy encoding.
		if script = file; bytes.IndexByte(file, 0) >= 0 {
			return file
		}
	}
	if extension != ".sh" && extension != ".bash" && !bytes.HasPrefix(script, []byte("#!")) {
		return file
	}
	return unixText(script)
}

// unixText goes by the first line's end: in a script that was saved for Unix, a carriage return is meant.
func unixText(script []byte) []byte {
	script = text.TrimBOM(script)
	first, _, hasLineFeed := bytes.Cut(script, []byte("\n"))
	switch {
	case !hasLineFeed:
		return bytes.ReplaceAll(script, []byte("\r"), []byte("\n"))
	case bytes.HasSuffix(first, []byte("\r")):
		return bytes.ReplaceAll(script, []byte("\r\n"), []byte("\n"))
	}
	return script
}
