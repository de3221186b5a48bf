package blueprint

import (
	"iter"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

func (d *dsl) readTypes(root *document.Value) {
	sections := []struct {
		name     string
		category category
	}{{"data_types", dataType}, {"node_types", nodeType}, {"relationships", relationshipType}}
	for _, section := range sections {
		var written document.Table[document.Field]
		for name, field := range d.expect(root.Get(section.name), document.Map, section.name).All() {
			if d.mayDefine(typeKey{section.category, name}, field.KeyAt) {
				written.Set(name, field)
			}
		}
		d.written[section.category] = written
		for name, field := range written.All() {
			d.findType(typeKey{section.category, name}, field.KeyAt)
		}
	}
}

// mayDefine keeps the names of built-in types for them, since the name alone
// decides what a node does. The base types do nothing, so they need no guard.
func (d *dsl) mayDefine(key typeKey, at report.Position) bool {
	builtIn := d.builtIn[key]
	switch {
	case key.category == dataType && isPrimitive(key.name):
		d.Errorf(at, "data type %q has the name of a primitive type", key.name)
	case builtIn != nil && (builtIn.library != baseLibrary || d.imported[baseLibrary]):
		d.Errorf(at, "%s %q is built in and cannot be redefined (import %s and derive a type from it)", key.category, key.name, importOf(builtIn.library))
	default:
		return true
	}
	return false
}

// findType returns a type, reading it first if need be. It returns nil after a problem.
func (d *dsl) findType(key typeKey, at report.Position) *definition {
	if found, isRead := d.defined[key]; isRead {
		return found
	}
	if written := d.written[key.category].Get(key.name); written.Value != nil {
		return d.define(key, written, at)
	}
	found := d.builtIn[key]
	switch {
	case found == nil && key.category == dataType:
		d.Errorf(at, "unknown type %q%s", key.name, d.Hint(key.name, d.typeNames(dataType)))
	case found == nil:
		d.Errorf(at, "unknown %s %q%s", key.category, key.name, d.Hint(key.name, d.typeNames(key.category)))
	case d.library == "" && !d.imported[found.library]:
		d.Errorf(at, "%s %q is not imported (add %s to imports)", key.category, key.name, importOf(found.library))
	}
	return found
}

// typeNames yields the names that a type of the category could have.
func (d *dsl) typeNames(c category) iter.Seq[string] {
	return func(yield func(string) bool) {
		var names []string
		if c == dataType {
			names = primitives()
		}
		for key := range d.builtIn {
			if key.category == c {
				names = append(names, key.name)
			}
		}
		for _, name := range names {
			if !yield(name) {
				return
			}
		}
		d.written[c].Names()(yield)
	}
}

func (d *dsl) define(key typeKey, written document.Field, usedAt report.Position) *definition {
	if start := slices.Index(d.defining, key); start >= 0 {
		var names []string
		for _, link := range d.defining[start:] {
			names = append(names, link.name)
		}
		d.Errorf(usedAt, "types refer to each other in a cycle: %s", cycle(names))
		return nil
	}
	if len(d.defining) > maxChain {
		d.Errorf(usedAt, "types build on each other deeper than the limit of %d levels", maxChain)
		return nil
	}
	d.defining = append(d.defining, key)
	d.defined[key] = d.readType(key, written)
	d.defining = d.defining[:len(d.defining)-1]
	return d.defined[key]
}

// readType returns nil if the parent cannot be had: without it, every inherited
// property would be reported as unknown.
func (d *dsl) readType(key typeKey, field document.Field) *definition {
	what := &subject{kind: string(key.category), name: key.name}
	allowed := append([]string{"derived_from", "description", "properties", "version"}, interfaceKeys(key.category)...)
	written := d.keys(field.Value, what, allowed...)
	t := &definition{name: key.name, library: d.library, dcae: d.library != "" && d.library != baseLibrary}
	if !written.Get("derived_from").Empty() {
		name := d.name(written, "derived_from", field.KeyAt, what)
		if name == nil {
			return nil
		}
		parent := d.findType(typeKey{key.category, name.Text}, name.At)
		if parent == nil {
			return nil
		}
		if len(parent.ancestors) == maxChain {
			d.Errorf(name.At, "types build on each other deeper than the limit of %d levels", maxChain)
			return nil
		}
		t.inherit(parent, name.At, d.Report)
	}
	for name, declared := range d.expect(written.Get("properties"), document.Map, what.key("properties")).All() {
		t.properties.Set(name, d.readProperty(declared, t.properties.Get(name), what.part("property", name)))
	}
	for o := range d.operations(written, key.category, what) {
		t.operations.Set(o.name, d.declareOperation(o, t))
	}
	return t
}
