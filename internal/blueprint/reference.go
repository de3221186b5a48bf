package blueprint

import (
	"fmt"
	"iter"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// follow returns the written value that v stands for, and its scope, or nil if
// it cannot be had. It evaluates nothing beside the path, so one field of a
// property may read another. The caller releases the references it enters.
func (e *evaluator) follow(v *document.Value, in scope) (*document.Value, scope) {
	for v != nil {
		c, isCall := asCall(v)
		if !isCall || !c.isReference() {
			break
		}
		next := reference{call: v, scope: in, name: c.label()}
		if !e.Spend(c.at, len(next.name)) || !e.enter(next) {
			return nil, in
		}
		if c.function == spacedGetInput {
			e.Errorf(c.at, "%q should be written %s", c.function, getInput)
		}
		switch {
		case c.function != getProperty:
			v, in = e.getInput(c, in)
		case c.inTOSCA():
			v, in = e.toscaProperty(c, in)
		default:
			v, in = e.getProperty(c, in)
		}
	}
	return v, in
}

// label names a reference in the description of a cycle.
func (c call) label() string {
	const shown = 3
	var steps []string
	for _, item := range c.argument.Items[:min(len(c.argument.Items), shown)] {
		steps = append(steps, item.Text)
	}
	return c.function + " " + c.argument.Text + strings.Join(steps, ".")
}

func (e *evaluator) getInput(c call, in scope) (*document.Value, scope) {
	steps := c.argument.Items
	if c.argument.Kind != document.List {
		steps = []*document.Value{c.argument}
	}
	if len(steps) == 0 || c.argument.Kind == document.Null {
		e.Errorf(c.at, "get_input takes the name of an input, or a list of that name and further keys or indexes")
		return nil, in
	}
	first, nameKnown := e.path(c, steps[:1], in)
	path, pathKnown := e.path(c, steps[1:], in)
	if !nameKnown {
		return nil, in
	}
	name := plan.Text(first...)
	if e.blueprint.inputs.Get(name) == nil {
		e.Errorf(steps[0].At, "get_input: the blueprint declares no input %s", e.unknownName(name, steps[0], e.blueprint.inputs.Names()))
		return nil, in
	}
	if !pathKnown {
		return nil, in
	}
	return e.descend(e.inputs[name], in, path, steps[1:], &subject{kind: "input", name: name})
}

func (e *evaluator) getProperty(c call, in scope) (*document.Value, scope) {
	target, path, known := e.nodeAndPath(c, in)
	if target == nil || target.definition == nil || !known {
		return nil, in
	}
	steps, name := c.argument.Items[1:], plan.Text(path[0])
	value := target.properties.Get(name)
	if value == nil {
		e.Errorf(steps[0].At, "get_property: node %q has no value for a property %s", target.name, e.unknownName(name, steps[0], target.properties.Fields.Names()))
		return nil, in
	}
	return e.descend(value, scope{self: target}, path[1:], steps[1:], target.subject().part("property", name))
}

// descend walks a path into v. steps is that path as it was written.
func (e *evaluator) descend(v *document.Value, in scope, path []any, steps []*document.Value, what *subject) (*document.Value, scope) {
	for i, step := range path {
		entered := len(e.active)
		v, in = e.follow(v, in)
		e.release(entered)
		if v == nil {
			break
		}
		if c, isCall := asCall(v); isCall {
			e.Errorf(steps[i].At, "a path into %s cannot go through %s", what, c.function)
			return nil, in
		}
		next := v.Get(plan.Text(step))
		if index, ok := plan.Index(step, len(v.Items)); ok {
			next = v.Items[index]
		}
		if next == nil {
			var keys document.Table[document.Field]
			if v.At != (report.Position{}) { // The keys of a given input are not for messages.
				keys = v.Fields
			}
			e.Errorf(steps[i].At, "%s has no key or index %s", what, e.unknownName(plan.Text(step), steps[i], keys.Names()))
		}
		v = next
	}
	return v, in
}

// unknownName quotes a name with a hint, unless it may come from a given input.
func (e *evaluator) unknownName(name string, written *document.Value, known iter.Seq[string]) string {
	if written.Kind == document.Map || written.At == (report.Position{}) {
		return "of that name"
	}
	return fmt.Sprintf("%q%s", name, e.Hint(name, known))
}
