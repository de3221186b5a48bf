package blueprint

import (
	"cmp"
	"iter"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/blueprint/script"
)

const (
	nodeLifecycle         = "cloudify.interfaces.lifecycle"
	relationshipLifecycle = "cloudify.interfaces.relationship_lifecycle"
)

// writtenOperation is an entry of an interface, in a type or in a template.
type writtenOperation struct {
	name string
	at   report.Position
	what *subject
	// implementation is empty if none is named.
	implementation string
	inputs         *document.Value
	// switchedOff is set for "" and {}, by which Cloudify skips an inherited operation.
	switchedOff bool
	// lifecycle is set for a step of a node's install or uninstall.
	lifecycle bool
}

func interfaceKeys(c category) []string {
	switch c {
	case nodeType:
		return []string{"interfaces"}
	case relationshipType:
		return []string{"source_interfaces", "target_interfaces"}
	default:
		return nil
	}
}

// operationName is the key of an operation in a plan.
func operationName(interfaceName, name string) string {
	if interfaceName == nodeLifecycle || interfaceName == relationshipLifecycle {
		return name
	}
	return interfaceName + "." + name
}

func lifecycleOperations() []string {
	return append(script.InstallOperations(), script.UninstallOperations()...)
}

// operations yields the operations of a type or template. The two sides of a
// relationship are not told apart, as both run in Loopwright.
func (d *dsl) operations(of *document.Value, c category, owner *subject) iter.Seq[writtenOperation] {
	return func(yield func(writtenOperation) bool) {
		for _, key := range interfaceKeys(c) {
			for interfaceName, entries := range d.expect(of.Get(key), document.Map, owner.key(key)).All() {
				for name, field := range d.expect(entries.Value, document.Map, owner.part("interface", interfaceName)).All() {
					o := d.readOperation(operationName(interfaceName, name), field, owner)
					o.lifecycle = c == nodeType && interfaceName == nodeLifecycle && slices.Contains(lifecycleOperations(), name)
					if !d.Spend(field.KeyAt, len(o.name)) || !yield(o) {
						return
					}
				}
			}
		}
	}
}

func (d *dsl) readOperation(name string, field document.Field, owner *subject) writtenOperation {
	o := writtenOperation{name: name, at: field.KeyAt, what: owner.part("operation", name)}
	if field.Value.Kind == document.String {
		o.implementation, o.switchedOff = field.Value.Text, field.Value.Text == ""
		return o
	}
	ignored := []string{"max_retries", "retry_interval", "timeout", "timeout_recoverable"}
	written := d.keys(field.Value, o.what, append([]string{"implementation", "inputs", "executor"}, ignored...)...)
	for _, key := range ignored {
		if setting := written.Field(key); !setting.Value.Empty() {
			d.Warnf(setting.KeyAt, "%s is ignored: a blueprint does not set retries and deadlines", key)
		}
	}
	if implementation := d.expect(written.Get("implementation"), document.String, o.what.key("implementation")); implementation != nil {
		o.implementation = implementation.Text
	}
	o.inputs = d.expect(written.Get("inputs"), document.Map, o.what.key("inputs"))
	o.switchedOff = written != nil && written.Fields.Len() == 0
	return o
}

// declareOperation reads an operation of a type. Its inputs are declarations,
// and they replace the inherited ones.
func (d *dsl) declareOperation(o writtenOperation, t *definition) *operation {
	declared := &operation{plugin: o.implementation}
	if d.library == "" {
		declared.plugin, declared.script = "", d.scriptOf(o, t)
		if inherited := t.operations.Get(o.name); inherited != nil {
			declared.plugin = inherited.plugin
		}
	}
	for name, field := range o.inputs.All() {
		declared.inputs.Set(name, d.readProperty(field, nil, o.what.part("input", name)))
	}
	return declared
}

// readOperations returns, for each operation that has any, the inputs that a
// template gives over the defaults of its type, and the scripts that it runs.
func (d *dsl) readOperations(template *document.Value, c category, t *definition, at report.Position, owner *subject) (all document.Table[*document.Value], scripts []scriptUse) {
	given, writtenAt := map[string]*document.Value{}, map[string]report.Position{}
	var operations document.Table[*operation]
	copyTable(&operations, t.operations, at, d.Report)
	for o := range d.operations(template, c, owner) {
		if given[o.name] == nil {
			given[o.name], writtenAt[o.name] = &document.Value{Kind: document.Map}, o.at
		}
		for name, field := range o.inputs.All() {
			given[o.name].Fields.Set(name, field)
		}
		// The inputs that a type declares are for its own script, not for one that replaces it.
		if runs, inherited := d.scriptOf(o, t), operations.Get(o.name); inherited == nil || inherited.script != runs {
			operations.Set(o.name, &operation{script: runs})
		}
	}
	for name, o := range operations.All() {
		if o.script != "" {
			scripts = append(scripts, scriptUse{operation: name, implementation: o.script, at: cmp.Or(writtenAt[name], at)})
		}
		if given[name] == nil && o.inputs.Len() == 0 {
			continue
		}
		inputs := conformer{Report: d.Report, open: true}.fields(given[name], nil, o.inputs, at, "input", owner.part("operation", name))
		if inputs.Fields.Len() > 0 {
			all.Set(name, inputs)
		}
	}
	return all, scripts
}
