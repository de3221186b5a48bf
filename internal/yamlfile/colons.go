package yamlfile

import (
	"errors"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"go.yaml.in/yaml/v4"
)

const (
	missingColon = `a colon is missing after the key on this line (write "key:" or "key: value"; if the line is text, put it in quotes or start it with #)`
	missingSpace = `a space is missing after the colon on this line (write "key: value")`
	strayColon   = "a stray colon ends this value (remove it, or put the value in quotes)"
	secondColon  = "this line has a second colon (remove it, start a new line for the second key, or put the value in quotes)"
	ellipsis     = `this "..." stands for text that was left out (remove the line)`
)

var (
	lineBreak = regexp.MustCompile("\r\n|[\r\n\u0085\u2028\u2029]")
	// lineParts are the indentation with any dashes, the content, and the comment.
	lineParts = regexp.MustCompile(`^((?: |- )*)(.*?)([ \t]+#.*|[ \t]*)$`)
	// firstWord is what could be a key.
	firstWord = regexp.MustCompile(`^(?:"[^"]*"|'[^']*'|[\pL\pN_$/.<][^\s:]*)`)
	separator = regexp.MustCompile(`:[ \t]`)
)

// misprint is a file that the parser gave up on. A key without its colon reads
// as the start of a text of several lines, so that is often well after the fault.
type misprint struct {
	lines   []string
	failure *yaml.LoadError
}

// findMisprint returns the missing or stray colon behind a failure, or nil.
func findMisprint(failure *yaml.LoadError, source []byte) *SyntaxError {
	m := misprint{lines: lineBreak.Split(string(spaced(source)), -1), failure: failure}
	if line, found := keyWithoutColon(failure); found {
		return m.brokenKey(line, true)
	}
	if failure.Mark.Line < 1 || failure.Mark.Line > len(m.lines) {
		return nil
	}
	before, err := compose([]byte(strings.Join(m.lines[:failure.Mark.Line-1], "\n")))
	if line, found := keyWithoutColon(err); found {
		return m.brokenKey(line, true)
	}
	for _, line := range []int{m.lastLoneValue(before), failure.Mark.Line} {
		if found := m.brokenKey(line, false); found != nil {
			return found
		}
	}
	return m.extraColon()
}

// keyWithoutColon returns the line, if the parser has said that one must hold a key and does not.
func keyWithoutColon(err error) (line int, found bool) {
	if failure, ok := errors.AsType[*yaml.LoadError](err); ok && strings.HasPrefix(failure.Message, "could not find expected ':'") {
		return failure.ContextMark.Line, true
	}
	return 0, false
}

// lastLoneValue returns the line on which the last value of a tree starts, or
// 0 if that value follows a key on its line.
func (m misprint) lastLoneValue(last *yaml.Node) int {
	if last == nil {
		return 0
	}
	for len(last.Content) > 0 {
		last = last.Content[len(last.Content)-1]
	}
	if indent, _ := m.parts(last.Line); last.Column != len(indent)+1 {
		return 0
	}
	return last.Line
}

// parts returns the indentation and the content of a line, which are empty if there is no such line.
func (m misprint) parts(line int) (indent, content string) {
	if line < 1 || line > len(m.lines) {
		return "", ""
	}
	parts := lineParts.FindStringSubmatch(m.lines[line-1])
	return parts[1], parts[2]
}

// brokenKey blames a line if a colon or a space there gets the parser further,
// or if the parser is certain that the line must hold a key.
func (m misprint) brokenKey(line int, certain bool) *SyntaxError {
	indent, content := m.parts(line)
	blame := func(offset int, message string) *SyntaxError {
		return &SyntaxError{Line: line, Column: 1 + utf8.RuneCountInString(indent+content[:offset]), Message: message}
	}
	if content == "..." || content == "…" {
		return blame(0, ellipsis)
	}
	key := firstWord.FindString(content)
	rest := content[len(key):]
	glued := strings.HasPrefix(rest, ":")
	switch {
	case key == "" || rest == ":" || glued && separator.MatchString(rest[:2]):
		return nil
	case glued && m.curedBy(line, indent+key+": "+rest[1:]):
		return blame(len(key), missingSpace)
	case !glued && rest != "" && m.curedBy(line, indent+key+": "+rest):
		return blame(len(key), missingColon)
	case m.curedBy(line, indent+content+":"):
		return blame(len(content), missingColon)
	case certain && glued:
		return blame(len(key), missingSpace)
	case certain:
		return blame(len(key), missingColon)
	}
	return nil
}

// curedBy reports whether the parser gets past the failure with a line rewritten.
func (m misprint) curedBy(line int, rewritten string) bool {
	failed := m.failure.Mark
	lines := slices.Clone(m.lines)
	lines[line-1] = rewritten
	// The lines that were swallowed on the way may have misprints of their own.
	for between := line + 1; between < min(failed.Line, len(lines)+1); between++ {
		lines[between-1] = ""
	}
	_, err := compose([]byte(strings.Join(lines, "\n")))
	next, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return err == nil
	}
	return next.Mark.Line > failed.Line || line < failed.Line && next.Mark.Line == failed.Line && next.Mark.Column > failed.Column
}

// extraColon explains a failure at a colon on a line that has had one.
func (m misprint) extraColon() *SyntaxError {
	at := m.failure.Mark
	line := []rune(m.lines[at.Line-1])
	if at.Column < 1 || at.Column > len(line) || line[at.Column-1] != ':' || !separator.MatchString(string(line[:at.Column-1])) {
		return nil
	}
	if after := strings.TrimSpace(string(line[at.Column:])); after != "" && after[0] != '#' {
		return &SyntaxError{Line: at.Line, Column: at.Column, Message: secondColon}
	}
	return &SyntaxError{Line: at.Line, Column: at.Column, Message: strayColon}
}
