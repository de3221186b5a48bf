// Package builtin is the policy store that lives in Loopwright's own database.
package builtin

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/database"
)

// Store is a policy.Engine that can be written to.
type Store struct {
	db       *database.DB
	announce func(context.Context, ...policy.Notice) error
}

// New returns the store in db. After each write that bears on what is served,
// even one that found nothing to change, announce is given the bare ids. It may be nil.
func New(db *database.DB, announce func(context.Context, ...policy.Notice) error) *Store {
	return &Store{db, announce}
}

// Latest implements policy.Engine. A policy that was withdrawn on purpose gives policy.ErrRemoved.
func (s *Store) Latest(ctx context.Context, id string) (policy.Policy, error) {
	r, err := load(ctx, s.db.Reader(), id)
	switch {
	case err != nil:
		return policy.Policy{}, err
	case r.state == served:
		return r.Policy, nil
	case r.state == removed:
		return policy.Policy{}, fmt.Errorf("%w: %q", policy.ErrRemoved, id)
	default:
		return policy.Policy{}, fmt.Errorf("%w: %q", policy.ErrNotFound, id)
	}
}

// Matching implements policy.Engine. It loads only the bodies that match.
func (s *Store) Matching(ctx context.Context, filter policy.Filter) ([]policy.Policy, error) {
	all := filter
	all.Unique = false // priorities may be in the configs
	var matches []policy.Policy
	err := s.db.View(ctx, func(q database.Querier) error {
		heads, err := database.All(ctx, q, scanPolicy, `SELECT id, head FROM policies WHERE state = $1`, served)
		if err != nil {
			return fmt.Errorf("read policies: %w", err)
		}
		if matches, err = all.Select(heads); err != nil {
			return err
		}
		for i, match := range matches {
			r, err := load(ctx, q, match.ID)
			if err != nil {
				return err
			}
			matches[i] = r.Policy
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	if filter.Unique {
		return filter.Select(matches)
	}
	return matches, nil
}

// IDs lists the policies that are served, in order.
func (s *Store) IDs(ctx context.Context) ([]string, error) {
	ids, err := database.All(ctx, s.db.Reader(), database.Column[string], `SELECT id FROM policies WHERE state = $1`, served)
	if err != nil {
		return nil, fmt.Errorf("list policies: %w", err)
	}
	slices.Sort(ids)
	return ids, nil
}

func scanPolicy(row database.Row) (p policy.Policy, err error) {
	err = row.Scan(&p.ID, (*[]byte)(&p.Body))
	return p, err
}

// The states of a policy. One that the store has never heard of has none.
const (
	served  = "served"
	removed = "removed" // on purpose
	absent  = "absent"  // from a policy handler's catch-up, which may be a fault of its engine
)

// record is a policy with its newest revision. It has a Body only while it is served.
type record struct {
	policy.Policy
	state    string
	revision int64
	highest  string
	origin   Origin
	version  string
	digest   string
}

func load(ctx context.Context, q database.Querier, id string) (record, error) {
	r := record{Policy: policy.Policy{ID: id}}
	err := q.QueryRowContext(ctx, `
		SELECT p.state, p.revision, p.highest, r.origin, r.version, r.digest, r.body
		FROM policies p JOIN policy_revisions r ON r.id = p.id AND r.number = p.revision
		WHERE p.id = $1`, id).Scan(&r.state, &r.revision, &r.highest, &r.origin, &r.version, &r.digest, (*[]byte)(&r.Body))
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return record{}, fmt.Errorf("read policy %q: %w", id, err)
	}
	return r, nil
}
