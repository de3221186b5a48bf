package blueprint

import (
	"iter"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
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

// operations yields the operations of a type or template. The two sides of a
// relationship are not told apart, as both run in Loopwright.
func (d *dsl) operations(of *document.Value, c category, owner *subject) iter.Seq[writtenOperation] {
	return func(yield func(writtenOperation) bool) {
		for _, key := range interfaceKeys(c) {
			for interfaceName, entries := range d.expect(of.Get(key), document.Map, owner.key(key)).All() {
				for name, field := range d.expect(entries.Value, document.Map, owner.part("interface", interfaceName)).All() {
					name = operationName(interfaceName, name)
					if !d.Spend(field.KeyAt, len(name)) || !yield(d.readOperation(name, field, owner)) {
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

// checkImplementation holds an operation to what Loopwright does for the type,
// which a blueprint can neither replace nor skip.
func (d *dsl) checkImplementation(o writtenOperation, t *definition) {
	inherited := t.operations.Get(o.name)
	builtIn := inherited != nil && inherited.plugin != ""
	switch {
	case builtIn && strings.HasPrefix(o.implementation, inherited.plugin+"."):
		d.Warnf(o.at, "the implementation of %s is ignored: the built-in operation runs", o.what)
	case o.implementation != "":
		d.Errorf(o.at, "%s cannot run %q: scripts and Cloudify plugins are not supported", o.what, o.implementation)
	case builtIn && o.switchedOff:
		d.Errorf(o.at, "%s is built in and cannot be switched off", o.what)
	case inherited == nil && o.inputs != nil:
		d.Warnf(o.at, "%s does nothing, so its inputs have no effect%s", o.what, d.operationHint(o.name, t))
	case !builtIn && o.inputs != nil:
		d.Warnf(o.at, "%s does nothing, so its inputs have no effect", o.what)
	}
}

// operationHint also sees through a misspelt name of the lifecycle interface.
func (d *dsl) operationHint(name string, t *definition) string {
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 && t.operations.Get(name[dot+1:]) != nil {
		return d.Hint(name[:dot], slices.Values([]string{nodeLifecycle, relationshipLifecycle}))
	}
	return d.Hint(name, t.operations.Names())
}

// declareOperation reads an operation of a type. Its inputs are declarations,
// and they replace the inherited ones.
func (d *dsl) declareOperation(o writtenOperation, t *definition) *operation {
	declared := &operation{plugin: o.implementation}
	if d.library == "" {
		d.checkImplementation(o, t)
		declared.plugin = ""
		if inherited := t.operations.Get(o.name); inherited != nil {
			declared.plugin = inherited.plugin
		}
	}
	for name, field := range o.inputs.All() {
		declared.inputs.Set(name, d.readProperty(field, nil, o.what.part("input", name)))
	}
	return declared
}

// readOperationInputs returns, for each operation that has any, the inputs that
// a template gives over the defaults of its type.
func (d *dsl) readOperationInputs(template *document.Value, c category, t *definition, at report.Position, owner *subject) (all document.Table[*document.Value]) {
	given := map[string]*document.Value{}
	var operations document.Table[*operation]
	copyTable(&operations, t.operations, at, d.Report)
	for o := range d.operations(template, c, owner) {
		d.checkImplementation(o, t)
		if given[o.name] == nil {
			given[o.name] = &document.Value{Kind: document.Map}
		}
		for name, field := range o.inputs.All() {
			given[o.name].Fields.Set(name, field)
		}
		if operations.Get(o.name) == nil {
			operations.Set(o.name, &operation{})
		}
	}
	for name, o := range operations.All() {
		if given[name] == nil && o.inputs.Len() == 0 {
			continue
		}
		inputs := conformer{Report: d.Report, open: true}.fields(given[name], nil, o.inputs, at, "input", owner.part("operation", name))
		if inputs.Fields.Len() > 0 {
			all.Set(name, inputs)
		}
	}
	return all
}
