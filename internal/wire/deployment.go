package wire

import (
	"encoding/json"
	"time"
)

// DeploymentSummary is a deployment in a list.
type DeploymentSummary struct {
	ID            string `json:"id"`
	ServiceTypeID string `json:"service_type_id"`
	// State is installing, installed, uninstalling, undoing or failed.
	State string `json:"state"`
	// Health is set while it is installed: ok, drifted, or degraded after a change that could be neither finished nor undone.
	Health   string `json:"health,omitempty"`
	Revision int    `json:"revision"`
	// Busy is the kind of the operation that is running on it, if one is.
	Busy      string    `json:"busy,omitempty"`
	CreatedAt time.Time `json:"created_at"`
}

// DeploymentPage is a part of the list of deployments, by id.
type DeploymentPage struct {
	Deployments []DeploymentSummary `json:"deployments"`
	NextAfter   string              `json:"next_after,omitempty"`
}

// Deployment is all that is known of one.
type Deployment struct {
	DeploymentSummary
	Nodes      []Node         `json:"nodes"`
	Components []Component    `json:"components"`
	Resources  []Resource     `json:"resources"`
	Outputs    map[string]any `json:"outputs"`
	// Operations are the latest, newest first.
	Operations []Operation `json:"operations"`
}

// Outputs are a deployment's as they stand now, with secrets masked.
type Outputs struct {
	Outputs map[string]any `json:"outputs"`
}

// Node is one node of a deployment's graph.
type Node struct {
	Name      string   `json:"name"`
	Type      string   `json:"type"`
	Instances int      `json:"instances"`
	DependsOn []string `json:"depends_on"`
	// State is that of NodeProgress while an operation works on the node or after it failed there,
	// and otherwise ready, drifted, degraded, or absent.
	State   string `json:"state"`
	Message string `json:"message,omitempty"`
}

// Component is one instance of a containerized node.
type Component struct {
	Node      string   `json:"node"`
	Name      string   `json:"name"`
	Addresses []string `json:"addresses,omitempty"`
}

// Resource is an object in an outside system.
type Resource struct {
	Node   string `json:"node,omitempty"`
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Target string `json:"target"`
}

// Configuration is what a deployment was given, and what its components are served. Secrets are masked.
type Configuration struct {
	Inputs     map[string]any           `json:"inputs"`
	Components []ComponentConfiguration `json:"components"`
}

// ComponentConfiguration is one component as the deployment's revision describes it.
type ComponentConfiguration struct {
	Node          string          `json:"node"`
	Name          string          `json:"name"`
	Image         string          `json:"image"`
	Replicas      int             `json:"replicas"`
	Configuration json.RawMessage `json:"configuration,omitempty"`
	Policies      []HeldPolicy    `json:"policies"`
}

// HeldPolicy is a policy that a component follows.
type HeldPolicy struct {
	ID string `json:"id"`
	// Version is the one delivered, and empty if none was.
	Version string `json:"version,omitempty"`
	Current bool   `json:"current"`
}

// ServiceType is a registered blueprint.
type ServiceType struct {
	ID      string `json:"id"`
	Name    string `json:"name"`
	Version int64  `json:"version"`
	// Deactivated is set on one that can no longer be installed, and that no list has.
	Deactivated bool `json:"deactivated,omitempty"`
	// Description and Inputs are left out of lists.
	Description string  `json:"description,omitempty"`
	Inputs      []Input `json:"inputs,omitempty"`
}

// ServiceTypePage is a part of the list of active service types.
type ServiceTypePage struct {
	ServiceTypes []ServiceType `json:"service_types"`
	NextAfter    string        `json:"next_after,omitempty"`
}

// Input is something that a blueprint asks for.
type Input struct {
	Name        string `json:"name"`
	Type        string `json:"type,omitempty"`
	Description string `json:"description,omitempty"`
	Required    bool   `json:"required"`
	Secret      bool   `json:"secret,omitempty"`
	// Default is left out for a secret input.
	Default any   `json:"default,omitempty"`
	Choices []any `json:"choices,omitempty"`
}
