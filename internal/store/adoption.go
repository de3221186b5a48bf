package store

import (
	"context"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/database"
)

// markPrefix is part of kinds in the undo log, so it must never change.
const markPrefix = "mark on "

// MarkKind is the kind of resource that stands for nothing but Loopwright's mark on an object
// of another kind. Undoing it deletes nothing. While a deployment is being adopted or disowned
// its undo log has these in the objects' place, so whichever operation comes to undo it can do no harm.
func MarkKind(kind string) string { return markPrefix + kind }

// FinishAdoption is FinishInstall for an adoption. In the same transaction, the marks in
// the undo log come to stand for the objects themselves, and alongside is called.
func (s *Store) FinishAdoption(ctx context.Context, id string, alongside func(database.Querier) error) (Operation, error) {
	return s.change(ctx, id, func(q database.Querier, o Operation) error {
		if !o.MayCreate() {
			return nil
		}
		all, err := resources(ctx, q, o.Incarnation, nil)
		if err != nil {
			return err
		}
		for _, r := range all {
			if err := setKind(ctx, q, o.Incarnation, r.Position, strings.TrimPrefix(r.Kind, markPrefix)); err != nil {
				return err
			}
		}
		if err := alongside(q); err != nil {
			return err
		}
		if err := setState(ctx, q, o.Incarnation, Installed); err != nil {
			return err
		}
		return finish(ctx, q, o, "")
	})
}

// Parting asks that a deployment be forgotten, and all that it has be left as it is.
type Parting struct {
	Deployment Deployment
	// After is the id of the deployment's last operation when its undo log was looked at.
	After string
	// Marked are the kinds of resource from which a mark must be taken. The others are listed as left in place, so that no audit takes them for leaks.
	Marked   []string
	Warnings []string
	Request  Request
}

// AcceptDisown records a Disown, from which there is no way back. It fails as AcceptChange does.
func (s *Store) AcceptDisown(ctx context.Context, p Parting) (o Operation, err error) {
	d := p.Deployment
	err = s.db.Update(ctx, func(q database.Querier) error {
		if err := checkIdle(ctx, q, d.ID, p.After); err != nil {
			return err
		}
		all, err := resources(ctx, q, d.Incarnation, nil)
		if err != nil {
			return err
		}
		o, err = enqueue(ctx, q, Operation{DeploymentID: d.ID, Incarnation: d.Incarnation, Kind: Disown, Warnings: p.Warnings, Request: p.Request})
		if err != nil {
			return err
		}
		for _, r := range all {
			if slices.Contains(p.Marked, r.Kind) {
				err = setKind(ctx, q, d.Incarnation, r.Position, MarkKind(r.Kind))
			} else {
				err = letGo(ctx, q, o, r)
			}
			if err != nil {
				return err
			}
		}
		return setState(ctx, q, d.Incarnation, Uninstalling)
	})
	return o, err
}

func setKind(ctx context.Context, q database.Querier, incarnation string, position int, kind string) error {
	_, err := q.ExecContext(ctx, `UPDATE resources SET kind = $1 WHERE incarnation = $2 AND position = $3`, kind, incarnation, position)
	return err
}
