package wire

import (
	"time"

	"github.com/loopwright/loopwright/drivers/homing"
)

// Operation is one change to a deployment.
type Operation struct {
	ID           string `json:"id"`
	DeploymentID string `json:"deployment_id"`
	Kind         string `json:"kind"`
	// Status is processing, succeeded or failed. Cause is set as soon as failure is certain.
	Status string `json:"status"`
	Cause  string `json:"cause,omitempty"`
	// Revision is the one that the operation sets out to put in place, if any.
	Revision    int       `json:"revision,omitempty"`
	Warnings    []string  `json:"warnings,omitempty"`
	WaitingFor  []string  `json:"waiting_for_pools,omitempty"`
	RequestID   string    `json:"request_id"`
	RequestedBy string    `json:"requested_by,omitempty"`
	CreatedAt   time.Time `json:"created_at"`
	FinishedAt  time.Time `json:"finished_at,omitzero"`
	WorkflowURL string    `json:"workflow_url"`
}

// OperationPage is a part of a list of operations, newest first.
type OperationPage struct {
	Operations []Operation `json:"operations"`
	NextAfter  string      `json:"next_after,omitempty"`
}

// OperationDetail is an operation with all that it has done so far.
type OperationDetail struct {
	Operation Operation         `json:"operation"`
	Events    []Event           `json:"events"`
	Nodes     []NodeProgress    `json:"nodes"`
	Homing    []homing.Decision `json:"homing,omitempty"`
	// Abandoned is what an abandon left in outside systems.
	Abandoned []Resource `json:"abandoned,omitempty"`
}

// Event is one line of an operation's progress.
type Event struct {
	// Position counts an operation's events from 1.
	Position int       `json:"position"`
	Time     time.Time `json:"time"`
	// Level is info or warning.
	Level string `json:"level"`
	// Type is started, retrying or failed for a step, done for an instance's last step, and note for anything else.
	Type string `json:"type"`
	// Undo is set on what removes something or takes it back.
	Undo    bool   `json:"undo,omitempty"`
	Node    string `json:"node,omitempty"`
	Message string `json:"message"`
}

// EventPage is a part of an operation's events, oldest first.
type EventPage struct {
	Events    []Event `json:"events"`
	NextAfter string  `json:"next_after,omitempty"`
}

// NodeProgress is how far an operation has come with one node. A node that it will no longer reach has none.
type NodeProgress struct {
	Node string `json:"node"`
	// State is waiting, running, retrying, done, failed, undoing or undone.
	// The node at which an operation failed is failed again once it has been undone.
	State string `json:"state"`
	// Message is why it failed, or else that of its last event.
	Message string `json:"message,omitempty"`
}

// Progress is what the event stream sends whenever an operation or one of its nodes has moved on.
type Progress struct {
	Operation Operation      `json:"operation"`
	Nodes     []NodeProgress `json:"nodes"`
}
