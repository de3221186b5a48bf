// Package inventory defines the catalogue of service types and the register of
// running services.
package inventory

import (
	"context"
	"errors"
)

// ErrNotFound means that Inventory answered, and has no such record.
var ErrNotFound = errors.New("not in Inventory")

// Inventory is the part of DCAE Inventory that installs and uninstalls need.
// Every method may be called again after a crash, a timeout or a lost reply.
// Refusals that a retry cannot cure are marked with fault.Permanent.
type Inventory interface {
	// Target names the Inventory, the same after every restart. It makes no call.
	Target() string

	// Blueprint returns a service type's blueprint, or an error that matches ErrNotFound.
	Blueprint(ctx context.Context, typeID string) (Blueprint, error)

	// Taken reports whether someone other than the owner has registered the service id.
	Taken(ctx context.Context, r Registration) (bool, error)

	// Register records a running service. It refuses an id that is Taken.
	Register(ctx context.Context, r Registration) error

	// Deregister removes the service if it is the owner's. One that is absent
	// or someone else's is no error.
	Deregister(ctx context.Context, r Registration) error

	// Ping reports whether Inventory can answer.
	Ping(ctx context.Context) error
}

// Blueprint is the installable part of a service type.
type Blueprint struct {
	TypeName    string
	Template    string
	Deactivated bool
}

// Registration is a deployment's entry among the running services.
type Registration struct {
	ServiceID string `json:"service_id"`
	TypeID    string `json:"type_id"`
	// Owner is 32 hex digits that stand for this Loopwright's database.
	Owner string `json:"owner"`
}
