package admission

import (
	"context"
	"errors"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// Cancel has a running operation turn back.
func (d *Desk) Cancel(ctx context.Context, operationID string) (store.Operation, error) {
	if _, err := d.operation(ctx, operationID); err != nil {
		return store.Operation{}, err
	}
	o, err := d.Store.Cancel(ctx, operationID, requestOf(ctx, "").By)
	if err != nil || o.Status != store.Processing {
		return o, asRefusal(err)
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), startPatience)
	defer cancel()
	if err := d.Interrupt(ctx, o); err != nil {
		d.Log.WarnContext(ctx, "the workflow is cancelled as soon as Temporal answers", "operation", o.ID, "error", err)
	}
	return o, nil
}

// Retry starts afresh what an operation could not finish: its cleanup, or the way back of a change.
func (d *Desk) Retry(ctx context.Context, operationID string, consent wire.Consent) (store.Operation, error) {
	o, err := d.operation(ctx, operationID)
	if err != nil {
		return o, err
	}
	if _, earlier, err := d.recognise(ctx, o.DeploymentID, store.Heal, consent); err != nil || earlier.CreatedAt.After(o.CreatedAt) {
		return earlier, err
	}
	if heal, err := d.callsForHeal(ctx, o); err != nil {
		return store.Operation{}, err
	} else if heal {
		return d.Heal(ctx, o.DeploymentID, consent)
	}
	return d.supersede(ctx, o, store.Cleanup)
}

// callsForHeal reports whether a change's deployment is degraded, with no cleanup that must end first.
func (d *Desk) callsForHeal(ctx context.Context, o store.Operation) (bool, error) {
	deployment, err := d.Store.Deployment(ctx, o.DeploymentID)
	if errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil || !o.Kind.Revises() || deployment.Incarnation != o.Incarnation || len(deployment.Unsettled) == 0 {
		return false, err
	}
	last, err := d.Store.LastOperation(ctx, o.DeploymentID)
	return last.Kind != store.Cleanup || last.Status != store.Processing, err
}

// Abandon gives up an operation's cleanup. What that has not removed stays where it is, and is listed.
func (d *Desk) Abandon(ctx context.Context, operationID string) (store.Operation, error) {
	o, err := d.operation(ctx, operationID)
	if err != nil {
		return o, err
	}
	return d.supersede(ctx, o, store.Abandon)
}

func (d *Desk) supersede(ctx context.Context, o store.Operation, kind store.Kind) (store.Operation, error) {
	next, err := d.Store.Supersede(ctx, o.ID, kind, requestOf(ctx, string(kind)+" after "+o.ID))
	if err != nil {
		return next, asRefusal(err)
	}
	d.begin(ctx, next)
	return next, nil
}

// operation finds one that the caller may act on.
func (d *Desk) operation(ctx context.Context, id string) (store.Operation, error) {
	o, err := d.Store.Operation(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return o, refuse(Unknown, "No operation with ID %s", id)
	} else if err != nil {
		return o, err
	}
	return o, CheckCaller(ctx, o.DeploymentID)
}
