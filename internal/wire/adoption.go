package wire

// Adopt asks to take over a deployment that Cloudify installed, under the same id.
type Adopt struct {
	ID            string         `json:"id"`
	ServiceTypeID string         `json:"service_type_id"`
	Inputs        map[string]any `json:"inputs,omitempty"`
}

// AdoptionPreview is what was found of such a deployment.
type AdoptionPreview struct {
	// Adoptable is false if there are Problems.
	Adoptable bool          `json:"adoptable"`
	Nodes     []AdoptedNode `json:"nodes"`
	Problems  []string      `json:"problems,omitempty"`
	Warnings  []string      `json:"warnings,omitempty"`
}

// AdoptedNode is one node of the blueprint, and what stands for it.
type AdoptedNode struct {
	Node string `json:"node"`
	// Components are the names under which its instances run.
	Components []string `json:"components,omitempty"`
	// Objects are those in Kubernetes, and Keys those in Consul.
	Objects []string `json:"objects,omitempty"`
	Keys    []string `json:"keys,omitempty"`
	// Differences are where what runs is not what the blueprint and inputs say.
	Differences []string `json:"differences,omitempty"`
}
