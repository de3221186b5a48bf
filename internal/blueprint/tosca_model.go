package blueprint

import (
	"fmt"
	"math"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// This file holds what TOSCA adds to the model that both languages fill.

const (
	rootNodeType   = "tosca.nodes.Root"
	pnfType        = "onap.nodes.PNF"
	dependsOnType  = "tosca.relationships.DependsOn"
	hostedOnType   = "tosca.relationships.HostedOn"
	allottedByType = "onap.relationships.AllottedBy"
	anyCapability  = "tosca.capabilities.Node"
	allotmentType  = "loopwright.datatypes.Allotment"
	serviceNode    = "(service)"
	unbounded      = math.MaxInt
)

type toscaDefinition struct {
	tosca bool
	// open is set if the type or an ancestor is unknown, so that it may have any part.
	open bool
	// primitive holds the rules of a data type that derives from a primitive one.
	primitive    *property
	attributes   document.Table[*property]
	capabilities document.Table[*capability]
	requirements document.Table[*requirement]
	// sharedInputs go to every operation of the lifecycle.
	sharedInputs document.Table[*property]
	// validTypes are the valid_source_types of a capability type, or the valid_target_types of a relationship type.
	validTypes []string
}

type toscaProperty struct {
	// strict is set in TOSCA, where a string is text and null is no value.
	strict bool
	// declaredType is the type as it was named, while typeName is the primitive that it comes down to.
	declaredType string
	// base holds the rules of the data type, if that derives from a primitive.
	base       *property
	entry, key *property
	// origin names the default, which is checked and completed where it is used.
	origin *subject
}

// capability is one that a node type declares. Its definition is the capability type, as the node type refines it.
type capability struct {
	*definition
	most int
}

// requirement is one that a node type declares. Its names are in their full form.
type requirement struct {
	at               report.Position
	capability, node string
	// provider is set if the capability makes the node an allotted resource.
	provider     bool
	relationship *definition
	filter       *document.Value
	least, most  int
}

// template is what a TOSCA node has besides its settings.
type template struct {
	written *document.Value
	// outer is the node whose substituting topology this one comes from, if any.
	outer      *node
	attributes *document.Value
	// capabilities holds the properties of each, and capabilityAttributes the attributes.
	capabilities, capabilityAttributes document.Table[*document.Value]
	// requirements holds the node's relationships, and also those to providers that homing picks.
	requirements []*relationship
	// named finds each of those by its name.
	named document.Table[*relationship]
	// offers is true for the capabilities that make the node a provider.
	offers      document.Table[bool]
	model       plan.Model
	pnf         bool
	uncreatable string
}

// binding is how a relationship meets a requirement.
type binding struct {
	// name is that of the requirement, with a number after it if the node repeats that.
	name, requirement string
	// capability names that of the target.
	capability string
	need       *need
}

// need is a plan.Need whose filters and model may still hold functions.
type need struct {
	plan.Need
	filters                    []filter
	uuid, invariant, modelName *document.Value
}

// filter is one clause of a node_filter.
type filter struct {
	capability, property, operator string
	argument                       *document.Value
}

// controllerCall is an operation whose implementation is http.
type controllerCall struct {
	name     string
	inputs   *document.Value
	declared document.Table[*property]
	outputs  document.Table[string]
}

func (r *relationship) scope(source *node) scope {
	in := scope{source: source, target: r.target}
	if source.tosca != nil {
		in.link = r
	}
	return in
}

func (t *template) requirement(name string) *relationship { return t.named.Get(name) }

func (t *template) addRequirement(r *relationship) {
	t.requirements = append(t.requirements, r)
	t.named.Set(r.name, r)
}

// cannotCreate keeps the first reason that it is given.
func (t *template) cannotCreate(format string, args ...any) {
	if t.uncreatable == "" {
		t.uncreatable = fmt.Sprintf(format, args...)
	}
}

// toscaSettings lists the maps in which a node's values are set, those that override the others first.
func (n *node) toscaSettings() []*document.Value {
	calls := &document.Value{Kind: document.Map}
	all := []*document.Value{n.operations.Get("start"), n.operations.Get("create"), n.properties, calls}
	for _, c := range n.calls {
		calls.Fields.Set(c.name, document.Field{Value: c.inputs})
		all = append(all, c.inputs)
	}
	for _, properties := range n.tosca.capabilities.All() {
		all = append(all, properties)
	}
	return slices.DeleteFunc(all, (*document.Value).Empty)
}

// isAny reports whether d is of one of the types. No types means any.
func (d *definition) isAny(names []string) bool {
	return len(names) == 0 || d.open || slices.ContainsFunc(names, d.is)
}

// clone returns a copy that can be refined.
func (d *definition) clone(at report.Position, r *report.Report) *definition {
	c := &definition{name: d.name, library: d.library, dcae: d.dcae, ancestors: d.ancestors}
	c.tosca, c.open, c.validTypes = true, d.open, d.validTypes
	c.copyParts(d, at, r)
	return c
}

func (d *definition) copyParts(from *definition, at report.Position, r *report.Report) {
	copyTable(&d.properties, from.properties, at, r)
	copyTable(&d.operations, from.operations, at, r)
	copyTable(&d.attributes, from.attributes, at, r)
	copyTable(&d.capabilities, from.capabilities, at, r)
	copyTable(&d.requirements, from.requirements, at, r)
	copyTable(&d.sharedInputs, from.sharedInputs, at, r)
}

// textOf returns a scalar as text, and "" for anything else.
func textOf(v *document.Value) string {
	if v.Empty() {
		return ""
	}
	return v.Text
}

// callAt writes a function on behalf of the template.
func callAt(at report.Position, function string, arguments ...string) *document.Value {
	list := &document.Value{At: at, Kind: document.List}
	for _, argument := range arguments {
		list.Items = append(list.Items, &document.Value{At: at, Kind: document.String, Text: argument})
	}
	return call{at: at, function: function, argument: list}.written()
}

func (c call) written() *document.Value {
	v := &document.Value{At: c.at, Kind: document.Map}
	v.Fields.Set(c.function, document.Field{KeyAt: c.at, Value: c.argument})
	return v
}

func mapOf(key string, value *document.Value) *document.Value {
	return call{at: value.At, function: key, argument: value}.written()
}
