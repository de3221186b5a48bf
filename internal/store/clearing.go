package store

import (
	"context"
	"slices"

	"github.com/loopwright/loopwright/internal/database"
)

// clearedAttribute holds the id of the last change that began to remove an instance.
const clearedAttribute = "cleared by"

// BeginRemove returns an entry of the undo log that a step may remove now. The error is ErrNotFound
// once it is struck, and ErrFenced if the operation has moved on since the step read it.
func (s *Store) BeginRemove(ctx context.Context, asRead Operation, position int) (r Resource, err error) {
	clearing, transact := asRead.Stage == Clearing, s.db.View
	if clearing {
		transact = s.db.Update
	}
	err = transact(ctx, func(q database.Querier) error {
		o, err := operation(ctx, q, asRead.ID)
		if err != nil {
			return err
		}
		if !o.MayRemove() || o.Stage != asRead.Stage || clearing && o.Cause != "" {
			return ErrFenced
		}
		if r, err = entry(ctx, q, o.Incarnation, position); err != nil || !clearing {
			return err
		}
		_, err = q.ExecContext(ctx, setAttribute, o.Incarnation, r.Node, r.Number, clearedAttribute, asJSON{o.ID})
		return err
	})
	return r, err
}

// spareIntact takes out of a change that turns back from Clearing the nodes that it
// has not begun to remove, so that the way back does not destroy them to make them anew.
func (p *passage) spareIntact(ctx context.Context) error {
	lost, err := database.All(ctx, p.q, database.Column[string], `SELECT DISTINCT node FROM attributes WHERE incarnation = $1 AND name = $2 AND value = $3`,
		p.o.Incarnation, clearedAttribute, asJSON{p.o.ID})
	if err != nil {
		return err
	}
	doomed := map[string]bool{}
	for _, c := range p.Changes {
		doomed[c.Node] = c.goesFirst()
	}
	isLost := func(node string) bool { return slices.Contains(lost, node) }
	// What stands on a lost node is lost too, even if it had nothing to remove.
	for known := 0; known < len(lost); {
		known = len(lost)
		for _, node := range p.From.Nodes {
			if doomed[node.Name] && !isLost(node.Name) && slices.ContainsFunc(node.Needed(), isLost) {
				lost = append(lost, node.Name)
			}
		}
	}
	p.Changes = slices.DeleteFunc(p.Changes, func(c NodeChange) bool { return doomed[c.Node] && !isLost(c.Node) })
	_, err = p.q.ExecContext(ctx, `UPDATE transitions SET definition = $1 WHERE operation_id = $2`, asJSON{p.Transition}, p.o.ID)
	return err
}
