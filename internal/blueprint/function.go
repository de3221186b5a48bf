package blueprint

import (
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	getInput      = "get_input"
	getProperty   = "get_property"
	getCapability = "get_capability"
)

func functionNames() []string {
	return []string{getInput, getProperty, getCapability, plan.GetAttribute, plan.GetSecret, plan.Concat}
}

func isFunction(name string) bool { return slices.Contains(functionNames(), name) }

// call is a map whose only key is the name of a function.
type call struct {
	at       report.Position
	function string
	argument *document.Value
}

func asCall(v *document.Value) (call, bool) {
	if v.Fields.Len() == 1 {
		for name, field := range v.All() {
			c := call{at: field.KeyAt, function: name, argument: field.Value}
			return c, isFunction(name) || c.onlyInTOSCA()
		}
	}
	return call{}, false
}

// isReference reports whether the call stands for a value written elsewhere.
func (c call) isReference() bool {
	return c.function == getInput || c.function == getProperty || c.function == spacedGetInput
}

// apply evaluates a function that is not a reference, as far as can be done before run time.
func (e *evaluator) apply(c call, in scope) any {
	switch c.function {
	case plan.Concat:
		return e.concat(c, in)
	case plan.GetAttribute:
		if c.inTOSCA() {
			return e.toscaAttribute(c, in)
		}
		return e.getAttribute(c, in)
	case join:
		return e.join(c, in)
	case token:
		return e.token(c, in)
	case getOperationOutput:
		return e.operationOutput(c, in)
	case getArtifact, getNodesOfType:
		return e.failf(c.at, "%s is not supported: pass the value as an input", c.function)
	case plan.GetSecret:
		return e.getSecret(c, in)
	}
	return e.failf(c.at, "%s is not supported: a deployment cannot read from another, so pass the value as an input", c.function)
}

func (e *evaluator) concat(c call, in scope) any {
	argument, known := e.known(c.argument, in)
	parts, isList := argument.([]any)
	if c.inTOSCA() {
		spellAsYAML(parts)
	}
	switch {
	case !isList && known:
		return e.failf(c.at, "concat takes a list")
	case !known:
		return e.standIn
	case plan.Deferred(parts):
		return map[string]any{plan.Concat: parts}
	}
	joined := plan.Text(parts...)
	if !e.Spend(c.at, len(joined)) {
		return e.unknown()
	}
	return joined
}

func (e *evaluator) getSecret(c call, in scope) any {
	argument, known := e.secretName(c.argument, in)
	if name, _ := argument.(string); known && name == "" {
		return e.failf(c.at, "get_secret takes the name of a secret, as text that is known before the install")
	}
	return map[string]any{plan.GetSecret: argument}
}

func (e *evaluator) getAttribute(c call, in scope) any {
	target, path, _ := e.nodeAndPath(c, in)
	if target == nil {
		return e.unknown()
	}
	return e.attributeOf(target, path, c, c.argument.Items[0].Text == plan.Self)
}

// attributeOf leaves the reading of an attribute for run time. own says that the call did not use the node's name.
func (e *evaluator) attributeOf(target *node, path []any, c call, own bool) any {
	reader := e.current
	if e.rehearsing() && c.at != (report.Position{}) && reader != nil && reader != target && !reader.waitsFor(target) {
		e.Warnf(c.at, "node %q reads an attribute of %q without depending on it, so the value may not exist yet (add a relationship)", reader.name, target.name)
	}
	// A value that came from another node or sits in a relationship keeps its
	// meaning, since only the node's own SELF is left for run time.
	name := target.name
	if own && target == reader {
		name = plan.Self
	}
	return map[string]any{plan.GetAttribute: append([]any{name}, path...)}
}

// nodeAndPath reads the arguments of get_property or get_attribute. The node is
// nil if it cannot be had, and known tells the same of the path.
func (e *evaluator) nodeAndPath(c call, in scope) (_ *node, path []any, known bool) {
	if len(c.argument.Items) < 2 {
		e.Errorf(c.at, "%s takes a list: a node, a name, and any further keys or indexes", c.function)
		return nil, nil, false
	}
	first := c.argument.Items[0]
	name, nameKnown := e.known(first, in)
	path, known = e.path(c, c.argument.Items[1:], in)
	if !nameKnown {
		return nil, nil, false
	}
	return e.findNode(c, plan.Text(name), first, in), path, known
}

func (e *evaluator) path(c call, steps []*document.Value, in scope) (path []any, known bool) {
	before := e.unknowns
	for _, written := range steps {
		step := e.evaluate(written, in)
		_, isList := step.([]any)
		_, isMap := step.(map[string]any)
		if isList || isMap && (c.isReference() || !plan.Deferred(step)) {
			e.failf(written.At, "each step in the path of %s must be a key or an index that is known before the install", c.function)
		}
		path = append(path, step)
	}
	return path, e.unknowns == before
}

func (e *evaluator) findNode(c call, name string, written *document.Value, in scope) *node {
	var found *node
	place := "a relationship"
	switch name {
	case plan.Self:
		found, place = in.self, "a node's own properties and operations"
	case "SOURCE":
		found = in.source
	case "TARGET":
		found = in.target
	default:
		if found = e.blueprint.nodes.Get(name); found == nil {
			e.Errorf(written.At, "%s: there is no node %s", c.function, e.unknownName(name, written, e.blueprint.nodes.Names()))
		}
		return found
	}
	if found == nil && !in.undecided {
		e.Errorf(written.At, "%s: %s has a meaning only in %s", c.function, name, place)
	}
	return found
}
