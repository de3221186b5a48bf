package blueprint

import (
	"cmp"
	"iter"
	"maps"
	"regexp"
	"slices"
	"sync"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// tosca reads a service template in TOSCA's Simple Profile, with its imports.
// A type is read when something first uses it.
type tosca struct {
	reader
	prefixes map[string]bool
	// written holds each definition of each type, and nodeTypes the names of those in the order of the files.
	written   map[typeKey][]document.Field
	nodeTypes []string
	defined   map[typeKey]*definition
	// defining holds the types being read, outermost first.
	defining []typeKey
	// pending is work that waits until no data type is half read, as those may hold each other.
	pending []func()
	// defaults holds the hand-written declarations that have one, to be checked even if nothing uses it.
	defaults []*property
	// substitutes holds, by node type, the imported topologies that offer themselves as one.
	substitutes map[string]*document.Value

	nodes                 document.Table[*node]
	relationshipTemplates *document.Value
	// taken counts the relationships to each capability of each node.
	taken map[nodePart]int
	// providers holds the node types in sight that have a provider capability, once it is needed.
	providers func() []*definition
}

// nodePart is a capability or a requirement of a node.
type nodePart struct {
	node *node
	name string
}

var toscaVersion = regexp.MustCompile(`^tosca_simple_(yaml|profile_(for_nfv|yaml))_1_[0-3](_\d)?$`)

// typeSections pairs the sections of a file with what they define.
func typeSections() map[string]category {
	return map[string]category{
		"data_types": dataType, "node_types": nodeType, "relationship_types": relationshipType,
		"capability_types": capabilityType, "interface_types": interfaceType,
	}
}

// readTOSCA fills b from the files of a source.
func readTOSCA(l *loader, b *Blueprint) {
	t := &tosca{
		reader: l.reader, prefixes: l.prefixes, written: map[typeKey][]document.Field{}, defined: map[typeKey]*definition{},
		substitutes: map[string]*document.Value{}, taken: map[nodePart]int{},
	}
	t.providers = sync.OnceValue(t.findProviders)
	b.source = &document.Value{Kind: document.List}
	complete := !l.incomplete
	for _, u := range l.units {
		complete = t.index(u.root) && complete
		b.source.Items = append(b.source.Items, u.root)
	}
	// What a missing file would have defined is not worth reporting as well.
	if !complete {
		return
	}
	for _, u := range l.units[1:] {
		topology := u.root.Get("topology_template")
		name := t.fullName(nodeType, textOf(topology.Get("substitution_mappings").Get("node_type")))
		t.substitutes[name] = cmp.Or(t.substitutes[name], topology)
	}
	delete(t.substitutes, "")
	root := l.units[0].root
	if root.Get("tosca_definitions_version").Empty() {
		t.Errorf(root.At, "tosca_definitions_version is required (use tosca_simple_yaml_1_3)")
	}
	b.description = description(root)
	t.readTopology(root, b)
	if !root.At.Generated() {
		t.checkOwnTypes(root)
	}
	t.settle()
	for _, p := range t.defaults {
		conformer{Report: t.Report, partial: true}.value(p.fallback, nil, p, p.origin)
	}
}

// index notes the types that a file defines. It returns false if the file is in another language.
func (t *tosca) index(root *document.Value) bool {
	if version := root.Get("tosca_definitions_version"); !version.Empty() && !toscaVersion.MatchString(version.Text) {
		t.Flawf(version.At, "tosca_definitions_version %q is not supported (use tosca_simple_yaml_1_3)", version.Text)
		if !version.At.Generated() {
			return false
		}
	}
	sections := typeSections()
	allowed := slices.AppendSeq([]string{
		"tosca_definitions_version", "tosca_default_namespace", "namespace", "description", "metadata", "imports", "repositories",
		"dsl_definitions", "artifact_types", "group_types", "policy_types", "annotation_types", "topology_template",
		"template_name", "template_author", "template_version",
	}, maps.Keys(sections))
	for section, field := range t.expect(root, document.Map, "a TOSCA file").All() {
		switch c, definesTypes := sections[section]; {
		case definesTypes:
			for name, written := range t.expect(field.Value, document.Map, section).All() {
				key := typeKey{c, name}
				if c == nodeType && t.written[key] == nil {
					t.nodeTypes = append(t.nodeTypes, name)
				}
				t.written[key] = append(t.written[key], written)
			}
		case slices.Contains(allowed, section):
		case slices.Contains(topologySections(), section):
			t.Flawf(field.KeyAt, "%s belongs under topology_template", section)
		case field.Value.Get("derived_from") != nil:
			t.Flawf(field.KeyAt, "the type %q belongs under a section such as node_types", section)
		default:
			t.Flawf(field.KeyAt, "unknown key %q in a TOSCA file%s", section, t.Hint(section, slices.Values(allowed)))
		}
	}
	return true
}

// checkOwnTypes reads the types of the entry file that nothing has used, since others may import them.
func (t *tosca) checkOwnTypes(root *document.Value) {
	sections := typeSections()
	for section, field := range root.All() {
		c, definesTypes := sections[section]
		if !definesTypes {
			continue
		}
		for name, written := range field.Value.All() {
			d := t.find(c, name, written.KeyAt)
			for _, r := range d.requirements.All() {
				if r.provider {
					t.providingTypes(d, r.capability, r.node, r.at)
					t.refuseProviderCycle(d.name, r.node, r.at)
				}
			}
		}
	}
}

// settle does the pending work, after which every type that has been found is whole.
func (t *tosca) settle() {
	for len(t.pending) > 0 {
		next := t.pending[0]
		t.pending = t.pending[1:]
		next()
	}
}

// conform holds the values that a template gives to their declarations.
func (t *tosca) conform(given *document.Value, declared document.Table[*property], open bool, at report.Position, noun string, owner *subject) *document.Value {
	t.settle()
	return conformer{Report: t.Report, open: open, from: at}.fields(given, nil, declared, at, noun, owner)
}

// entries yields the one-key maps of a list, as requirements and filters are written.
func (t *tosca) entries(list *document.Value, what *subject) iter.Seq2[string, document.Field] {
	return func(yield func(string, document.Field) bool) {
		for _, item := range t.items(list, what) {
			if item.Kind == document.String {
				t.Flawf(item.At, "in %s, %q lacks a colon and a value after it", what, item.Text)
				continue
			}
			if item.Fields.Len() > 1 {
				t.Flawf(item.At, "each item in %s must have one key, its name (indent the other keys under that)", what)
				continue
			}
			for name, field := range t.expect(item, document.Map, what.key("items")).All() {
				if !t.Spend(field.KeyAt, len(name)) || !yield(name, field) {
					return
				}
			}
		}
	}
}

// typeName returns the name under a key that is optional, or nil.
func (t *tosca) typeName(of *document.Value, key string, what *subject) *document.Value {
	v := of.Get(key)
	if v.Is(document.Map) && v.Fields.Len() == 1 {
		for name, field := range v.All() {
			if field.Value.Empty() {
				t.Flawf(field.KeyAt, "the %s of %s has a stray colon after %q (remove it)", key, what, name)
				return &document.Value{At: field.KeyAt, Kind: document.String, Text: name}
			}
		}
	}
	return t.expect(v, document.String, what.key(key))
}
