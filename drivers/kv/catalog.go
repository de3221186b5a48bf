package kv

import (
	"context"
	"slices"
)

// Catalog is where services are registered, for Reader.Locate and others to find.
// Its methods may be repeated, and mark refusals, as those of Writer do.
type Catalog interface {
	// Target names the store, the same after every restart. It makes no call.
	Target() string

	// Register lists a service's instances under its owner, beside any others of that name,
	// and in the place of whatever that owner listed before.
	Register(ctx context.Context, s Service) error

	// Deregister removes all that an owner registered, and nothing else.
	Deregister(ctx context.Context, owner string) error

	// Entry returns what is listed under an owner. If that is nothing, it has no Addresses.
	Entry(ctx context.Context, owner string) (Service, error)

	// Owners returns the Owner and Name of every entry, sorted by Owner. Several
	// installations may share a catalog: Service.MayBeOf tells theirs apart.
	Owners(ctx context.Context) ([]Service, error)

	// Services returns the tags of every registered service, by name.
	Services(ctx context.Context) (map[string][]string, error)

	// Locate is that of Reader.
	Locate(ctx context.Context, service string) (string, error)
}

// Service is an owner's entry in a Catalog. An owner has only one.
type Service struct {
	// Owner is an id, valid as part of a host name, that nothing else has: that
	// of a Claim, which a hyphen and more may follow.
	Owner string
	Name  string
	Tags  []string
	// Addresses has a host:port for each instance.
	Addresses []string
}

// Equal reports whether two entries list the same.
func (s Service) Equal(other Service) bool {
	return s.Owner == other.Owner && s.Name == other.Name && slices.Equal(s.Tags, other.Tags) && slices.Equal(s.Addresses, other.Addresses)
}
