package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/store"
)

// Each of these takes the id of a deployment first, or "" for all that are installed and idle.
const (
	// BeginDriftCheck is meant to run as a local activity. It returns a DriftCheck.
	BeginDriftCheck = "BeginDriftCheck"
	// InspectRecords looks at keys, catalog entries and Inventory. It returns a Tally, as do the next two.
	InspectRecords = "InspectRecords"
	// InspectComponents looks at the components that were made in its own pool.
	InspectComponents = "InspectComponents"
	// NoteUninspected also takes a pool and a reason, and records that nothing is known of that pool's components.
	NoteUninspected = "NoteUninspected"
)

// EndDriftRound takes the time at which the round began, and queues heals if the site wants that. It returns how many.
const EndDriftRound = "EndDriftRound"

const (
	driftPage         = 200
	inspectionsAtOnce = 16
)

// DriftCheck is where a check has to look.
type DriftCheck struct {
	Began time.Time   `json:"began"`
	Pools []DriftPool `json:"pools,omitempty"`
}

// DriftPool is one that has made components.
type DriftPool struct {
	Name     string `json:"name"`
	Attended bool   `json:"attended"`
}

func (a *Activities) registerDrift(register func(name string, run any)) {
	register(BeginDriftCheck, a.beginDriftCheck)
	register(InspectRecords, a.inspectRecords)
	register(InspectComponents, a.inspectComponents)
	register(NoteUninspected, a.noteUninspected)
	register(EndDriftRound, a.endDriftRound)
}

func (a *Activities) beginDriftCheck(ctx context.Context, deploymentID string) (DriftCheck, error) {
	check := DriftCheck{Began: time.Now()}
	pools, err := a.store.PoolsWith(ctx, componentKind, deploymentID)
	if err != nil {
		return check, err
	}
	for i, recorded := range pools {
		pools[i] = a.presentPool(recorded)
	}
	slices.Sort(pools)
	workers, err := a.store.Workers(ctx)
	for _, pool := range slices.Compact(pools) {
		check.Pools = append(check.Pools, DriftPool{Name: pool, Attended: len(workers[pool]) > 0})
	}
	return check, err
}

// eachIdle visits a page of deployments at a time. One that fails is counted, and stops no other.
func (a *Activities) eachIdle(ctx context.Context, only string, visit func(context.Context, store.Idle) error) (total Tally, err error) {
	defer keepAlive(ctx)()
	for after := ""; ; {
		page, err := a.idlePage(ctx, only, after)
		if err != nil {
			return total, err
		}
		tally := tallyEach(ctx, page, inspectionsAtOnce, func(ctx context.Context, d store.Idle) error {
			if err := visit(ctx, d); err != nil {
				return fmt.Errorf("deployment %s: %w", d.ID, err)
			}
			return nil
		})
		if only != "" && tally.Failed > 0 {
			return tally, errors.New(tally.Example) // whoever asked must not take old findings for new ones
		}
		if total.Failed == 0 {
			total.Example = tally.Example
		}
		total.Done, total.Failed = total.Done+tally.Done, total.Failed+tally.Failed
		if len(page) < driftPage {
			return total, ctx.Err()
		}
		after = page[len(page)-1].ID
	}
}

func (a *Activities) idlePage(ctx context.Context, only, after string) ([]store.Idle, error) {
	if only == "" {
		return a.store.IdleDeployments(ctx, after, driftPage)
	}
	d, err := a.store.Idle(ctx, only)
	if _, busy := errors.AsType[*store.ConflictError](err); busy || errors.Is(err, store.ErrNotFound) {
		return nil, nil
	}
	return []store.Idle{d}, err
}
