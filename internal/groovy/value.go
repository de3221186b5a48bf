// Package groovy reads the part of Groovy in which Cloudify's cloud files and
// their properties are written. It reads data, and runs nothing.
package groovy

import (
	"fmt"
	"strings"
)

// Kind is what a Value is.
type Kind int

// Numbers and booleans are Text too, since Cloudify converts freely between them.
const (
	Null    Kind = iota
	Text         // has Parts
	Name         // a variable or a dotted constant, in Name
	List         // has Items
	Map          // has Fields
	Block        // has Fields, and the word before its brace in Name
	Closure      // code, which is skipped
)

// Value is a value in a file.
type Value struct {
	Kind   Kind
	Line   int
	Name   string
	Parts  []Part
	Items  []Value
	Fields []Field
}

// Part is a stretch of a string: literal text, or the name of a variable.
type Part struct{ Literal, Variable string }

// Field is a statement of a block, or an entry of a map.
type Field struct {
	Name  string
	Line  int
	Value Value
}

// StringOf makes a Text.
func StringOf(literal string) Value { return Value{Kind: Text, Parts: []Part{{Literal: literal}}} }

// Literal returns a Text that has no variables.
func (v Value) Literal() (string, bool) {
	var joined strings.Builder
	for _, part := range v.Parts {
		if part.Variable != "" {
			return "", false
		}
		joined.WriteString(part.Literal)
	}
	return joined.String(), v.Kind == Text
}

// Error is a fault in a file. It quotes no value, since that may be a password.
type Error struct {
	// File is empty if the text did not come from one.
	File    string
	Line    int
	Message string
}

func (e *Error) Error() string {
	if e.File == "" {
		return fmt.Sprintf("line %d: %s", e.Line, e.Message)
	}
	return fmt.Sprintf("%s:%d: %s", e.File, e.Line, e.Message)
}

func errorAt(line int, format string, args ...any) error {
	return &Error{Line: line, Message: fmt.Sprintf(format, args...)}
}
