package layout

import (
	"context"
	"fmt"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// Publish implements kv.Writer.
func (k Keys) Publish(ctx context.Context, c kv.Component) error {
	if err := k.publish(ctx, c); err != nil {
		return fmt.Errorf("publish the configuration of %q: %w", c.Name, err)
	}
	return nil
}

func (k Keys) publish(ctx context.Context, c kv.Component) error {
	wanted, err := contentOf(c)
	if err != nil {
		return err
	}
	p := publication{keys: k, claim: c.Claim, wanted: wanted, covered: append(slices.Collect(maps.Keys(c.Extras)), policyFolder)}
	err = untilSettled(ctx, func() error { return p.attempt(ctx) })
	if p.wrote && fault.IsPermanent(err) {
		// A permanent error promises that nothing is left of the call.
		if failure := k.Remove(ctx, kv.Claim{Name: c.Name, Owner: c.Owner}); failure != nil {
			return fmt.Errorf("%s; then could not %w", err.Error(), failure)
		}
	}
	return err
}

func inUse(name string) error {
	return fault.Permanentf("the name is in use; give the component another name, or remove what holds the key %q", name)
}

// publication is one call of Publish.
type publication struct {
	keys   Keys
	claim  kv.Claim
	wanted content
	// covered is the keys, under the name, that the publication replaces.
	covered []string
	wrote   bool
}

func (p *publication) attempt(ctx context.Context) error {
	name := p.claim.Name
	held, err := p.keys.load(ctx, name, p.covered...)
	if err != nil {
		return err
	}
	if !held.vacant() && !held.claimedBy(p.claim)(held.config) {
		return inUse(name)
	}
	if p.wanted.storedIn(held) {
		return nil
	}
	opening := []Op{check(name, held.config.Version), deleteTree(under(name, policyFolder))}
	if !held.vacant() {
		opening = append(opening, deleteUnchanged(held.config))
	}
	if whole := slices.Concat(opening, p.wanted.items, p.wanted.commit); p.keys.backend.Fits(whole) {
		_, err := p.keys.backend.Apply(ctx, whole)
		return err
	}
	return p.inStages(ctx, opening)
}

// inStages writes the items while the configuration key is absent, which hides
// them, and then commits. Every writer opens by emptying the policies folder, so
// the first item is a fence: while it is unchanged, nobody else has begun.
func (p *publication) inStages(ctx context.Context, opening []Op) error {
	lead := opening
	for done := 0; done < len(p.wanted.items); {
		batch := p.wanted.items[done:]
		batch = batch[:p.keys.batch(lead, batch)]
		versions, err := p.write(ctx, lead, batch)
		if err != nil {
			return err
		}
		if done == 0 {
			fence := batch[0].Key
			lead = []Op{check(p.claim.Name, 0), check(fence, versions[fence])}
		}
		done += len(batch)
	}
	_, err := p.write(ctx, lead, p.wanted.commit)
	return err
}

// write applies lead and sets. If they are too big, the last key is created
// empty and filled afterwards: a value that travels alone can be conditional only
// on its own key, and the empty key passes lead's checks on to it.
func (p *publication) write(ctx context.Context, lead, sets []Op) (map[string]uint64, error) {
	ops := slices.Concat(lead, sets)
	last := ops[len(ops)-1].Record
	fits := p.keys.backend.Fits(ops)
	if !fits {
		ops[len(ops)-1].Value = nil
	}
	versions, err := p.keys.backend.Apply(ctx, ops)
	if err != nil {
		return nil, err
	}
	p.wrote = true
	if fits {
		return versions, nil
	}
	last.Version = versions[last.Key]
	return p.keys.backend.Apply(ctx, []Op{{Fill, last}})
}
