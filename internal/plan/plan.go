// Package plan holds the compiled form of a blueprint: a graph of nodes with
// resolved properties. A Plan is plain data and is stored as JSON.
package plan

import "slices"

// Plan is a blueprint with its inputs applied.
//
// Values are nil, bool, string, json.Number, []any or map[string]any. Functions
// that only have a value at run time stand as written; see Resolve.
type Plan struct {
	Description string `json:"description,omitempty"`
	// Nodes are ordered so that each follows all that it depends on.
	Nodes   []Node            `json:"nodes"`
	Outputs map[string]Output `json:"outputs,omitempty"`
}

// Node is one node template.
type Node struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Ancestors are the types that Type derives from, nearest first.
	Ancestors []string `json:"ancestors,omitempty"`
	// Instances is the total: a contained node is repeated in each instance of its container.
	Instances int `json:"instances"`
	// Machine names the Compute node that this one is, or is contained in at any depth. PerMachine
	// is how many instances each machine has: instance i is on machine i / PerMachine.
	Machine    string `json:"machine,omitempty"`
	PerMachine int    `json:"per_machine,omitempty"`
	// Implementations holds what the blueprint names to run for each lifecycle operation, on the node's Machine.
	Implementations map[string]string `json:"implementations,omitempty"`
	// DependsOn holds the distinct targets of Relationships, sorted.
	DependsOn     []string       `json:"depends_on"`
	Relationships []Relationship `json:"relationships,omitempty"`
	Properties    map[string]any `json:"properties"`
	// OperationInputs is keyed by operation: "create" or "start" for the
	// lifecycle interface, the full dotted name for any other.
	OperationInputs map[string]map[string]any `json:"operation_inputs"`

	// The rest comes only from TOSCA.

	// Attributes holds what get_attribute finds until an operation sets them.
	Attributes map[string]any `json:"attributes,omitempty"`
	Calls      []Call         `json:"calls,omitempty"`
	// Needs makes the node an allotted resource, and Provides a provider.
	Needs    []Need    `json:"needs,omitempty"`
	Provides *Provider `json:"provides,omitempty"`
	// Uncreatable says why there is no way to create the node, if there is none.
	Uncreatable string `json:"uncreatable,omitempty"`
}

// Relationship ties a node to a target that must be ready before it.
// Its OperationInputs are keyed like a node's, as in "preconfigure", and hold
// those of both the source and the target side.
type Relationship struct {
	Type            string                    `json:"type"`
	Ancestors       []string                  `json:"ancestors,omitempty"`
	Target          string                    `json:"target"`
	Properties      map[string]any            `json:"properties,omitempty"`
	OperationInputs map[string]map[string]any `json:"operation_inputs,omitempty"`
}

// Output is a value that a deployment reports.
type Output struct {
	Description string `json:"description,omitempty"`
	Value       any    `json:"value"`
}

// Node finds a node by name.
func (p *Plan) Node(name string) (Node, bool) {
	i := slices.IndexFunc(p.Nodes, func(n Node) bool { return n.Name == name })
	if i < 0 {
		return Node{}, false
	}
	return p.Nodes[i], true
}

// Is reports whether the node has the given type or one derived from it.
func (n Node) Is(typeName string) bool {
	return n.Type == typeName || slices.Contains(n.Ancestors, typeName)
}

// Is reports whether the relationship has the given type or one derived from it.
func (r Relationship) Is(typeName string) bool {
	return r.Type == typeName || slices.Contains(r.Ancestors, typeName)
}
