// Package builtin is the policy store that lives in Loopwright's own database.
package builtin

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strconv"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/database"
)

// Store is a policy.Engine that can be written to.
type Store struct{ db *database.DB }

// New returns the store in db.
func New(db *database.DB) *Store { return &Store{db} }

// Latest implements policy.Engine.
func (s *Store) Latest(ctx context.Context, id string) (policy.Policy, error) {
	p, err := scanPolicy(s.db.Reader().QueryRowContext(ctx, selectPolicies+` AND id = $1`, id))
	if errors.Is(err, sql.ErrNoRows) {
		return policy.Policy{}, fmt.Errorf("%w: %q", policy.ErrNotFound, id)
	}
	if err != nil {
		return policy.Policy{}, fmt.Errorf("read policy %q: %w", id, err)
	}
	return p, nil
}

// Matching implements policy.Engine.
func (s *Store) Matching(ctx context.Context, filter policy.Filter) ([]policy.Policy, error) {
	policies, err := database.All(ctx, s.db.Reader(), scanPolicy, selectPolicies)
	if err != nil {
		return nil, fmt.Errorf("read policies: %w", err)
	}
	return filter.Select(policies)
}

// Put stores a policy under its next version, unless it has that content
// already. An id or config that cannot be stored gives an error that matches ErrInvalid.
func (s *Store) Put(ctx context.Context, id string, config json.RawMessage) (policy.Policy, error) {
	config, err := check(id, config)
	if err != nil {
		return policy.Policy{}, err
	}
	var version int64
	err = s.db.Update(ctx, func(q database.Querier) error {
		var stored []byte
		err := q.QueryRowContext(ctx, `SELECT version, config FROM policies WHERE id = $1`, id).Scan(&version, &stored)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		if sameContent(stored, config) {
			config = stored
			return nil
		}
		return q.QueryRowContext(ctx, `
			INSERT INTO policies (id, version, config) VALUES ($1, 1, $2)
			ON CONFLICT (id) DO UPDATE SET version = policies.version + 1, config = excluded.config
			RETURNING version`, id, string(config)).Scan(&version)
	})
	if err != nil {
		return policy.Policy{}, fmt.Errorf("store policy %q: %w", id, err)
	}
	return asPolicy(id, version, config), nil
}

// Delete removes a policy, or returns an error that matches policy.ErrNotFound.
func (s *Store) Delete(ctx context.Context, id string) error {
	deleted, err := s.db.Exec(ctx, `UPDATE policies SET config = NULL WHERE id = $1 AND config IS NOT NULL`, id)
	if err != nil {
		return fmt.Errorf("delete policy %q: %w", id, err)
	}
	if deleted == 0 {
		return fmt.Errorf("%w: %q", policy.ErrNotFound, id)
	}
	return nil
}

const selectPolicies = `SELECT id, version, config FROM policies WHERE config IS NOT NULL`

func scanPolicy(row database.Row) (policy.Policy, error) {
	var (
		id      string
		version int64
		config  []byte
	)
	if err := row.Scan(&id, &version, &config); err != nil {
		return policy.Policy{}, err
	}
	return asPolicy(id, version, config), nil
}

// asPolicy builds the legacy engine's kind of body, which is what components expect.
func asPolicy(id string, version int64, config json.RawMessage) policy.Policy {
	number := strconv.FormatInt(version, 10)
	return policy.Policy{ID: id, Body: body.Object{
		{Name: "policyName", Value: body.Quote(id + "." + number + ".xml")},
		{Name: "policyVersion", Value: body.Quote(number)},
		{Name: "policyConfigStatus", Value: body.Quote("CONFIG_RETRIEVED")},
		{Name: "type", Value: body.Quote("JSON")},
		{Name: "matchingConditions", Value: json.RawMessage(`{"ONAPName":"DCAE"}`)},
		{Name: "config", Value: config},
	}.JSON()}
}
