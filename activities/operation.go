package activities

import (
	"context"
	"errors"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/temporal"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// The activities that open and close an operation. All but WaitForTurn are
// short steps in the store, meant to run as local activities.
const (
	// BeginInstall takes an operation id and returns an Outline.
	BeginInstall = "BeginInstall"
	// FinishInstall takes an operation id and returns an Outcome, which is a
	// failure if the install was aborted in the meantime.
	FinishInstall = "FinishInstall"
	// BeginUndo takes an operation id and, for an install, a Setback. It stops
	// all further creates and returns the Outline of what there is to remove.
	BeginUndo = "BeginUndo"
	// FinishUndo takes an operation id and the reason why some undo failed, if
	// one did. It returns an Outcome.
	FinishUndo = "FinishUndo"
	// WaitForTurn takes an operation id and returns once it has no predecessor.
	WaitForTurn = "WaitForTurn"
)

const (
	storePollInterval = 100 * time.Millisecond
	// After longestTurnWait, a wait gives up its place in the pool, which the operation that it waits for may need.
	longestTurnWait = time.Second
)

// Operation identifies an operation to its workflow.
type Operation struct {
	ID           string `json:"operation_id"`
	DeploymentID string `json:"deployment_id"`
	Kind         string `json:"kind"`
	// Revises is set on an update, a rollback and a heal.
	Revises bool `json:"revises,omitempty"`
}

// Identify returns what a workflow is told of an operation.
func Identify(o store.Operation) Operation {
	return Operation{ID: o.ID, DeploymentID: o.DeploymentID, Kind: string(o.Kind), Revises: o.Kind.Revises()}
}

// Setback is why an install turns back.
type Setback struct {
	Cause string `json:"cause,omitempty"`
	// Stalled asks that the cause be completed with the last progress made.
	Stalled bool `json:"stalled,omitempty"`
}

// Outcome is how an operation ended.
type Outcome struct {
	// Cause is empty on success.
	Cause string `json:"cause,omitempty"`
}

func (a *Activities) beginInstall(ctx context.Context, operationID string) (Outline, error) {
	o, err := a.store.Operation(ctx, operationID)
	if err != nil || !o.MayCreate() {
		return Outline{Cause: o.Cause}, err
	}
	nodes, err := a.store.Nodes(ctx, o.Incarnation)
	if err != nil {
		return Outline{}, err
	}
	l := a.layOut(o.DeploymentID, o.Incarnation, nodes)
	if o.Kind == store.Adopt {
		return Outline{Tasks: l.adoptionTasks(nodes), Timeout: a.settings.InstallTimeout, Attempts: a.settings.Attempts}, nil
	}
	tasks := graph(nodes, func(node plan.Node, instance store.Instance) []Step {
		if !o.Scope.Covers(instance) {
			return nil
		}
		if instance.Node == "" && admission.IsOwn(o.DeploymentID) {
			return nil // it is no service
		} else if instance.Node == "" {
			return []Step{newStep(registerInInventory, WorkflowPool, instance, "Register %s in Inventory", o.DeploymentID)}
		}
		return l.draft(node, instance.Number).steps()
	})
	return Outline{Tasks: tasks, Timeout: a.settings.InstallTimeout, Attempts: a.settings.Attempts}, nil
}

func (a *Activities) finishInstall(ctx context.Context, operationID string) (Outcome, error) {
	o, err := a.store.Operation(ctx, operationID)
	switch {
	case err != nil:
	case o.Kind == store.Adopt:
		o, err = a.finishAdoption(ctx, o)
	default:
		o, err = a.store.FinishInstall(ctx, operationID)
	}
	return outcome(ctx, o), err
}

// explain returns the whole cause of a setback.
func (a *Activities) explain(ctx context.Context, operationID string, setback Setback) (string, error) {
	if !setback.Stalled {
		return setback.Cause, nil
	}
	last, err := a.store.LastEvent(ctx, operationID)
	if last.Message != "" {
		setback.Cause += " (last: " + last.Message + ")"
	}
	return setback.Cause, err
}

func (a *Activities) beginUndo(ctx context.Context, operationID string, setback Setback) (Outline, error) {
	cause, err := a.explain(ctx, operationID, setback)
	if err != nil {
		return Outline{}, err
	}
	o, err := a.store.Abort(ctx, operationID, cause)
	if err != nil || !o.MayRemove() {
		return Outline{}, err
	}
	if o.GivesWay() {
		return Outline{}, nil
	}
	if earlier, err := a.store.Predecessor(ctx, o); !errors.Is(err, store.ErrNotFound) {
		return Outline{Predecessor: new(Identify(earlier))}, err
	}
	if o.Kind == store.Abandon {
		return Outline{}, nil
	}
	if o.Kind.Builds() {
		if err := a.store.AddEvent(ctx, o.ID, store.Warning, "", "Undoing the "+string(o.Kind)+": "+o.Cause); err != nil {
			return Outline{}, err
		}
	}
	return a.undoOutline(ctx, o)
}

func (a *Activities) finishUndo(ctx context.Context, operationID, obstacle string) (Outcome, error) {
	o, err := a.store.FinishUndo(ctx, operationID, obstacle)
	return outcome(ctx, o), err
}

func outcome(ctx context.Context, o store.Operation) Outcome {
	if !o.FinishedAt.IsZero() {
		activity.GetLogger(ctx).Info(string(o.Kind)+" "+string(o.Status), "deployment", o.DeploymentID, "cause", o.Cause)
	}
	return Outcome{Cause: o.Cause}
}

func (a *Activities) waitForTurn(ctx context.Context, operationID string) error {
	defer keepAlive(ctx)()
	o, err := a.store.Operation(ctx, operationID)
	if err != nil {
		return err
	}
	if activity.GetInfo(ctx).Attempt == 1 {
		if err := a.store.AddEvent(ctx, o.ID, store.Info, "", "Wait for the earlier operation to stop"); err != nil {
			return err
		}
	}
	for began := time.Now(); ; {
		if _, err := a.store.Predecessor(ctx, o); errors.Is(err, store.ErrNotFound) {
			return nil
		} else if err != nil {
			return err
		}
		if time.Since(began) > longestTurnWait {
			return temporal.NewApplicationErrorWithOptions("the earlier operation is still running", "Passing", temporal.ApplicationErrorOptions{
				NextRetryDelay: storePollInterval, Category: temporal.ApplicationErrorCategoryBenign,
			})
		}
		if err := clock.Sleep(ctx, storePollInterval); err != nil {
			return err
		}
	}
}
