package blueprint

import (
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// dsl reads one file in the Cloudify DSL. It goes on after a problem with
// whatever can still be understood, so that one run reports them all.
type dsl struct {
	reader
	// builtIn holds the types of every library, and imported names the libraries in use.
	builtIn  map[typeKey]*definition
	imported map[string]bool
	// library is set while a built-in library is being read.
	library string
	// written holds the file's own types; defined, those that have been read.
	written map[category]document.Table[document.Field]
	defined map[typeKey]*definition
	// defining holds the types being read, outermost first.
	defining []typeKey
}

func newDSL(r *report.Report, builtIn map[typeKey]*definition) *dsl {
	return &dsl{
		reader: reader{r}, builtIn: builtIn, imported: map[string]bool{},
		written: map[category]document.Table[document.Field]{}, defined: map[typeKey]*definition{},
	}
}

// readDSL fills b from the document of a blueprint.
func readDSL(root *document.Value, b *Blueprint, r *report.Report) {
	if root.Empty() {
		r.Errorf(root.At, "the blueprint is empty")
		return
	}
	if root.Kind != document.Map {
		r.Errorf(root.At, "a blueprint must be a map with tosca_definitions_version and node_templates, not %s", root.Kind)
		return
	}
	d := newDSL(r, builtInTypes())
	if !d.readVersion(root) {
		return
	}
	d.keys(root, "a blueprint",
		"tosca_definitions_version", "description", "metadata", "imports", "dsl_definitions", "inputs",
		"data_types", "node_types", "relationships", "node_templates", "outputs",
		"plugins", "workflows", "groups", "policies", "policy_types", "policy_triggers",
		"capabilities", "labels", "blueprint_labels", "upload_resources")
	d.reportUnsupported(root)
	b.source, b.topology = root, root
	b.description = description(root)
	d.readImports(root.Get("imports"))
	d.readTypes(root)
	b.inputs = d.readInputs(root.Get("inputs"))
	b.nodes = d.readNodes(root.Field("node_templates"))
	b.outputs = d.readOutputs(root.Get("outputs"))
}

// readVersion returns false if the rest of the file is in another language.
func (d *dsl) readVersion(root *document.Value) bool {
	supported := []string{"cloudify_dsl_1_0", "cloudify_dsl_1_1", "cloudify_dsl_1_2", "cloudify_dsl_1_3"}
	version := root.Get("tosca_definitions_version")
	if version.Empty() {
		d.Errorf(root.At, "tosca_definitions_version is required (use cloudify_dsl_1_3)")
		return true
	}
	if !slices.Contains(supported, version.Text) {
		d.Errorf(version.At, "tosca_definitions_version %q is not supported (use cloudify_dsl_1_3)", version.Text)
	}
	return !strings.HasPrefix(version.Text, "tosca_")
}

// reportUnsupported refuses the sections that would change what is installed,
// and warns of those that only add something to it.
func (d *dsl) reportUnsupported(root *document.Value) {
	for section, field := range root.All() {
		if field.Value.Fields.Len()+len(field.Value.Items) == 0 {
			continue
		}
		switch section {
		case "policies":
			d.Errorf(field.KeyAt, "policies are not supported, as groups cannot be scaled (set replicas or instances on each node)")
		case "plugins":
			d.Warnf(field.KeyAt, "plugins are ignored: only built-in operations run")
		case "workflows":
			d.Warnf(field.KeyAt, "workflows are ignored: only built-in workflows run")
		case "groups", "policy_types", "policy_triggers":
			d.Warnf(field.KeyAt, "%s are ignored: Cloudify's group policies do not run", section)
		case "capabilities":
			d.Warnf(field.KeyAt, "capabilities are ignored: a deployment cannot read from another (use outputs)")
		case "labels", "blueprint_labels", "upload_resources":
			d.Warnf(field.KeyAt, "%s are ignored: they have a meaning only to a Cloudify manager", section)
		}
	}
}

func (d *dsl) readOutputs(section *document.Value) (outputs document.Table[output]) {
	for name, field := range d.expect(section, document.Map, "outputs").All() {
		what := &subject{kind: "output", name: name}
		written := d.keys(field.Value, what, "description", "value")
		if value := written.Get("value"); value != nil {
			outputs.Set(name, output{description: description(written), value: value})
		} else {
			d.Errorf(field.KeyAt, "%s needs a value", what)
		}
	}
	return outputs
}
