// Package inventory defines the catalogue of service types and the register of
// running services.
package inventory

import (
	"context"
	"errors"
	"iter"

	"github.com/loopwright/loopwright/drivers/drift"
)

// ErrNotFound means that Inventory answered, and has no such record.
var ErrNotFound = errors.New("not in Inventory")

// ErrInUse means that a service type cannot be replaced, since services of it run.
var ErrInUse = errors.New("services of that type are still running")

// Inventory is the part of DCAE Inventory that Loopwright needs.
// Every method may be called again after a crash, a timeout or a lost reply.
// Refusals that a retry cannot cure are marked with fault.Permanent.
type Inventory interface {
	// Target names the Inventory, the same after every restart. It makes no call.
	Target() string

	// Blueprint returns a service type's blueprint, or an error that matches ErrNotFound.
	Blueprint(ctx context.Context, typeID string) (Blueprint, error)

	// ActiveTypes yields the service types that are not deactivated, newest first:
	// every version of exactly that name, or of all names if it is empty. An error ends it.
	ActiveTypes(ctx context.Context, name string) iter.Seq2[Blueprint, error]

	// AddType adds a service type, or replaces the one of that name and version
	// and keeps its id. It refuses with an error that matches ErrInUse.
	AddType(ctx context.Context, name string, version int64, template string) (typeID string, err error)

	// Taken reports whether someone other than the owner has registered the service id.
	Taken(ctx context.Context, r Registration) (bool, error)

	// Register records a running service. It refuses an id that is Taken. It corrects
	// a row of the owner's, and writes nothing if there is nothing to correct.
	Register(ctx context.Context, r Registration) error

	// Inspect says how the row differs from what Register would leave.
	Inspect(ctx context.Context, r Registration) ([]drift.Finding, error)

	// Registered returns all the rows of an owner, sorted by id.
	Registered(ctx context.Context, owner string) ([]Registration, error)

	// Adopt is Register, except that it takes over a row that no Loopwright has written.
	// Of such a row, only the type is the owner's to correct, now and later.
	Adopt(ctx context.Context, r Registration) error

	// Disown leaves the row, but no longer as the owner's. One that is absent
	// or someone else's is no error.
	Disown(ctx context.Context, r Registration) error

	// Deregister removes the service if it is the owner's. One that is absent
	// or someone else's is no error.
	Deregister(ctx context.Context, r Registration) error

	// Ping reports whether Inventory can answer.
	Ping(ctx context.Context) error
}

// Blueprint is the installable part of a service type.
type Blueprint struct {
	TypeID   string
	TypeName string
	Version  int64
	// Template is YAML, or a CSAR in base64.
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
