package admission

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// Resize asks that a Compute node have a number of machines.
type Resize struct {
	DeploymentID string
	Node         string
	Machines     int
	Reason       string
}

// ErrNoChange means that the node has that many machines already.
var ErrNoChange = errors.New("the node has that many machines already")

// Resize accepts a request to scale out or in, or returns the operation of which it is a retry.
func (d *Desk) Resize(ctx context.Context, r Resize) (store.Operation, error) {
	if err := CheckCaller(ctx, r.DeploymentID); err != nil {
		return store.Operation{}, err
	}
	last, err := d.Store.LastOperation(ctx, r.DeploymentID)
	if err == nil && r.request(ctx).Repeats(last.Request) {
		return last, nil
	} else if err != nil && !errors.Is(err, store.ErrNotFound) {
		return store.Operation{}, err
	}
	change, err := r.Plan(ctx, d.Store, d.Reviewer, last)
	if err == nil && change.Kind == store.ScaleOut {
		err = d.checkLoad(ctx)
	}
	if err != nil {
		return store.Operation{}, err
	}
	o, err := d.Store.AcceptChange(ctx, change)
	if err != nil {
		return o, asRefusal(err)
	}
	d.begin(ctx, o)
	return o, nil
}

func (r Resize) request(ctx context.Context) store.Request {
	return requestOf(ctx, fmt.Sprintf("%d of %s", r.Machines, r.Node))
}

// Plan works out the change, as of the deployment's last operation. The machines
// with the highest numbers are the ones to come and go.
func (r Resize) Plan(ctx context.Context, records *store.Store, reviewer Reviewer, last store.Operation) (store.Change, error) {
	deployment, err := records.Deployment(ctx, r.DeploymentID)
	if errors.Is(err, store.ErrNotFound) {
		return store.Change{}, refuse(Unknown, "No deployment with ID %s", r.DeploymentID)
	} else if err != nil {
		return store.Change{}, err
	}
	if last.Status == store.Processing {
		return store.Change{}, asRefusal(store.Busy(last))
	}
	all, err := records.Nodes(ctx, deployment.Incarnation)
	if err != nil {
		return store.Change{}, err
	}
	planned := &plan.Plan{Nodes: all}
	current, err := r.check(planned)
	if err != nil {
		return store.Change{}, err
	}

	low, high := min(current, r.Machines), max(current, r.Machines)
	var machines []int
	for number := low; number < high; number++ {
		machines = append(machines, number)
	}
	change := store.Change{
		Deployment: deployment, Kind: store.ScaleIn, Scope: store.NewScope(all, r.Node, machines, low), After: last.ID, Request: r.request(ctx),
		Reason: fmt.Sprintf("Scale %s from %d to %d: %s", r.Node, current, r.Machines, r.Reason),
	}
	if r.Machines < current {
		return change, nil
	}
	for i, node := range all {
		if node.Machine == r.Node {
			all[i].Instances = r.Machines * node.PerMachine
		}
	}
	names, findings := reviewer.Review(deployment.ID, deployment.Incarnation, planned)
	if len(findings.Problems) > 0 {
		return store.Change{}, refuse(Invalid, "Node %s cannot have %d machines: %s", r.Node, r.Machines, strings.Join(abridge(findings.Problems), "; "))
	}
	change.Kind = store.ScaleOut
	change.Components = slices.DeleteFunc(names, func(c store.ComponentName) bool { return !change.Scope.Covers(c.Instance) })
	return change, nil
}

func (r Resize) check(planned *plan.Plan) (current int, err error) {
	node, found := planned.Node(r.Node)
	if !found {
		return 0, refuse(Unknown, "Deployment %s has no node %s", r.DeploymentID, r.Node)
	}
	if node.Machine != node.Name {
		return 0, refuse(Invalid, "Node %s cannot be scaled: only a Compute node that names a cloud can, along with all that it contains", r.Node)
	}
	machine, _ := nodes.DecodeMachine(node) // it passed at install
	if limits := machine.Scaling; r.Machines < limits.Min || r.Machines > limits.Max {
		return 0, refuse(Invalid, "Node %s may have from %d to %d machines, by its scaling.min and scaling.max", r.Node, limits.Min, limits.Max)
	}
	if r.Machines == node.Instances {
		return 0, ErrNoChange
	}
	return node.Instances, nil
}
