package delivery

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/store"
)

// Parcel is what a Write is to bring about for one component.
type Parcel struct {
	kv.Claim
	Held, Wanted Holding
	// Time is later than that of any earlier parcel for the component.
	Time time.Time
}

// Receipt is the result of a Write.
type Receipt struct {
	kv.Claim
	// Written is what the component holds now, unless Err is set.
	Written Holding
	// Refused says why Written is not all that was wanted.
	Refused error
	Err     error
}

// follower is a subscribed component whose deployment is not being taken down.
type follower struct {
	kv.Claim
	store.Instance
	deploymentID, incarnation string
	tenure
	stamp        int64
	script, told string
}

// tenure has the clocks at which a component subscribed, and at which it last changed what it follows, if ever.
type tenure struct{ joined, revised int64 }

func (t *tx) follower(name string) (follower, bool) {
	return row(t, func(f *follower) []any {
		return []any{&f.Name, &f.Owner, &f.Node, &f.Number, &f.deploymentID, &f.incarnation, &f.joined, &f.revised, &f.stamp, &f.script, &f.told}
	}, `SELECT name, owner, node, instance, id, incarnation, joined, revised, stamp, script, told
		FROM followers JOIN component_names USING (name) JOIN deployments USING (incarnation)
		WHERE name = $1 AND state IN ($2, $3)`, name, store.Installing, store.Installed)
}

// followers returns the components of a batch, and drops the work of those that have gone.
func (t *tx) followers(batch int64) (present []follower) {
	for _, name := range t.subjects(batch) {
		if f, found := t.follower(name); found {
			present = append(present, f)
		} else {
			t.exec(`DELETE FROM policy_work WHERE batch = $1 AND subject = $2`, batch, name)
		}
	}
	return present
}

// Parcels returns the writes of a batch, as of now.
func (l *Ledger) Parcels(ctx context.Context, batch int64) (parcels []Parcel, err error) {
	err = l.update(ctx, func(t *tx) {
		for _, f := range t.followers(batch) {
			stamp := max(t.now, f.stamp+1)
			t.exec(`UPDATE followers SET stamp = $1 WHERE name = $2`, stamp, f.Name)
			f.Confirmed = true
			parcel := Parcel{Claim: f.Claim, Time: time.UnixMilli(stamp)}
			parcel.Held, parcel.Wanted = t.compare(f)
			parcels = append(parcels, parcel)
		}
	})
	return parcels, err
}

// Written records some of a batch's writes, and queues the script of each component that changed.
func (l *Ledger) Written(ctx context.Context, batch int64, receipts []Receipt) error {
	return l.update(ctx, func(t *tx) {
		for _, r := range receipts {
			j, current := t.job(batch, Write, r.Name)
			f, present := t.follower(r.Name)
			switch {
			case !current:
				t.queue(Write, urgent, r.Name) // it may have overwritten its successor's work
			case !present || f.Owner != r.Owner:
				t.finish(j)
			case r.Err != nil:
				t.writeFailed(j, r.Err)
			default:
				t.writeSucceeded(j, f, r)
			}
		}
	})
}

func (t *tx) writeFailed(j job, err error) {
	if errors.Is(err, kv.ErrNotPublished) {
		t.exec(`DELETE FROM held_policies WHERE name = $1`, j.subject)
		err = fmt.Errorf("%w; heal the deployment, or restore the store's data", err)
	}
	t.exec(`UPDATE followers SET problem = $1 WHERE name = $2`, problem(err), j.subject)
	longest := passingWait
	if fault.IsPermanent(err) || errors.Is(err, kv.ErrNotPublished) {
		longest = lastingWait
	} else if !fault.OutcomeKnown(err) {
		j.unsure = true
	}
	t.repeat(j, t.backoff(j, longest))
}

func (t *tx) writeSucceeded(j job, f follower, r Receipt) {
	t.exec(`UPDATE followers SET problem = $1 WHERE name = $2 AND problem <> $1`, problem(r.Refused), f.Name)
	before := t.holding(f.Name)
	for id := range before {
		if r.Written[id] == "" {
			t.exec(`DELETE FROM held_policies WHERE name = $1 AND policy_id = $2`, f.Name, id)
		}
	}
	for id, digest := range r.Written {
		if before[id] != digest {
			t.hold(f.Name, id, digest)
		}
	}
	if !maps.Equal(before, r.Written) {
		if f.script != "" {
			t.queueUnsure(Script, f.Name)
		}
		// A look that came in between could not know that the component was about to hold this.
		if _, wanted := t.compare(f); r.Refused == nil && !maps.Equal(wanted, r.Written) {
			j.again = true
		}
	}
	if !j.unsure {
		t.finish(j)
		return
	}
	// The keys are checked once more when no lost write can land any longer.
	j.unsure = j.again
	t.repeat(j, t.LateWrite)
}

func (t *tx) hold(name, id, digest string) {
	t.exec(`INSERT INTO held_policies (name, policy_id, digest) VALUES ($1, $2, $3)
		ON CONFLICT (name, policy_id) DO UPDATE SET digest = excluded.digest`, name, id, digest)
}

func (t *tx) holding(name string) Holding {
	holding := Holding{}
	for _, pair := range rows(t, func(pair *[2]string) []any { return []any{&pair[0], &pair[1]} },
		`SELECT policy_id, digest FROM held_policies WHERE name = $1`, name) {
		holding[pair[0]] = pair[1]
	}
	return holding
}
