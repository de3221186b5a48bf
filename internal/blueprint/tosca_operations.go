package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

const httpImplementation = "http"

// lifecycle is the one interface of a node or a relationship whose operations run.
type lifecycle struct {
	name, typeName string
	operations     []string
}

func lifecycleOf(c category) lifecycle {
	if c == relationshipType {
		return lifecycle{"Configure", "tosca.interfaces.relationship.Configure", []string{
			"pre_configure_source", "pre_configure_target", "post_configure_source", "post_configure_target",
			"add_target", "add_source", "target_changed", "remove_target", "remove_source",
		}}
	}
	return lifecycle{"Standard", "tosca.interfaces.node.lifecycle.Standard", []string{"create", "configure", "start", "stop", "delete"}}
}

// readInterfaces refines the operations of d. In a type, which is declaring, an input may be a declaration.
func (t *tosca) readInterfaces(c category, d *definition, section *document.Value, declaring bool, owner *subject) {
	l := lifecycleOf(c)
	for name, field := range t.expect(section, document.Map, owner.key("interfaces")).All() {
		what := owner.part("interface", name)
		written := t.expect(field.Value, document.Map, what)
		typeName := t.fullName(interfaceType, cmp.Or(textOf(written.Get("type")), name))
		if name != l.name && !t.derives(interfaceType, typeName, l.typeName) {
			if hint := t.Hint(name, slices.Values([]string{l.name, l.typeName})); hint != "" {
				t.Flawf(field.KeyAt, "%s is unknown%s", what, hint)
			} else if field.KeyAt.File != nil {
				t.Warnf(field.KeyAt, "%s is ignored: only the operations of %s run", what, l.name)
			}
			continue
		}
		allowed := l.operations
		if typeName != l.typeName {
			custom := t.find(interfaceType, typeName, field.KeyAt)
			copyTable(&d.sharedInputs, custom.sharedInputs, field.KeyAt, t.Report)
			for name, o := range custom.operations.All() {
				d.operations.Set(name, cmp.Or(d.operations.Get(name), o))
			}
			allowed = slices.AppendSeq(allowed, custom.operations.Names())
		}
		t.readLifecycle(d, written, allowed, declaring, owner)
	}
}

// readLifecycle reads an interface, whose operations may stand directly in it. With allowed nil, they may have any name.
func (t *tosca) readLifecycle(d *definition, written *document.Value, allowed []string, declaring bool, owner *subject) {
	t.readOperationInputs(&d.sharedInputs, written.Get("inputs"), declaring, owner)
	read := func(name string, field document.Field) {
		if allowed != nil && !slices.Contains(allowed, name) && d.operations.Get(name) == nil {
			t.Flawf(field.KeyAt, "%s has no operation %q%s", owner, name, t.Hint(name, slices.Values(allowed)))
			return
		}
		// DCAE's relationships do their work in an operation that has Cloudify's name.
		if d.dcae && name == "pre_configure_source" && field.Value.Is(document.Map) && field.Value.Get("implementation") == nil && d.operations.Get(name) == nil {
			name = "preconfigure"
		}
		d.operations.Set(name, t.readOperation(d.operations.Get(name), field, declaring, owner.part("operation", name)))
	}
	for name, field := range written.All() {
		switch name {
		case "type", "description", "inputs", "derived_from", "version", "metadata", "notifications":
		case "operations":
			for name, field := range t.expect(field.Value, document.Map, owner.key("operations")).All() {
				read(name, field)
			}
		default:
			read(name, field)
		}
	}
}

