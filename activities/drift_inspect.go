package activities

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/store"
)

// inspection is one question about an instance, or about the deployment itself.
type inspection struct {
	store.Instance
	// system is who is asked, and object what is Unknown if that fails.
	system, object string
	ofRuntime      bool
	ask            func(*step, context.Context) ([]drift.Finding, error)
}

func (a *Activities) inspectRecords(ctx context.Context, only string) (Tally, error) {
	var silent silences
	return a.eachIdle(ctx, only, func(ctx context.Context, d store.Idle) error {
		components, err := a.store.Components(ctx, d.Incarnation)
		if err != nil {
			return err
		}
		inspections := []inspection{{system: "Inventory", object: "Service " + d.ID + " in Inventory", ask: (*step).inspectRegistration}}
		present := map[store.Instance]bool{}
		for _, c := range components {
			present[c.Instance] = true
			inspections = append(inspections, inspection{
				Instance: c.Instance, system: "the key-value store", object: "Keys of " + c.Name, ask: (*step).inspectConfiguration,
			})
		}
		// No pool answers for an instance that has been scaled away.
		covers := func(row store.Drift) bool { return !row.OfRuntime || !present[row.Instance] }
		return a.inspect(ctx, d, &silent, inspections, covers)
	})
}

func (a *Activities) inspectComponents(ctx context.Context, only string) (Tally, error) {
	return a.inspectPool(ctx, only, ownPool(ctx), (*step).inspectComponent)
}

func (a *Activities) noteUninspected(ctx context.Context, only, pool, reason string) (Tally, error) {
	return a.inspectPool(ctx, only, pool, func(*step, context.Context, store.Resource) ([]drift.Finding, error) {
		return nil, fmt.Errorf("pool %s could not be asked: %s", pool, reason)
	})
}

func (a *Activities) inspectPool(
	ctx context.Context, only, pool string, ask func(*step, context.Context, store.Resource) ([]drift.Finding, error),
) (Tally, error) {
	var silent silences
	return a.eachIdle(ctx, only, func(ctx context.Context, d store.Idle) error {
		resources, err := a.store.Resources(ctx, d.Incarnation)
		var inspections []inspection
		here := map[store.Instance]bool{}
		for _, r := range resources {
			if r.Kind != componentKind || a.presentPool(r.Pool) != pool {
				continue
			}
			here[r.Instance] = true
			inspections = append(inspections, inspection{
				Instance: r.Instance, system: r.Target, object: "Replicas of " + label(r.Instance), ofRuntime: true,
				ask: func(s *step, ctx context.Context) ([]drift.Finding, error) { return ask(s, ctx, r) },
			})
		}
		if err != nil || len(inspections) == 0 {
			return err
		}
		return a.inspect(ctx, d, &silent, inspections, func(row store.Drift) bool { return row.OfRuntime && here[row.Instance] })
	})
}

// inspectComponent asks only where the component was made. Its absence from anywhere else would prove nothing.
func (s *step) inspectComponent(ctx context.Context, r store.Resource) ([]drift.Finding, error) {
	host, err := s.runtimeAt(ctx, r)
	if handBackIn(err) != nil {
		return nil, errors.New("the configuration has given it to another pool, which the next check will ask")
	} else if err != nil {
		return nil, err
	}
	keeper, ok := host.(runtime.Keeper)
	if !ok {
		return nil, fmt.Errorf("%s cannot be inspected", host.Target())
	}
	c, _, err := s.component(ctx)
	if err != nil {
		return nil, err
	}
	return keeper.Inspect(ctx, c.Component)
}

// inspect records the answers in place of the rows that they cover.
func (a *Activities) inspect(ctx context.Context, d store.Idle, silent *silences, inspections []inspection, covers func(store.Drift) bool) error {
	var rows []store.Drift
	for _, i := range inspections {
		s := a.stepAt(d.ID, d.Incarnation, i.Instance)
		findings, err := silent.ask(ctx, i.system, a.settings.CallTimeout, func(ctx context.Context) ([]drift.Finding, error) { return i.ask(s, ctx) })
		s.hangUp()
		if ctx.Err() != nil {
			return ctx.Err()
		}
		if err != nil {
			findings = []drift.Finding{{Object: i.object, Problem: store.Unknown, Detail: err.Error()}}
		}
		rows = append(rows, s.driftRows(findings, i.ofRuntime)...)
	}
	return a.store.RecordDrift(ctx, d, covers, rows)
}

// driftRows has a row for each object, with secrets masked.
func (s *step) driftRows(findings []drift.Finding, ofRuntime bool) (rows []store.Drift) {
	for _, f := range findings {
		key := store.DriftKey{DeploymentID: s.operation.DeploymentID, Instance: s.instance, Object: s.line(f.Object)}
		if i := slices.IndexFunc(rows, func(row store.Drift) bool { return row.DriftKey == key }); i >= 0 {
			rows[i].Detail = s.line(rows[i].Detail + "; " + f.Detail)
		} else {
			rows = append(rows, store.Drift{DriftKey: key, Problem: string(f.Problem), Detail: s.line(f.Detail), OfRuntime: ofRuntime})
		}
	}
	return rows
}
