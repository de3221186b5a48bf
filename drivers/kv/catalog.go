package kv

import "context"

// Catalog is where services are registered, for Reader.Locate and others to find.
// Its methods may be repeated, and mark refusals, as those of Writer do.
type Catalog interface {
	// Target names the store, the same after every restart. It makes no call.
	Target() string

	// Register lists a service's instances under its owner, beside any others of that name.
	Register(ctx context.Context, s Service) error

	// Deregister removes all that an owner registered, and nothing else.
	Deregister(ctx context.Context, owner string) error

	// Services returns the tags of every registered service, by name.
	Services(ctx context.Context) (map[string][]string, error)

	// Locate is that of Reader.
	Locate(ctx context.Context, service string) (string, error)
}

// Service is an owner's entry in a Catalog. An owner has only one.
type Service struct {
	// Owner is an id, valid as part of a host name, that nothing else has.
	Owner string
	Name  string
	Tags  []string
	// Addresses has a host:port for each instance.
	Addresses []string
}
