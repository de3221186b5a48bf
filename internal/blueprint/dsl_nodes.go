package blueprint

import (
	"cmp"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

const containedIn = "cloudify.relationships.contained_in"

func (d *dsl) readNodes(section document.Field) (nodes document.Table[*node]) {
	templates := d.expect(section.Value, document.Map, "node_templates")
	switch {
	case section.Value.Empty() || templates != nil && templates.Fields.Len() == 0:
		d.Errorf(cmp.Or(section.KeyAt, report.Start()), "a blueprint needs node_templates with at least one node")
	case templates != nil && templates.Fields.Len() > maxNodes:
		d.Errorf(section.KeyAt, "there are %d nodes, more than the limit of %d", templates.Fields.Len(), maxNodes)
		return nodes
	}
	for name, field := range templates.All() {
		nodes.Set(name, &node{name: name, index: nodes.Len(), at: field.KeyAt})
	}
	for name, n := range nodes.All() {
		d.readNode(n, templates.Get(name), nodes)
	}
	return nodes
}

func (d *dsl) readNode(n *node, template *document.Value, nodes document.Table[*node]) {
	what := n.subject()
	if slices.Contains([]string{"", "SELF", "SOURCE", "TARGET"}, n.name) {
		d.Errorf(n.at, "a node cannot be named %q", n.name)
	}
	template = d.keys(template, what, "type", "properties", "interfaces", "relationships", "instances", "capabilities")
	n.settings = d.readSettings(template, nodeType, n.at, what)
	n.instances = d.readInstances(template, what)
	for _, item := range d.items(template.Get("relationships"), what.key("relationships")) {
		d.readRelationship(n, item, nodes)
	}
	warnOfMisplacedProbe(n.properties.Get("docker_config"), d.Report)
	if n.properties.Get("image") != nil {
		warnOfMisspeltSettings(template, d.Report)
	}
}

// readSettings reads the type, properties and operations of a node or a relationship.
func (d *dsl) readSettings(template *document.Value, c category, at report.Position, what *subject) settings {
	given := d.expect(template.Get("properties"), document.Map, what.key("properties"))
	var t *definition
	if name := d.name(template, "type", at, what); name != nil {
		t = d.findType(typeKey{c, name.Text}, name.At)
	}
	if t == nil {
		// The values may hold further problems.
		s := settings{properties: given}
		for o := range d.operations(template, c, what) {
			s.operations.Set(o.name, o.inputs)
		}
		return s
	}
	given = d.withoutPropertiesOfSubtypes(given, t, what)
	s := settings{definition: t, properties: conformer{Report: d.Report}.fields(given, nil, t.properties, at, "property", what)}
	s.operations, s.scripts = d.readOperations(template, c, t, at, what)
	return s
}

// withoutPropertiesOfSubtypes reports the unknown properties that a more
// specific built-in type has, since then the type is the likelier mistake.
func (d *dsl) withoutPropertiesOfSubtypes(given *document.Value, t *definition, what *subject) *document.Value {
	rest := &document.Value{Kind: document.Map}
	for name, field := range given.All() {
		if subtype := d.subtypeWith(name, t); subtype != "" {
			d.Errorf(field.KeyAt, "%s has no property %q (the type %s has one)", what, name, subtype)
		} else {
			rest.Fields.Set(name, field)
		}
	}
	return rest
}

func (d *dsl) subtypeWith(propertyName string, t *definition) (name string) {
	if t.properties.Get(propertyName) != nil || t.library == "" || t.library == baseLibrary {
		return ""
	}
	for _, subtype := range d.builtIn {
		if subtype.properties.Get(propertyName) != nil && subtype.is(t.name) && (name == "" || subtype.name < name) {
			name = subtype.name
		}
	}
	return name
}

func (d *dsl) readRelationship(source *node, item *document.Value, nodes document.Table[*node]) {
	what := source.subject().key("relationship")
	template := d.keys(item, what, "type", "target", "properties", "source_interfaces", "target_interfaces")
	if template == nil {
		return
	}
	r := &relationship{settings: d.readSettings(template, relationshipType, item.At, what)}
	name := d.name(template, "target", item.At, what)
	if name == nil {
		return
	}
	if r.at, r.target = name.At, nodes.Get(name.Text); r.target == nil {
		d.Errorf(r.at, "there is no node %q%s", name.Text, d.Hint(name.Text, nodes.Names()))
		return
	}
	if kind := r.properties.Get("connection_type"); kind.Is(document.String) && kind.Text != "all_to_all" && kind.Text != "all_to_one" {
		d.Errorf(kind.At, "connection_type must be all_to_all or all_to_one")
	}
	if r.definition != nil && r.definition.is(containedIn) {
		if source.container != nil {
			d.Errorf(r.at, "node %q is already contained in %q, and can be contained in only one node", source.name, source.container.name)
		}
		source.container = cmp.Or(source.container, r.target)
	}
	source.relationships = append(source.relationships, r)
}

// readInstances returns the number of instances as written, or nil.
func (d *dsl) readInstances(template *document.Value, what *subject) *document.Value {
	deploy := d.keys(template.Get("instances"), what.key("instances"), "deploy").Get("deploy")
	capabilities := d.keys(template.Get("capabilities"), what.key("capabilities"), "scalable")
	capability := what.part("capability", "scalable")
	scalable := d.keys(capabilities.Get("scalable"), capability, "properties")
	count := d.keys(scalable.Get("properties"), capability.key("properties"), "default_instances", "min_instances", "max_instances").Get("default_instances")
	if deploy != nil && count != nil {
		d.Errorf(count.At, "%s sets both instances.deploy and default_instances (keep one)", what)
	}
	return cmp.Or(deploy, count)
}
