package blueprint

import (
	"cmp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/script"
)

// scriptOf returns the script that the operation runs, its own or the type's, if any.
// Whether the node has a machine to run it on may depend on inputs, and is checked when planning.
func (d *dsl) scriptOf(o writtenOperation, t *definition) string {
	inherited := cmp.Or(t.operations.Get(o.name), &operation{})
	switch {
	case o.lifecycle && !t.dcae && o.implementation != "":
		if err := script.CheckImplementation(o.implementation); err != nil {
			d.Errorf(o.at, "%s cannot run %q: %v", o.what, o.implementation, err)
			return ""
		}
		return o.implementation
	case inherited.script != "" && o.implementation == "" && !o.switchedOff:
		return inherited.script
	}
	d.checkWithoutScript(o, t)
	return ""
}

// checkWithoutScript holds an operation to what Loopwright does for the type,
// which a blueprint can neither replace nor skip.
func (d *dsl) checkWithoutScript(o writtenOperation, t *definition) {
	inherited := t.operations.Get(o.name)
	builtIn := inherited != nil && inherited.plugin != ""
	switch {
	case builtIn && strings.HasPrefix(o.implementation, inherited.plugin+"."):
		d.Warnf(o.at, "the implementation of %s is ignored: the built-in operation runs", o.what)
	case o.implementation != "" && o.lifecycle:
		d.Errorf(o.at, "%s cannot run %q: %s, and never for a DCAE type (give the script a node of its own)", o.what, o.implementation, scriptsNeedMachine)
	case o.implementation != "":
		d.Errorf(o.at, "%s cannot run %q: %s, and only for a node's operations in %s%s", o.what, o.implementation, scriptsNeedMachine, nodeLifecycle, d.operationHint(o.name, t))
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
