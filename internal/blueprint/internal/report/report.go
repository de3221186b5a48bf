// Package report gathers the problems of one compilation and bounds its work.
package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxExpansion = 16 << 20
	tooLarge     = "with aliases, defaults and functions written out, the values pass the limit of 16 MiB"
	valueBytes   = 16 // what any value counts for, besides its text
	maxMessage   = 1000
)

// Position is a place in the source, counted from 1. The zero Position stands
// for something that came from elsewhere.
type Position struct {
	// File is nil for the one that the report is on.
	File         *File
	Line, Column int
}

// File is one of those that make up a source.
type File struct {
	Name string
	// TOSCA is set if it is in that language, and Generated if a tool wrote it.
	TOSCA, Generated bool
}

// Generated reports whether the position is in a file that a tool wrote.
func (at Position) Generated() bool { return at.File != nil && at.File.Generated }

func (at Position) label(otherwise string) string {
	if at.File != nil {
		return at.File.Name
	}
	return otherwise
}

// Start is where problems with the file as a whole are reported.
func Start() Position { return Position{Line: 1, Column: 1} }

// Report holds the errors and warnings found so far, each once.
type Report struct {
	// Input, while set, is what problems without a position are about.
	Input string

	file             string
	errors, warnings Problems
	seen             map[Problem]bool
	spent            int
	hintWork         int
	// repeats has the warnings on generated files, by their format.
	repeats map[string]*repeat
}

// repeat is the first warning of its kind, and how many more were left out.
type repeat struct{ index, more int }

// New starts a report on the named file.
func New(file string) *Report {
	return &Report{file: file, seen: map[Problem]bool{}, repeats: map[string]*repeat{}}
}

// Errorf records a reason to refuse the source.
func (r *Report) Errorf(at Position, format string, args ...any) {
	r.add(&r.errors, at, format, args)
}

// Flawf records a mistake that need not stop the work. It is an error, unless
// a tool made it: then the user has no way to mend it, and it is a warning.
func (r *Report) Flawf(at Position, format string, args ...any) {
	if at.Generated() {
		r.Warnf(at, "tolerated in a generated package: "+format, args...)
	} else {
		r.Errorf(at, format, args...)
	}
}

// Warnf records something that is accepted and may not do what its author meant.
func (r *Report) Warnf(at Position, format string, args ...any) {
	r.add(&r.warnings, at, format, args)
}

func (r *Report) add(list *Problems, at Position, format string, args []any) {
	if r.Exhausted() {
		return // What goes wrong now is only a consequence.
	}
	message := fmt.Sprintf(format, args...)
	problem := r.problem(at, text.OneLine(message, maxMessage))
	if r.spend(at, len(message), "there are too many problems to list them all") && !r.seen[problem] {
		r.seen[problem] = true
		if list != &r.warnings || !at.Generated() || r.firstOfItsKind(format) {
			*list = append(*list, problem)
		}
	}
}

func (r *Report) firstOfItsKind(format string) bool {
	if first := r.repeats[format]; first != nil {
		first.more++
		return false
	}
	r.repeats[format] = &repeat{index: len(r.warnings)}
	return true
}

func (r *Report) problem(at Position, message string) Problem {
	if at == (Position{}) {
		return Problem{Message: message, Input: r.Input}
	}
	return Problem{File: at.label(r.file), Line: at.Line, Column: at.Column, Message: message}
}

// Spend accounts for one value with that many bytes of text. Whatever can
// multiply the source (aliases, inheritance, functions) spends as it goes and
// stops when told false, which keeps time and memory bounded.
func (r *Report) Spend(at Position, bytes int) bool {
	return r.spend(at, bytes, tooLarge)
}

func (r *Report) spend(at Position, bytes int, refusal string) bool {
	if r.Exhausted() {
		return false
	}
	if r.spent += valueBytes + bytes; r.Exhausted() {
		r.errors = append(r.errors, r.problem(at, refusal))
	}
	return !r.Exhausted()
}

// Exhaust ends the work after an error that would otherwise repeat without end.
func (r *Report) Exhaust() { r.spent = max(r.spent, maxExpansion+1) }

// Spent returns the sum of all spending so far.
func (r *Report) Spent() int { return r.spent }

// Exhausted reports whether Spend has refused.
func (r *Report) Exhausted() bool { return r.spent > maxExpansion }

// Err returns the errors as Problems, or nil if there are none.
func (r *Report) Err() error {
	if len(r.errors) == 0 {
		return nil
	}
	return inOrder(r.errors)
}

// Warnings returns the warnings.
func (r *Report) Warnings() Problems {
	warnings := slices.Clone(r.warnings)
	for _, first := range r.repeats {
		if first.more > 0 {
			warnings[first.index].Message += fmt.Sprintf(" (and %d more like it)", first.more)
		}
	}
	return inOrder(warnings)
}

func inOrder(problems Problems) Problems {
	return slices.SortedStableFunc(slices.Values(problems), func(a, b Problem) int {
		return cmp.Or(cmp.Compare(a.File, b.File), cmp.Compare(a.Line, b.Line), cmp.Compare(a.Column, b.Column))
	})
}
