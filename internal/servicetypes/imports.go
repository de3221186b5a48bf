package servicetypes

import (
	"context"
	"crypto/sha256"
	"fmt"
	"io/fs"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/blueprint"
)

type digest = [sha256.Size]byte

// reference is an import as it is asked for. Version 0 is the highest that is active.
type reference struct {
	name    string
	version int64
}

// imported is the answer to a reference. It is zero if there is no such type.
type imported struct {
	inventory.Blueprint
	digest digest
}

// Imports is one request's view of the catalogue: asked again, it answers the same. It is for one goroutine.
type Imports struct {
	types   Lister
	answers map[reference]imported
	// asked is in order, and may repeat.
	asked []reference
}

// Imports starts a new view.
func (c *Catalog) Imports() *Imports {
	return &Imports{types: c.types, answers: map[reference]imported{}}
}

// Finder serves the imports of a blueprint.Source.
func (i *Imports) Finder(ctx context.Context) blueprint.Catalog {
	return func(name string, version int64) ([]byte, error) {
		wanted := reference{name, version}
		i.asked = append(i.asked, wanted)
		found, err := i.find(ctx, wanted)
		if err == nil && found == (imported{}) {
			err = fmt.Errorf("service type %s: %w", name, fs.ErrNotExist)
		}
		return []byte(found.Template), err
	}
}

func (i *Imports) find(ctx context.Context, wanted reference) (imported, error) {
	best, answered := i.answers[wanted]
	if answered || wanted.name == "" {
		return best, nil
	}
	for t, err := range i.types.ActiveTypes(ctx, wanted.name) {
		if err != nil {
			return imported{}, err
		}
		fits := wanted.version == 0 || t.Version == wanted.version || t.Version == anyVersion
		if fits && (best == imported{} || t.Version > best.Version) {
			best = imported{t, sha256.Sum256([]byte(t.Template))}
		}
	}
	i.answers[wanted] = best
	return best, nil
}
