package audit

import (
	"context"
	"crypto/sha256"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/internal/wire"
)

// The problems of a finding.
const (
	Leaked  = "leaked"
	Missing = "missing"
)

// System is both sides of a comparison.
type System struct {
	// Target is as the undo log names the system, and Family tells apart those that share one.
	Family, Target string
	// List fails unless it could read to the end.
	List    func(context.Context) ([]Object, error)
	Records func(context.Context) ([]Record, error)
	// Caveat says what the comparison cannot see.
	Caveat string
}

// Origin is what an object itself says of who made it.
type Origin int

// An Unknown object is ours only if an abandon left it.
const (
	Unknown Origin = iota
	Ours
	Foreign
)

// Object is something that a system has.
type Object struct {
	// IDs are all that a Record may call it. No other object has the first.
	IDs          []string
	Name, Detail string
	DeploymentID string
	Origin       Origin
	// Remnant is true if too little is left of it to be what a record stands for.
	Remnant bool
	// Remove checks once more whose it is. It is nil for what cannot be removed safely.
	Remove func(context.Context) error
}

// Record is something that this installation has made, or may have.
type Record struct {
	ID           string
	Name, Detail string
	DeploymentID string
	// Due is true if the system must have it while its deployment is idle.
	Due bool
	// Abandoned is true if it holds the object no longer, and only says whose that was.
	Abandoned bool
	// Borrowed is that of an Entry.
	Borrowed bool
	// Gone, if set, has the last word on an object that the list leaves out.
	Gone func(context.Context) (bool, error)
}

// Finding is a disagreement, with what it takes to act on it.
type Finding struct {
	wire.Finding
	leak   Object
	record Record
}

func (s System) key(id string) string {
	return fmt.Sprintf("%.8x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", s.Family, s.Target, id)))
}

// ledger is the records of a system, by their IDs.
type ledger struct {
	held      map[string]bool
	abandoned map[string]Record
	due       []Record
}

func (s System) ledger(ctx context.Context) (ledger, error) {
	records, err := s.Records(ctx)
	l := ledger{held: make(map[string]bool, len(records)), abandoned: map[string]Record{}}
	for _, r := range records {
		if r.Abandoned {
			r.Borrowed = r.Borrowed || l.abandoned[r.ID].Borrowed
			l.abandoned[r.ID] = r
			continue
		}
		if l.held[r.ID] = true; r.Due {
			l.due = append(l.due, r)
		}
	}
	return l, err
}

func (l ledger) holds(o Object) bool {
	return slices.ContainsFunc(o.IDs, func(id string) bool { return l.held[id] })
}

// explain names the deployment whose abandon left an object, if there is one.
func (l ledger) explain(o Object) Object {
	for _, id := range o.IDs {
		switch r, found := l.abandoned[id]; {
		case !found || o.Origin == Foreign:
		case r.Borrowed:
			o.DeploymentID, o.Detail, o.Remove = r.DeploymentID, "an abandon left Loopwright's mark on it, but it was being adopted or given back", nil
			return o
		default:
			o.Origin, o.DeploymentID, o.Detail = Ours, r.DeploymentID, sentences("an abandon left it", o.Detail)
			return o
		}
	}
	return o
}
