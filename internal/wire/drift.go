package wire

import "time"

// Drift is one way in which an outside system differs from a deployment's record.
type Drift struct {
	DeploymentID string `json:"deployment_id"`
	// Node is empty for the deployment's own row in Inventory.
	Node string `json:"node,omitempty"`
	// Object names the thing as its own system does, such as "Deployment dcae/dep-tca".
	Object string `json:"object"`
	// Problem is missing, edited, or unknown if the system could not be asked.
	Problem string    `json:"problem"`
	Detail  string    `json:"detail,omitempty"`
	Since   time.Time `json:"since"`
}

// DriftReport is what the latest checks found, of one deployment or of all.
type DriftReport struct {
	Drift     []Drift   `json:"drift"`
	CheckedAt time.Time `json:"checked_at,omitzero"`
	NextAfter string    `json:"next_after,omitempty"`
}
