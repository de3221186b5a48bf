package blueprint

import (
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// maxChain bounds functions that lead to functions, and types that lead to types.
const maxChain = 100

// evaluator turns written values into the plain values of a plan. It runs once
// without inputs, to find the problems that no input could cure, and then for
// each plan.
type evaluator struct {
	*report.Report
	blueprint *Blueprint
	// inputs is nil in the run without inputs.
	inputs map[string]*document.Value
	// unsealed is set if inputs has secret values sealed, and has those as they are.
	unsealed map[string]*document.Value
	// current is the node being planned, if any.
	current *node
	// active holds the references being followed, outermost first.
	active []reference
	depth  int
	// unknowns counts the values that could not be had, for want of inputs or
	// after an error. standIn, which is nil but in a sketch, takes their place,
	// and checks on them are skipped.
	unknowns int
	standIn  any
	// readOutputs holds what get_operation_output has asked for.
	readOutputs []operationOutput
}

// scope says what SELF, SOURCE and TARGET mean where a value is written.
type scope struct {
	self, source, target *node
	// link is the relationship, in TOSCA, where SELF stands for that.
	link *relationship
	// undecided is for the default of an input, which may be used anywhere.
	undecided bool
}

type reference struct {
	call  *document.Value
	scope scope
	name  string
}

func newEvaluator(b *Blueprint, inputs map[string]*document.Value, r *report.Report) *evaluator {
	return &evaluator{Report: r, blueprint: b, inputs: inputs}
}

func (e *evaluator) rehearsing() bool { return e.inputs == nil }

func (e *evaluator) unknown() any {
	e.unknowns++
	return e.standIn
}

// Errorf says which input is at fault when the problem lies in a function that
// was given as its value, and so has no position.
func (e *evaluator) Errorf(at report.Position, format string, args ...any) {
	if at == (report.Position{}) {
		for _, link := range slices.Backward(e.active) {
			if link.call.At != at {
				format, args = "in the value given for %s: "+format, slices.Concat([]any{link.name}, args)
				break
			}
		}
	}
	e.Flawf(at, format, args...)
}

func (e *evaluator) failf(at report.Position, format string, args ...any) any {
	e.Errorf(at, format, args...)
	return e.unknown()
}

// known evaluates v and reports whether all of it could be had.
func (e *evaluator) known(v *document.Value, in scope) (any, bool) {
	before := e.unknowns
	value := e.evaluate(v, in)
	return value, e.unknowns == before
}

func (e *evaluator) evaluate(v *document.Value, in scope) any {
	if !e.Spend(v.At, len(v.Text)) {
		return e.unknown()
	}
	if c, isCall := asCall(v); isCall && c.isReference() {
		defer e.release(len(e.active))
		if v, in = e.follow(v, in); v == nil {
			return e.unknown()
		}
		return e.evaluate(v, in)
	}
	e.depth++
	defer func() { e.depth-- }()
	if e.depth > document.MaxDepth {
		return e.failf(v.At, "with functions evaluated, values nest deeper than the limit of %d levels", document.MaxDepth)
	}
	if c, isCall := asCall(v); isCall {
		return e.apply(c, in)
	}
	switch v.Kind {
	case document.List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = e.evaluate(item, in)
		}
		return items
	case document.Map:
		e.warnOfNearCall(v)
		return e.fields(v, in)
	default:
		if e.rehearsing() { // In TOSCA, only a value that no type has spoken for is still in doubt.
			document.WarnOfLostDigits(v, e.Report)
		}
		return v.Plain()
	}
}

// fields evaluates the entries of a map that is not itself taken for a function.
func (e *evaluator) fields(v *document.Value, in scope) map[string]any {
	fields := map[string]any{}
	for key, field := range v.All() {
		if e.Spend(field.KeyAt, len(key)) {
			fields[key] = e.evaluate(field.Value, in)
		}
	}
	return fields
}

// enter notes that a reference is being followed, unless that would never end.
func (e *evaluator) enter(next reference) bool {
	if start := slices.Index(e.active, next); start >= 0 {
		var names []string
		for _, link := range e.active[start:] {
			names = append(names, link.name)
		}
		e.Errorf(next.call.At, "functions refer to each other in a cycle: %s", cycle(names))
		return false
	}
	if len(e.active) == maxChain {
		e.Errorf(e.active[0].call.At, "this function leads through more than %d others", maxChain)
		return false
	}
	e.active = append(e.active, next)
	return true
}

// release ends all references but the first n.
func (e *evaluator) release(n int) { e.active = e.active[:n] }
