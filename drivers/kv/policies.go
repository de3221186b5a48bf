package kv

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"
)

// PolicyWriter changes the policies of a component that is running.
type PolicyWriter interface {
	// UpdatePolicies makes the policies folder hold exactly the given bodies,
	// and then writes the event. If it holds them under a finished event already,
	// nothing is written. Readers see the component throughout.
	//
	// Every write is conditional on the configuration key, so none lands after
	// Remove has begun, and on the event, so none lands after a later update.
	UpdatePolicies(ctx context.Context, update PolicyUpdate) error
}

// PolicyUpdate is the whole of a component's policies at one moment.
type PolicyUpdate struct {
	Claim
	// Policies maps a policy id to its body. With none, the event stays and counts 0.
	Policies map[string]json.RawMessage
	UpdateID string
	// Time goes into the event, and orders the updates of one component to the millisecond.
	Time time.Time
}

var (
	// ErrNotPublished means that the name has no configuration, or that of another owner.
	ErrNotPublished = errors.New("the component's configuration is not in the key-value store")
	// ErrSuperseded means that the store holds an event with a later Time.
	ErrSuperseded = errors.New("a later update has been written")
)

// TooLargeError refuses an update, none of which was written, for the sake of one of its policies.
type TooLargeError struct {
	PolicyID string
	Bytes    int
}

func (e *TooLargeError) Error() string {
	return fmt.Sprintf("policy %s has %d bytes, more than the key-value store takes in one value: make it smaller, or raise Consul's kv_max_value_size", e.PolicyID, e.Bytes)
}
