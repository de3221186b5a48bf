package wire

import "time"

// AuditRequest begins an audit.
type AuditRequest struct {
	// Remove has it delete leaks. Only, unless empty, limits that to the findings with those keys.
	Remove bool     `json:"remove,omitempty"`
	Only   []string `json:"only,omitempty"`
}

// Audit is one comparison of the records with the outside systems.
type Audit struct {
	ID string `json:"id"`
	// Status is processing, succeeded or failed. It succeeds if every system answered, whatever was found.
	Status      string          `json:"status"`
	Remove      bool            `json:"remove"`
	RequestedBy string          `json:"requested_by,omitempty"`
	CreatedAt   time.Time       `json:"created_at"`
	FinishedAt  time.Time       `json:"finished_at,omitzero"`
	StatusURL   string          `json:"status_url"`
	WorkflowURL string          `json:"workflow_url"`
	Systems     []AuditedSystem `json:"systems"`
	Findings    []Finding       `json:"findings"`
	// Cause says why it failed.
	Cause string `json:"cause,omitempty"`
}

// AuditedSystem says how the comparison with one system went.
type AuditedSystem struct {
	Name string `json:"name"`
	// Status is pending, checked, failed, or skipped if the system cannot be listed. Detail says why.
	Status  string `json:"status"`
	Detail  string `json:"detail,omitempty"`
	Objects int    `json:"objects"`
	// Omitted counts the findings beyond those that are kept.
	Omitted int `json:"omitted,omitempty"`
}

// Finding is an object on which a system and the records disagree.
type Finding struct {
	// Key stands for the object, the same in every audit.
	Key string `json:"key"`
	// Problem is leaked if the system has what no record holds, and missing the other way round.
	Problem      string `json:"problem"`
	System       string `json:"system"`
	Object       string `json:"object"`
	DeploymentID string `json:"deployment_id,omitempty"`
	Detail       string `json:"detail,omitempty"`
	Removed      bool   `json:"removed,omitempty"`
}
