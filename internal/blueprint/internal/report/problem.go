package report

import (
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/internal/text"
)

// maxListed is how many problems Problems.Error names.
const maxListed = 50

// Problem is one error or warning. A problem with a given input has no position.
type Problem struct {
	File    string `json:"file,omitempty"`
	Line    int    `json:"line,omitempty"`
	Column  int    `json:"column,omitempty"`
	Message string `json:"message"`
	// Input names the input that a problem without a position is about, if that is known.
	Input string `json:"-"`
}

// At makes a problem at a position, with its message on one line.
func At(file string, at Position, message string) Problem {
	return Problem{File: at.label(file), Line: at.Line, Column: at.Column, Message: text.OneLine(message, maxMessage)}
}

// String gives "file:line:column: message", or the message alone if there is no position.
func (p Problem) String() string {
	if p.Line == 0 {
		return p.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", p.File, p.Line, p.Column, p.Message)
}

// Problems is a list of problems in the order of their positions.
type Problems []Problem //nolint:errname // The same list carries warnings.

// Error names the first 50 problems on one line and counts the rest.
func (ps Problems) Error() string {
	var listed []string
	for _, p := range ps[:min(len(ps), maxListed)] {
		listed = append(listed, p.String())
	}
	if len(ps) > maxListed {
		listed = append(listed, fmt.Sprintf("and %d more", len(ps)-maxListed))
	}
	return strings.Join(listed, "; ")
}
