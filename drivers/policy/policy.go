// Package policy defines where policies come from.
package policy

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
)

// ErrNotFound means that the engine answered, and has no usable policy of that id.
var ErrNotFound = errors.New("policy not found")

// ErrRemoved is the ErrNotFound of an engine which knows that the policy was withdrawn on purpose.
var ErrRemoved = fmt.Errorf("%w", ErrNotFound)

// Engine reads policies. Refusals that a retry cannot cure, such as wrong
// credentials, are marked with fault.Permanent.
type Engine interface {
	// Latest returns the newest version of exactly the policy asked for, or an
	// error that matches ErrNotFound.
	Latest(ctx context.Context, id string) (Policy, error)

	// Matching returns the newest version of each usable policy that the filter
	// matches, sorted by id. No match is not an error.
	Matching(ctx context.Context, filter Filter) ([]Policy, error)
}

// Policy is one version of a policy. Components see only its Body.
type Policy struct {
	ID   string          `json:"policy_id"`
	Body json.RawMessage `json:"policy_body"`
}
