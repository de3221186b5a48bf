// Package servicetypes reads the catalogue as a whole: it serves a blueprint's
// imports from it, and finds out which of its types provide what others need.
package servicetypes

import (
	"context"
	"iter"

	"k8s.io/utils/lru"

	"github.com/loopwright/loopwright/drivers/inventory"
)

const maxRemembered = 4096

// OnlyTypes is what is said of a service type that is only there to be imported.
const OnlyTypes = "it defines types and no nodes, so it can be imported but not installed"

// Lister is the part of an Inventory that is needed here.
type Lister interface {
	ActiveTypes(ctx context.Context, name string) iter.Seq2[inventory.Blueprint, error]
}

// Catalog is safe for concurrent use. Its errors are those of its Lister.
type Catalog struct {
	types Lister
	// compiled holds a compilation under the digest of each template.
	compiled *lru.Cache
}

// New returns the catalogue of those types.
func New(types Lister) *Catalog {
	return &Catalog{types: types, compiled: lru.New(maxRemembered)}
}
