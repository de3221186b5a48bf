package store

import (
	"context"
	"errors"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
)

// Progress follows one operation. It is as of the last call of Refresh, and for one goroutine.
type Progress struct {
	Operation Operation
	Waiting   Waiting

	store *Store
	// seen is the position of the last event that was read.
	seen int
	// nodes holds those that were foreseen, each after all that it depends on, and then any other with an event.
	nodes  []*nodeWork
	byName map[string]*nodeWork
}

// Follow returns the progress of an operation with all its events so far, or ErrNotFound.
func (s *Store) Follow(ctx context.Context, operationID string) (*Progress, []Event, error) {
	p := &Progress{store: s, byName: map[string]*nodeWork{}}
	err := s.db.View(ctx, func(q database.Querier) (err error) {
		if p.Operation, err = operation(ctx, q, operationID); err != nil {
			return err
		}
		return p.foresee(ctx, q)
	})
	if err != nil {
		return nil, nil, err
	}
	events, err := p.catchUp(ctx)
	return p, events, err
}

// Refresh returns the events that are new. Once the Operation is over, no more will come.
func (p *Progress) Refresh(ctx context.Context) ([]Event, error) {
	o, err := p.store.Operation(ctx, p.Operation.ID)
	if err != nil {
		return nil, err
	}
	p.Operation = o
	return p.catchUp(ctx)
}

func (p *Progress) catchUp(ctx context.Context) ([]Event, error) {
	events, err := eventsAfter(ctx, p.store.db.Reader(), p.Operation.ID, p.seen)
	for _, e := range events {
		if p.seen = e.Position; e.Node != "" {
			p.node(e.Node).add(e)
		}
	}
	if p.Operation.Status != Processing {
		p.Waiting = nil
	} else if len(events) > 0 { // it never changes without one
		p.Waiting, err = p.store.Waiting(ctx, p.Operation.ID)
	}
	return events, err
}

func (p *Progress) node(name string) *nodeWork {
	if p.byName[name] == nil {
		p.byName[name] = &nodeWork{name: name, outward: map[int]EventType{}, failures: map[int]string{}}
		p.nodes = append(p.nodes, p.byName[name])
	}
	return p.byName[name]
}

// foresee finds the nodes that the operation sets out to work on, for as long as the record still tells.
func (p *Progress) foresee(ctx context.Context, q database.Querier) error {
	switch o := p.Operation; {
	case o.Kind.Builds():
		return p.foreseeBuild(ctx, q)
	case o.Status != Processing || o.Kind == Abandon:
		return nil
	case o.Kind.Revises():
		return p.foreseeChange(ctx, q)
	}
	left, err := resources(ctx, q, p.Operation.Incarnation, p.Operation.Scope)
	for _, r := range left {
		if r.Node != "" {
			p.node(r.Node).foreseen = true
		}
	}
	return err
}

func (p *Progress) foreseeBuild(ctx context.Context, q database.Querier) error {
	o := p.Operation
	d, err := deployment(ctx, q, o.DeploymentID)
	if errors.Is(err, ErrNotFound) || err == nil && o.Status != Processing && d.Revision != max(o.Revision, 1) {
		return nil // the stored plan is no longer the one that it built
	} else if err != nil {
		return err
	}
	all, err := nodes(ctx, q, o.Incarnation)
	for _, node := range all {
		n := p.node(node.Name)
		n.dependsOn, n.toBuild = node.DependsOn, true
		for number := 0; number < node.Instances && !n.foreseen; number++ {
			n.foreseen = o.Scope.Covers(Instance{Node: node.Name, Number: number})
		}
	}
	return err
}

func (p *Progress) foreseeChange(ctx context.Context, q database.Querier) error {
	t, err := transition(ctx, q, p.Operation.ID)
	for _, node := range t.To.Nodes {
		p.node(node.Name).dependsOn = node.DependsOn
	}
	for _, c := range t.Changes {
		n := p.node(c.Node)
		n.foreseen = c.Action != Keep || c.From != c.To
		n.toBuild = c.To > 0 && (c.Action != Keep || c.To > c.From)
		n.toRestore = c.From > 0 && (c.Action == Rebuild || c.Action == Modify || c.Early)
	}
	return err
}

// Nodes says how far the operation has come with each node that it has worked on, or still will.
func (p *Progress) Nodes() []NodeProgress {
	whole := p.course()
	progress := []NodeProgress{}
	for _, n := range p.nodes {
		if state, message := n.judge(whole); state != "" {
			progress = append(progress, NodeProgress{Node: n.name, State: state, Message: message})
		}
	}
	return progress
}

func (p *Progress) course() course {
	c := course{Operation: p.Operation, passed: map[string]bool{}}
	for _, n := range slices.Backward(p.nodes) {
		c.refused = c.refused || len(n.failures) > 0
		c.obstructed = c.obstructed || n.undo && n.state() != NodeUndone
		if n.built || c.passed[n.name] {
			for _, target := range n.dependsOn {
				c.passed[target] = true
			}
		}
	}
	return c
}

// CurrentNodes returns the nodes of a deployment's current revision, also while a change has put others in the plan.
func (s *Store) CurrentNodes(ctx context.Context, d Deployment) (all []plan.Node, err error) {
	err = s.db.View(ctx, func(q database.Querier) error {
		last, err := lastOperation(ctx, q, d.ID)
		if err != nil {
			return err
		}
		t, err := transition(ctx, q, last.ID)
		if errors.Is(err, ErrNotFound) {
			all, err = nodes(ctx, q, d.Incarnation)
		} else if all = t.From.Nodes; t.To.Revision == d.Revision {
			all = t.To.Nodes
		}
		return err
	})
	return all, err
}
