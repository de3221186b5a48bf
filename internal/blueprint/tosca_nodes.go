package blueprint

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// readNodes reads those of the template or, if outer is not nil, of the topology that stands for it.
func (t *tosca) readNodes(section document.Field, outer *node) (nodes []*node) {
	templates := t.expect(section.Value, document.Map, "node_templates")
	if templates != nil && t.nodes.Len()+templates.Fields.Len() > maxNodes {
		t.Errorf(section.KeyAt, "there are %d nodes, more than the limit of %d", t.nodes.Len()+templates.Fields.Len(), maxNodes)
		t.Exhaust()
		return nil
	}
	for name, field := range templates.All() {
		if slices.Contains([]string{"", plan.Self, "SOURCE", "TARGET", "HOST", serviceNode}, name) || t.nodes.Get(name) != nil {
			t.Errorf(field.KeyAt, "a node cannot be named %q", name)
			continue
		}
		n := &node{name: name, index: t.nodes.Len(), at: field.KeyAt, tosca: &template{written: t.withCopy(templates, name), outer: outer}}
		t.nodes.Set(name, n)
		t.readNode(n)
		nodes = append(nodes, n)
	}
	// A requirement may look at any node, so all are read first.
	for _, n := range nodes {
		t.assignRequirements(n, n.tosca.written.Get("requirements"), nil)
		t.addSDCNeeds(n)
		t.judge(n)
	}
	return nodes
}

// withCopy returns a template on top of the one that it names under copy.
func (t *tosca) withCopy(templates *document.Value, name string) *document.Value {
	own := templates.Get(name)
	from := t.typeName(own, "copy", &subject{kind: "template", name: name})
	if from == nil {
		return own
	}
	switch original := templates.Get(from.Text); {
	case original == nil:
		t.Flawf(from.At, "there is no template %q to copy%s", from.Text, t.Hint(from.Text, templates.Fields.Names()))
	case original.Get("copy") != nil:
		t.Flawf(from.At, "template %q is itself a copy, so it cannot be copied", from.Text)
	default:
		return t.overlay(original, own)
	}
	return own
}

func (t *tosca) overlay(under, over *document.Value) *document.Value {
	if !under.Is(document.Map) || over.Kind != document.Map {
		return over
	}
	for _, v := range []*document.Value{under, over} {
		if _, isCall := asCall(v); isCall {
			return over
		}
	}
	merged := &document.Value{At: over.At, Kind: document.Map}
	copyTable(&merged.Fields, under.Fields, over.At, t.Report)
	for key, field := range over.All() {
		merged.Fields.Set(key, document.Field{KeyAt: field.KeyAt, Value: t.overlay(under.Get(key), field.Value)})
	}
	return merged
}

func (t *tosca) readNode(n *node) {
	what := n.subject()
	written := t.keys(n.tosca.written, what, "type", "description", "metadata", "directives", "properties", "attributes",
		"requirements", "capabilities", "interfaces", "artifacts", "node_filter", "copy")
	n.definition = &definition{toscaDefinition: toscaDefinition{tosca: true, open: true}}
	if name := t.typeName(written, "type", what); name != nil {
		n.definition = t.find(nodeType, name.Text, name.At)
	} else if written.Get("type").Empty() {
		t.Flawf(n.at, "%s needs a type", what)
	}
	if isSDCAllotted(written) {
		n.definition = n.definition.clone(n.at, t.Report)
		t.addAllotment(n.definition, n.at)
	}
	t.fill(n, written.Get("properties"), written.Get("capabilities"), written.Get("interfaces"))
	if attributes := written.Get("attributes"); attributes != nil {
		n.tosca.attributes = t.assignAttributes(n.definition, attributes, n.at, what)
	}
	warnOfMisplacedProbe(n.properties.Get("docker_config"), t.Report)
}

// assignAttributes returns the first values of the attributes that d declares: those in section, and the defaults.
func (t *tosca) assignAttributes(d *definition, section *document.Value, at report.Position, owner *subject) *document.Value {
	given := &document.Value{Kind: document.Map}
	for name, field := range t.expect(section, document.Map, owner.key("attributes")).All() {
		if value := field.Value.Get("value"); value != nil && isDeclaration(field.Value) {
			field.Value = value
		}
		given.Fields.Set(name, field)
	}
	return conformer{Report: t.Report, partial: true, open: d.open}.fields(given, nil, d.attributes, at, "attribute", owner)
}

// fill gives a node whose type is known its properties, attributes, capabilities and operations.
func (t *tosca) fill(n *node, properties, capabilities, interfaces *document.Value) {
	what, d := n.subject(), n.definition
	n.properties = t.conform(t.expect(properties, document.Map, what.key("properties")), d.properties, d.open, n.at, "property", what)
	n.tosca.attributes = t.assignAttributes(d, nil, n.at, what)
	t.assignCapabilities(n, capabilities)
	if !interfaces.Empty() {
		d = d.clone(n.at, t.Report)
		t.readInterfaces(nodeType, d, interfaces, false, what)
	}
	t.settleOperations(n, &n.settings, d, n.at, what)
}

// judge says why a node cannot be created, unless something creates it or it needs no creating.
func (t *tosca) judge(n *node) {
	d, metadata := n.definition, n.tosca.written.Get("metadata")
	kind, substitute := textOf(metadata.Get("type")), t.substitutes[d.name]
	n.tosca.pnf = strings.EqualFold(kind, "PNF") || d.is(pnfType) || d.is("org.openecomp.resource.abstract.nodes.PNF") || d.is("tosca.nodes.nfv.PNF")
	allotted := slices.ContainsFunc(n.tosca.requirements, func(r *relationship) bool { return r.need != nil })
	var reason string
	switch {
	case d.dcae, len(n.calls) > 0, n.tosca.pnf, d.name == rootNodeType:
	case n.tosca.uncreatable == "" && substitute.Get("node_templates").Is(document.Map) && !substitute.At.Generated() && !isSDCAllotted(n.tosca.written):
		t.inline(n, substitute)
	case allotted:
	case d.is("org.openecomp.nodes.ServiceProxy") || metadata.Get("sourceModelUuid") != nil:
		reason = fmt.Sprintf("it is a Service Proxy for the service %s (model UUID %s), which Loopwright cannot connect to",
			cmp.Or(textOf(metadata.Get("sourceModelName")), "with no name"), cmp.Or(textOf(metadata.Get("sourceModelUuid")), "unknown"))
	case kind == "VF":
		reason = "it is a Heat VNF, which Loopwright cannot create"
	case kind == "VL":
		reason = "it is a network, which Loopwright cannot create"
	default:
		n.tosca.cannotCreate("its type %s has no operation that Loopwright can run: give it an http operation", d.name)
	}
	n.tosca.uncreatable = cmp.Or(reason, n.tosca.uncreatable)
}
