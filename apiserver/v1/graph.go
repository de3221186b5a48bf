package v1

import (
	"context"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// graph returns a deployment's nodes as they stand, given its latest operations.
func (a *api) graph(ctx context.Context, d store.Deployment, latest []store.Operation) ([]wire.Node, error) {
	planned, err := a.store.Nodes(ctx, d.Incarnation)
	if err != nil {
		return nil, err
	}
	drifted, err := a.store.DriftedNodes(ctx, d.Incarnation)
	if err != nil {
		return nil, err
	}
	touched, err := a.touchedNodes(ctx, latest)
	return convert(planned, func(n plan.Node) wire.Node {
		shown := wire.Node{Name: n.Name, Type: n.Type, Instances: n.Instances, DependsOn: append([]string{}, n.DependsOn...), State: "ready"}
		switch progress, isTouched := touched[n.Name]; {
		case isTouched:
			shown.State, shown.Message = string(progress.State), progress.Message
		case d.State != store.Installed || n.Instances == 0:
			shown.State = "absent"
		case d.Unsettled[n.Name] != "":
			shown.State, shown.Message = string(store.Degraded), "a change to it was neither finished nor undone"
		case drifted[n.Name] != "":
			shown.State, shown.Message = string(store.Drifted), drifted[n.Name]
		}
		return shown
	}), err
}

// touchedNodes returns the nodes that the last operation is working on, or failed at.
// A cleanup does not hide the failure that it follows.
func (a *api) touchedNodes(ctx context.Context, latest []store.Operation) (map[string]store.NodeProgress, error) {
	touched := map[string]store.NodeProgress{}
	for _, o := range latest {
		isCleanup := o.Kind == store.Cleanup || o.Kind == store.Abandon
		if o.Status == store.Processing || o.Status == store.Failed && !isCleanup {
			progress, _, err := a.store.Follow(ctx, o.ID)
			if err != nil {
				return nil, err
			}
			for _, n := range progress.Nodes() {
				if _, newer := touched[n.Node]; !newer && (o.Status == store.Processing || n.State == store.NodeFailed) {
					touched[n.Node] = n
				}
			}
		}
		if !isCleanup {
			break
		}
	}
	return touched, nil
}
