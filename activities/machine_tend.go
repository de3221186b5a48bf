package activities

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/requestid"
	"github.com/loopwright/loopwright/internal/store"
)

// TendMachines accepts the operations that dead machines and scaling rules call for, which the sweeper then starts. It returns a Tally.
const TendMachines = "TendMachines"

// recentOperations is how far back a node's last change is looked for.
const recentOperations = 100

func (a *Activities) tendMachines(ctx context.Context) (Tally, error) {
	defer keepAlive(ctx)()
	groups, err := a.fleet.Groups(ctx)
	return tallyEach(ctx, groups, 1, func(ctx context.Context, group fleet.Group) error {
		ctx = requestid.With(ctx, uuid.NewString())
		change, err := a.changeFor(ctx, group)
		if err == nil && change.Kind != "" {
			if _, err = a.store.AcceptChange(ctx, change); err == nil {
				activity.GetLogger(ctx).Info(string(change.Kind)+" accepted", "deployment", group.ID, "by", change.Request.By, "reason", change.Reason)
			}
		}
		if _, overtaken := errors.AsType[*store.ConflictError](err); err != nil && !overtaken {
			activity.GetLogger(ctx).Warn("a node could not be scaled or healed", "deployment", group.ID, "node", group.Node, "error", err)
			return fmt.Errorf("node %s of %s: %w", group.Node, group.ID, err)
		}
		return nil
	}), err
}

// changeFor returns a Change with no Kind if all is as it should be, or if it is not the time to act.
func (a *Activities) changeFor(ctx context.Context, group fleet.Group) (none store.Change, err error) {
	operations, err := a.store.Operations(ctx, group.ID, recentOperations)
	if err != nil || operations[0].Status == store.Processing {
		return none, err
	}
	lastChange := operations[len(operations)-1].FinishedAt
	for _, o := range operations {
		if o.Scope == nil || o.Scope.Node == group.Node {
			lastChange = o.FinishedAt
			break
		}
	}
	all, err := a.store.Nodes(ctx, group.Incarnation)
	if err != nil {
		return none, err
	}
	node, found := (&plan.Plan{Nodes: all}).Node(group.Node)
	if !found {
		return none, nil // it has just been uninstalled
	}
	dead, vacant, causes, err := a.survey(ctx, group, node.Instances)
	heal := store.Change{Deployment: group.Deployment, After: operations[0].ID, Request: store.Request{ID: requestid.From(ctx), By: store.BySystem}}
	switch {
	case err != nil:
		return none, err
	case len(dead) > 0:
		heal.Kind, heal.Scope, heal.Reason = store.Retire, store.NewScope(all, group.Node, dead, node.Instances), strings.Join(causes, "; ")
		heal.Scope.Refill = true
		return heal, nil
	case len(vacant) > 0 && time.Since(lastChange) >= a.machines.DeadAfter:
		heal.Kind, heal.Scope, heal.Reason = store.Replace, store.NewScope(all, group.Node, vacant, node.Instances), "An earlier replacement failed"
		return heal, nil
	}
	return a.applyRules(ctx, group, node, operations[0], lastChange)
}

// survey finds the instances whose machine is dead, and those that have none.
func (a *Activities) survey(ctx context.Context, group fleet.Group, instances int) (dead, vacant []int, causes []string, err error) {
	for number := range instances {
		switch m, err := a.fleet.At(ctx, group.Incarnation, store.Instance{Node: group.Node, Number: number}); {
		case errors.Is(err, store.ErrNotFound):
			vacant = append(vacant, number)
		case err != nil:
			return nil, nil, nil, err
		case m.State == fleet.Dead:
			dead, causes = append(dead, number), append(causes, label(m.Instance)+" is dead: "+m.Cause)
		}
	}
	return dead, vacant, causes, nil
}

func (a *Activities) applyRules(ctx context.Context, group fleet.Group, node plan.Node, last store.Operation, lastChange time.Time) (none store.Change, err error) {
	machine, _ := nodes.DecodeMachine(node) // it passed at install
	var longest time.Duration
	for _, rule := range machine.Scaling.Rules {
		longest = max(longest, rule.Window)
	}
	if longest == 0 {
		return none, nil
	}
	// Samples from before a window show that it is covered from its start.
	samples, err := a.fleet.Samples(ctx, group.Incarnation, group.Node, time.Now().Add(-2*max(longest, a.machines.WatchInterval)))
	if err != nil {
		return none, err
	}
	wanted, reason := machine.Scaling.Decide(time.Now(), node.Instances, lastChange, samples)
	if wanted == node.Instances {
		return none, nil
	}
	return admission.Resize{DeploymentID: group.ID, Node: group.Node, Machines: wanted, Reason: reason}.Plan(ctx, a.store, a.Planner, last)
}
