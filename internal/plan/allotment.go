package plan

// ProviderCapability makes a service a provider, and a node that requires it an allotted resource.
const ProviderCapability = "onap.capabilities.AllottedResourceProvider"

// Need is a share of some provider, which homing picks at install time.
type Need struct {
	// Name is unique within the node. The provider's attributes are the node's attribute of this name.
	Name string `json:"name"`
	// Capability is the type that the provider must offer. It is empty in SDC's form.
	Capability string `json:"capability,omitempty"`
	// ProviderType, Model and Node each narrow the choice, if set. Node is one of the same plan.
	ProviderType string   `json:"provider_type,omitempty"`
	Model        Model    `json:"model,omitzero"`
	Node         string   `json:"node,omitempty"`
	Filters      []Filter `json:"filters,omitempty"`
	// ProvidingTypes are the types in the blueprint and its imports that could meet the need.
	ProvidingTypes []string `json:"providing_types,omitempty"`
}

// Unnamed reports whether nothing says what kind of provider is meant, as in some SDC packages.
func (n Need) Unnamed() bool {
	return n.Capability == "" && n.ProviderType == "" && n.Model == Model{} && n.Node == ""
}

// Model is how SDC identifies a service.
type Model struct {
	// UUID is that of one version, and InvariantUUID that of all.
	UUID          string `json:"uuid,omitempty"`
	InvariantUUID string `json:"invariant_uuid,omitempty"`
	Name          string `json:"name,omitempty"`
}

// Filter is one clause of a node_filter.
type Filter struct {
	// Capability is the name or type of the one that has the property, or empty for the provider itself.
	Capability string `json:"capability,omitempty"`
	Property   string `json:"property"`
	Operator   string `json:"operator"`
	Value      any    `json:"value"`
}

// Provider is what a node offers to others once it runs.
type Provider struct {
	// Service is set on the node that stands for the substitution mapping. It depends on all others.
	Service bool    `json:"service,omitempty"`
	Model   Model   `json:"model,omitzero"`
	Offers  []Offer `json:"offers"`
}

// Offer is a capability of type ProviderCapability, or of one derived from it.
type Offer struct {
	Name string `json:"name"`
	Type string `json:"type"`
	// Ancestors are the types that Type derives from, nearest first.
	Ancestors []string `json:"ancestors,omitempty"`
	// ValidSourceTypes are the node types that may take a share, with their subtypes. None means any.
	ValidSourceTypes []string       `json:"valid_source_types,omitempty"`
	Properties       map[string]any `json:"properties,omitempty"`
	// MaxConsumers is the upper bound of the capability's occurrences, or 0 if it has none.
	MaxConsumers int `json:"max_consumers,omitempty"`
}

// Call is a lifecycle operation that is an HTTP request to a controller.
type Call struct {
	// Operation is one of Standard or, with Requirement, one of Configure.
	Operation string `json:"operation"`
	// Requirement names a relationship, uniquely within the node. For a Need, it is its Name.
	Requirement string         `json:"requirement,omitempty"`
	Inputs      map[string]any `json:"inputs"`
	// Outputs maps attributes of the node to the fields of the reply that they are set from.
	Outputs map[string]string `json:"outputs,omitempty"`
}