func (t *tosca) readOperation(inherited *operation, field document.Field, declaring bool, what *subject) *operation {
	inherited = cmp.Or(inherited, &operation{})
	o := &operation{plugin: inherited.plugin, script: inherited.script, at: field.KeyAt}
	written, implementation := (*document.Value)(nil), field.Value
	if !implementation.Is(document.String) {
		written = t.keys(field.Value, what, "description", "implementation", "inputs", "outputs")
		implementation = written.Get("implementation")
	}
	if primary := implementation.Get("primary"); primary != nil {
		implementation = cmp.Or(primary.Get("file"), primary)
	}
	if implementation = t.expect(implementation, document.String, what.key("implementation")); implementation != nil {
		o.script = implementation.Text
	}
	if o.plugin != "" && o.script != "" {
		t.Flawf(field.KeyAt, "%s is built in and cannot be replaced (give the call a node of its own)", what)
	}
	// The inputs of one implementation mean nothing to another.
	if inherited.script == "" || inherited.script == o.script {
		copyTable(&o.inputs, inherited.inputs, field.KeyAt, t.Report)
		copyTable(&o.outputs, inherited.outputs, field.KeyAt, t.Report)
	}
	t.readOperationInputs(&o.inputs, written.Get("inputs"), declaring, what)
	for name, output := range t.expect(written.Get("outputs"), document.Map, what.key("outputs")).All() {
		to := output.Value.Items
		if len(to) == 2 && (to[0].Text == plan.Self || to[0].Text == "SOURCE") && to[1].Is(document.String) {
			o.outputs.Set(to[1].Text, name)
		} else {
			t.Flawf(output.Value.At, "%s must be [SELF, attribute]: an operation sets only the attributes of its own node", what.part("output", name))
		}
	}
	return o
}

func (t *tosca) readOperationInputs(into *document.Table[*property], section *document.Value, declaring bool, owner *subject) {
	for name, field := range t.expect(section, document.Map, owner.key("inputs")).All() {
		what, typeName := owner.part("input", name), textOf(field.Value.Get("type"))
		typed := isTOSCAPrimitive(typeName) || t.exists(dataType, t.fullName(dataType, typeName))
		if declaring && isDeclaration(field.Value) && (typed || field.Value.Get("default") != nil) {
			into.Set(name, t.readDeclaration(field.Value, into.Get(name), what))
		} else {
			into.Set(name, t.withValue(into.Get(name), field.Value, what))
		}
	}
}

// settleOperations sorts the operations of d into calls, inputs for built-in work, and what cannot run.
func (t *tosca) settleOperations(n *node, s *settings, d *definition, at report.Position, owner *subject) {
	runnable := slices.Concat(lifecycleOf(nodeType).operations, lifecycleOf(relationshipType).operations)
	for name, o := range d.operations.All() {
		what := owner.part("operation", name)
		switch {
		case o.plugin == "" && (o.script == "" || !slices.Contains(runnable, name)):
			if o.script == "" && o.inputs.Len() > 0 && o.at.File != nil && !o.at.Generated() {
				t.Warnf(o.at, "%s has no implementation, so its inputs have no effect", what)
			}
			continue
		case o.plugin == "" && o.script != httpImplementation:
			n.tosca.cannotCreate("its operation %s is implemented by %q, and Loopwright runs only http operations", name, o.script)
			continue
		}
		var declared document.Table[*property]
		copyTable(&declared, d.sharedInputs, at, t.Report)
		copyTable(&declared, o.inputs, at, t.Report)
		inputs := t.conform(nil, declared, true, at, "input", what)
		if o.plugin == "" {
			t.checkCallInputs(inputs, what)
			inputs.At = o.at
			s.calls = append(s.calls, controllerCall{name: name, inputs: inputs, declared: declared, outputs: o.outputs})
		} else if inputs.Fields.Len() > 0 {
			s.operations.Set(name, inputs)
		}
	}
}

func (t *tosca) checkCallInputs(inputs *document.Value, what *subject) {
	known := []string{"method", "url", "path", "query", "headers", "body", "poll"}
	for name, field := range inputs.All() {
		if !slices.Contains(known, name) {
			t.Flawf(field.Value.At, "%s has no input %q%s", what, name, cmp.Or(t.Hint(name, slices.Values(known)), " (http takes "+strings.Join(known, ", ")+")"))
		}
	}
}
