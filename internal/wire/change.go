package wire

import "time"

// Install asks for a deployment.
type Install struct {
	ID            string         `json:"id"`
	ServiceTypeID string         `json:"service_type_id"`
	Inputs        map[string]any `json:"inputs,omitempty"`
}

// Update asks for a new revision. What it leaves out stays as it is.
type Update struct {
	ServiceTypeID string `json:"service_type_id,omitempty"`
	// Inputs are laid over the present ones. A null takes one back to its default.
	Inputs map[string]any `json:"inputs,omitempty"`
	// Reset forgets the present inputs and overrides first.
	Reset bool `json:"reset,omitempty"`
	// Nodes overrides what the blueprint says of components, by node name.
	Nodes map[string]Override `json:"nodes,omitempty"`
	Consent
}

// Rollback asks for a new revision that repeats an earlier one.
type Rollback struct {
	// Revision 0 is the last that was in place before the present one.
	Revision int `json:"revision,omitempty"`
	Consent
}

// Consent says what the caller has agreed to.
type Consent struct {
	// From, unless 0, refuses the change if the deployment is no longer at that revision.
	From int `json:"from_revision,omitempty"`
	// Destroy allows it to remove or replace what holds data, such as a database or a machine.
	Destroy bool `json:"allow_destroy,omitempty"`
}

// Override replaces what a blueprint says of a component. A zero member replaces nothing.
type Override struct {
	Replicas int    `json:"replicas,omitempty"`
	Image    string `json:"image,omitempty"`
}

// Difference is what an update or a rollback would do.
type Difference struct {
	FromRevision  int    `json:"from_revision"`
	ServiceTypeID string `json:"service_type_id"`
	// Changed is false if there is nothing to do, and no revision would be made.
	Changed bool `json:"changed"`
	// Destroys is true if any node's is.
	Destroys bool         `json:"destroys"`
	Inputs   []Edit       `json:"inputs"`
	Nodes    []NodeChange `json:"nodes"`
	Warnings []string     `json:"warnings,omitempty"`
}

// NodeChange is what happens to one node.
type NodeChange struct {
	Node string `json:"node"`
	// Action is keep, add, remove, modify (in place) or replace.
	Action string `json:"action"`
	// Reason is set where Edits do not explain the action.
	Reason        string `json:"reason,omitempty"`
	FromInstances int    `json:"from_instances"`
	ToInstances   int    `json:"to_instances"`
	// Restarts is true if running replicas are replaced, and Destroys if data may be lost.
	Restarts bool   `json:"restarts"`
	Destroys bool   `json:"destroys"`
	Edits    []Edit `json:"edits,omitempty"`
}

// Edit is one value that differs. From is absent if it is new, and To if it goes. Secrets are masked.
type Edit struct {
	Path string `json:"path"`
	From any    `json:"from,omitempty"`
	To   any    `json:"to,omitempty"`
}

// Revision is one state that a deployment was asked to have.
type Revision struct {
	Number int `json:"number"`
	// Status is pending, current, superseded or failed.
	Status        string `json:"status"`
	ServiceTypeID string `json:"service_type_id"`
	// Summary says how it came about, such as "rollback to 2".
	Summary     string              `json:"summary"`
	OperationID string              `json:"operation_id"`
	RequestedBy string              `json:"requested_by,omitempty"`
	CreatedAt   time.Time           `json:"created_at"`
	Inputs      map[string]any      `json:"inputs"`
	Nodes       map[string]Override `json:"nodes,omitempty"`
}

// RevisionPage is a part of a deployment's revisions, newest first.
type RevisionPage struct {
	Revisions []Revision `json:"revisions"`
	NextAfter string     `json:"next_after,omitempty"`
}
