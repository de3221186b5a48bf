// Package kv defines the key-value store that holds components' configuration,
// in the layout that DCAE components and tools expect:
//
//	<name>                      the configuration
//	<name>:policies/event       when and why the policies last changed
//	<name>:policies/items/<id>  one policy body
//	<name>:<other>              anything else, such as dmaap or dti
package kv

import (
	"context"
	"encoding/json"
	"time"
)

// Writer changes the keys of components. Every method may be called again after
// a crash, a timeout or a lost reply. Refusals that a retry cannot cure are
// marked with fault.Permanent.
type Writer interface {
	// Target names the store, the same after every restart. It makes no call.
	Target() string

	// Publish writes a component's keys. A reader who sees the configuration
	// also sees all of the policies. It refuses a name whose configuration key
	// belongs to someone else, and then changes nothing.
	Publish(ctx context.Context, c Component) error

	// Remove deletes what was published under the claim.
	Remove(ctx context.Context, claim Claim) error
}

// Claim is a component's hold on a name.
type Claim struct {
	Name string `json:"name"`
	// Owner is 32 hex digits that no other component, past or future, has. OwnerIn makes them.
	Owner string `json:"owner"`
	// Confirmed is true once a Publish is known to have succeeded. From then on
	// Remove also deletes the keys that operators added or edited under the
	// name. It never deletes the keys of another owner.
	Confirmed bool `json:"-"`
}

// Component is what Publish writes.
type Component struct {
	Claim
	// Config is stored as it is, with its templates unresolved.
	Config []byte
	// Policies maps a policy id to its body. With none, no event is written either.
	Policies map[string]json.RawMessage
	// Extras holds further keys, such as "dmaap", which become visible with the rest.
	Extras map[string]json.RawMessage
	// UpdateID and Time go into the event. They are the same in every attempt.
	UpdateID string
	Time     time.Time
}
