package kv

import (
	"context"
	"encoding/json"

	"github.com/loopwright/loopwright/drivers/drift"
)

// Keeper looks after a component's keys once they are published. Its methods
// may be repeated, and mark refusals, as those of Writer do.
type Keeper interface {
	// Reconfigure makes the configuration and the extras those given, at one instant, also if they
	// were edited or deleted. It writes nothing if they are so already, leaves the policies and
	// operators' own keys alone, and refuses a name that carries another owner's mark, or,
	// unless the claim is Confirmed, a configuration that carries none. A dmaap or rels key of
	// the owner's that is not given is deleted. If the values are too large for one
	// transaction, they change one by one, and the configuration last.
	Reconfigure(ctx context.Context, s Settings) error

	// Inspect lists the keys that are not as published. If policies is nil, they are not looked at.
	// Like Reconfigure, it goes by SameValue, and does not mind a key that has lost its mark.
	Inspect(ctx context.Context, s Settings, policies map[string]json.RawMessage) ([]drift.Finding, error)

	// Marked lists every name of which some key carries an owner's mark. Several installations
	// may share a store: Marked.MayBeOf tells theirs apart.
	Marked(ctx context.Context) ([]Marked, error)

	// RemoveMarked deletes the keys under a name that carry a mark.
	RemoveMarked(ctx context.Context, m Marked) error

	// Adopt puts the claim's mark on the keys that something else wrote under its name, and
	// changes no value. It refuses a name that has no configuration, or another owner's mark.
	Adopt(ctx context.Context, claim Claim) error

	// Disown takes the claim's mark off again, and changes no value.
	Disown(ctx context.Context, claim Claim) error
}

// Settings is a component's keys other than its policies.
type Settings struct {
	Claim
	Config []byte
	Extras map[string]json.RawMessage
}

// Marked is a name, and a mark that keys under it carry.
type Marked struct {
	Name string
	Mark uint64
}
