package admission

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/servicetypes"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// Comparer says what must happen to each node for a deployment to get from its stored plan to a wanted one.
type Comparer interface {
	Compare(d store.Deployment, stored, wanted []plan.Node) ([]Verdict, nodes.Findings)
}

// Verdict is what a change does to one node, and what that means to its users.
type Verdict struct {
	store.NodeChange
	Reason             string
	Restarts, Destroys bool
}

// recipe is a revision with its blueprint compiled and its inputs in clear.
type recipe struct {
	compiled
	typeID    string
	inputs    map[string]any
	overrides store.Overrides
}

// standing is a deployment as a change finds it.
type standing struct {
	store.Deployment
	recipe
	last  store.Operation
	nodes []plan.Node
}

func (d *Desk) standing(ctx context.Context, id string) (s standing, err error) {
	if IsOwn(id) {
		return s, refuse(Invalid, "Deployment %s is part of Loopwright itself, and has no blueprint: change it with loopwright cloud workers", id)
	}
	// The operation is read first, so that accepting fails if anything below has moved on since.
	if s.last, err = d.Store.LastOperation(ctx, id); err == nil {
		s.Deployment, err = d.Store.Deployment(ctx, id)
	}
	switch {
	case errors.Is(err, store.ErrNotFound):
		return s, refuse(Unknown, "No deployment with ID %s", id)
	case err != nil:
		return s, err
	case s.last.Status == store.Processing:
		return s, asRefusal(store.Busy(s.last))
	case s.State != store.Installed:
		return s, refuse(Conflict, "Deployment %s is not installed: its install failed, so install it again", id)
	}
	if s.nodes, err = d.Store.Nodes(ctx, s.Incarnation); err == nil {
		s.recipe, err = d.recipe(ctx, s.Deployment, s.Revision)
	}
	return s, err
}

func (d *Desk) recipe(ctx context.Context, of store.Deployment, number int) (r recipe, err error) {
	revision, err := d.Store.Revision(ctx, of.Incarnation, number)
	if errors.Is(err, store.ErrNotFound) {
		return r, refuse(Unknown, "Deployment %s has no revision %d", of.ID, number)
	} else if err != nil {
		return r, err
	}
	r.typeID, r.overrides = revision.ServiceTypeID, revision.Overrides
	if r.inputs, err = d.openInputs(of.Incarnation, revision.Inputs); err != nil {
		return r, err
	}
	whole, err := d.Store.Blueprint(ctx, of.Incarnation, number)
	if err != nil {
		return r, err
	}
	r.compiled, err = load(r.typeID, servicetypes.Reopen("blueprint", whole))
	r.whole = whole
	return r, err
}

// proposal is a change that has been worked out, and not yet accepted.
type proposal struct {
	store.Proposal
	wire.Difference
}

// propose works out the way to a recipe. The overrides that were asked for anew are laid over the recipe's own.
func (d *Desk) propose(ctx context.Context, s standing, r recipe, kind store.Kind, asked store.Overrides) (p proposal, err error) {
	bind := func(r recipe) (store.NewDeployment, error) {
		return d.bind(Order{DeploymentID: s.ID, ServiceTypeID: r.typeID, Inputs: r.inputs}, s.Incarnation, r.compiled)
	}
	wanted, err := bind(r)
	if err != nil {
		return p, err
	}
	base, err := bind(s.recipe)
	if err != nil {
		base = wanted // the site's rule for secret inputs has changed under it, and there is nothing to compare with
	}
	keepMachines(s.nodes, base.Plan, wanted.Plan)
	wanted.Kind, wanted.Overrides = kind, r.overrides
	if kind == store.Update {
		outrank(&wanted, base.Plan)
	}
	if err := errors.Join(layOver(&wanted, asked), applyOverrides(&wanted)); err != nil {
		return p, err
	}
	if err := d.review(ctx, &wanted, r.name); err != nil {
		return p, err
	}
	verdicts, findings := d.Comparer.Compare(s.Deployment, s.nodes, wanted.Plan.Nodes)
	if len(findings.Problems) > 0 {
		return p, refuse(Invalid, "The change cannot be made: %s", strings.Join(abridge(findings.Problems), "; "))
	}
	p.Proposal = store.Proposal{Wanted: wanted, After: s.last.ID}
	for _, v := range verdicts {
		if node, _ := wanted.Plan.Node(v.Node); kind == store.Heal && nodes.IsComponent(node) && (v.Action == store.Keep || v.Action == store.Modify) {
			v.Action, v.Apply = store.Modify, true // it may have drifted
		}
		if v.Action != store.Keep || v.From != v.To {
			p.Changes = append(p.Changes, v.NodeChange)
		}
	}
	p.Difference = d.describe(s, r, wanted, verdicts)
	p.Changed = len(p.Changes)+len(p.Inputs)+len(s.Unsettled) > 0 || r.typeID != s.typeID || r.whole != s.whole || !maps.Equal(wanted.Overrides, s.overrides)
	return p, asRefusal(d.Store.CheckNames(ctx, s.Incarnation, wanted.Components))
}

func checkRevision(id string, current int, consent wire.Consent) error {
	if consent.From != 0 && consent.From != current {
		return refuse(Conflict, "Deployment %s is at revision %d by now, not %d: look at the difference again", id, current, consent.From)
	}
	return nil
}

// accept records a proposal that the caller has consented to, and starts it.
func (d *Desk) accept(ctx context.Context, p proposal, consent wire.Consent, request store.Request) (store.Operation, error) {
	if err := checkRevision(p.Wanted.ID, p.FromRevision, consent); err != nil {
		return store.Operation{}, err
	}
	if p.Destroys && !consent.Destroy {
		var names []string
		for _, node := range slices.DeleteFunc(p.Nodes, func(n wire.NodeChange) bool { return !n.Destroys }) {
			names = append(names, fmt.Sprintf("%s (%s)", node.Node, node.Action))
		}
		return store.Operation{}, refuse(Conflict, "The change may lose what these nodes hold: %s; if that is meant, set allow_destroy", strings.Join(abridge(names), ", "))
	}
	p.Wanted.Request, p.Wanted.MaxPending = request, d.Settings.Workers.MaxPendingOperations
	o, err := d.Store.AcceptProposal(ctx, p.Proposal)
	if err != nil {
		return o, asRefusal(err)
	}
	d.begin(ctx, o)
	return o, nil
}
