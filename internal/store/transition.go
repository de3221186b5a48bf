package store

import (
	"context"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
)

// Action is what happens to the instances that a node has both before and after a change.
type Action string

// Add and Remove are for a node that is on one side only.
const (
	Keep    Action = "keep"
	Add     Action = "add"
	Remove  Action = "remove"
	Modify  Action = "modify"
	Rebuild Action = "replace"
)

// NodeChange is what a Transition does to one node.
type NodeChange struct {
	Node   string `json:"node"`
	Action Action `json:"action"`
	// From and To count its instances.
	From int `json:"from"`
	To   int `json:"to"`
	// Early has a Remove done before anything is built. Any other waits until all of the new revision is in place.
	Early bool `json:"early,omitempty"`
	// Apply has a Modify reach the component's runtime, and not only its keys.
	Apply bool `json:"apply,omitempty"`
}

// Side is a deployment before or after a change.
type Side struct {
	Revision      int             `json:"revision"`
	ServiceTypeID string          `json:"service_type_id"`
	Nodes         []plan.Node     `json:"nodes"`
	Components    []ComponentName `json:"components"`
}

// Transition is the way from one revision to another, and back.
type Transition struct {
	From    Side         `json:"from"`
	To      Side         `json:"to"`
	Changes []NodeChange `json:"changes"`
	// Reregister is set if the deployment's row in Inventory may be other than a side says.
	Reregister bool `json:"reregister,omitempty"`
}

// Span is a node's instances from Low up to, but not including, High.
type Span struct {
	Node string `json:"node"`
	Low  int    `json:"low"`
	High int    `json:"high"`
	// Gone is set if the node leaves the plan along with them.
	Gone bool `json:"gone,omitempty"`
}

// Covers reports whether an instance is in the span.
func (s Span) Covers(instance Instance) bool {
	return instance.Node == s.Node && instance.Number >= s.Low && instance.Number < s.High
}

// goesFirst reports whether the node's present instances are removed before anything is built.
func (c NodeChange) goesFirst() bool { return c.Action == Rebuild || c.Early }

// Fresh is the instances that start from nothing, in either direction.
func (c NodeChange) Fresh() Span {
	if c.goesFirst() {
		return Span{Node: c.Node, High: max(c.From, c.To)}
	}
	return Span{Node: c.Node, Low: c.From, High: c.To, Gone: c.Action == Add}
}

// fresh is the scope that is emptied before a side is built.
func (t Transition) fresh() *Scope {
	return t.scope(NodeChange.Fresh)
}

// surplus is what stays until the new revision is in place, so that a failure before that loses nothing.
func (t Transition) surplus() *Scope {
	return t.scope(func(c NodeChange) Span {
		if c.goesFirst() {
			return Span{}
		}
		return Span{Node: c.Node, Low: c.To, High: c.From, Gone: c.Action == Remove}
	})
}

// added is the part of fresh that the old revision has no use for.
func (t Transition) added() *Scope {
	return t.scope(func(c NodeChange) Span {
		if c.goesFirst() {
			return Span{}
		}
		return c.Fresh()
	})
}

func (t Transition) scope(of func(NodeChange) Span) *Scope {
	scope := &Scope{}
	for _, c := range t.Changes {
		if span := of(c); span.Low < span.High || span.Gone {
			scope.Spans = append(scope.Spans, span)
		}
	}
	return scope
}

// Transition returns that of an operation that is still running, or ErrNotFound.
func (s *Store) Transition(ctx context.Context, operationID string) (Transition, error) {
	return transition(ctx, s.db.Reader(), operationID)
}

func transition(ctx context.Context, q database.Querier, operationID string) (t Transition, err error) {
	err = q.QueryRowContext(ctx, `SELECT definition FROM transitions WHERE operation_id = $1`, operationID).Scan(jsonText{&t})
	return t, orNotFound(err)
}

// switchTo makes a side the stored plan, once the emptied instances have no resources left, but for those that
// linger. These stay in the plan as the other side has them, since an undo reads the node that it removes.
func switchTo(ctx context.Context, q database.Querier, incarnation string, side, other Side, emptied, lingering *Scope) error {
	for _, span := range emptied.Spans {
		if slices.Contains(lingering.Spans, span) {
			continue
		}
		if err := forgetSpan(ctx, q, incarnation, span); err != nil {
			return err
		}
	}
	all := slices.Clone(side.Nodes)
	for _, node := range other.Nodes {
		at := slices.IndexFunc(lingering.Spans, func(span Span) bool { return span.Node == node.Name })
		if at < 0 {
			continue
		}
		if lingering.Spans[at].Gone {
			all = append(all, node)
		} else {
			all[slices.IndexFunc(all, func(n plan.Node) bool { return n.Name == node.Name })].Instances = node.Instances
		}
	}
	if _, err := q.ExecContext(ctx, `DELETE FROM nodes WHERE incarnation = $1`, incarnation); err != nil {
		return err
	}
	if err := insertNodes(ctx, q, incarnation, all); err != nil {
		return err
	}
	held, err := components(ctx, q, incarnation)
	if err != nil {
		return err
	}
	return claimNames(ctx, q, incarnation, slices.DeleteFunc(slices.Clone(side.Components), func(c ComponentName) bool { return slices.Contains(held, c) }))
}

// shrink takes instances whose resources are gone out of the stored plan.
func shrink(ctx context.Context, q database.Querier, incarnation string, spans []Span) error {
	for _, span := range spans {
		if err := forgetSpan(ctx, q, incarnation, span); err != nil {
			return err
		}
		n, err := node(ctx, q, incarnation, span.Node)
		if n.Instances = span.Low; err == nil && span.Gone {
			_, err = q.ExecContext(ctx, `DELETE FROM nodes WHERE incarnation = $1 AND name = $2`, incarnation, n.Name)
		} else if err == nil {
			_, err = q.ExecContext(ctx, `UPDATE nodes SET definition = $1 WHERE incarnation = $2 AND name = $3`, asJSON{n}, incarnation, n.Name)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func forgetSpan(ctx context.Context, q database.Querier, incarnation string, span Span) error {
	for _, table := range []string{"attributes", "component_names"} {
		if _, err := q.ExecContext(ctx, `DELETE FROM `+table+` WHERE incarnation = $1 AND node = $2 AND instance >= $3 AND instance < $4`,
			incarnation, span.Node, span.Low, span.High); err != nil {
			return err
		}
	}
	return nil
}
