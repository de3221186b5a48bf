package builtin

import (
	"context"
	"encoding/json"
	"fmt"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
)

// Put stores a policy under its next version, unless it has that content
// already. An id or config that cannot be stored gives an error that matches ErrInvalid.
func (s *Store) Put(ctx context.Context, id string, config json.RawMessage) (policy.Policy, error) {
	config, err := check(id, config)
	if err != nil {
		return policy.Policy{}, err
	}
	stored := policy.Policy{ID: id}
	err = s.write(ctx, FromAPI, func(c change) error {
		r, err := c.open(ctx, id)
		if err != nil {
			return err
		}
		if sameContent(body.Members(r.Body).Get("config"), config) {
			stored = r.Policy
			return nil
		}
		stored.Body = plainBody(id, versionAfter(r.highest), config)
		return c.serve(ctx, r, stored.Body)
	})
	if err != nil {
		return policy.Policy{}, err
	}
	return stored, nil
}

// Delete removes a policy, or returns an error that matches policy.ErrNotFound.
func (s *Store) Delete(ctx context.Context, id string) error {
	var found bool
	err := s.write(ctx, FromAPI, func(c change) error {
		r, err := c.open(ctx, id)
		if found = r.state == served || r.state == absent; err != nil || !found {
			return err
		}
		return c.withdraw(ctx, r, removed)
	})
	if err == nil && !found {
		return fmt.Errorf("%w: %q", policy.ErrNotFound, id)
	}
	return err
}

// plainBody builds the legacy engine's kind of body, which is what components expect.
func plainBody(id, version string, config json.RawMessage) json.RawMessage {
	return numbered(id, version, body.Object{
		{Name: "policyConfigStatus", Value: body.Quote("CONFIG_RETRIEVED")},
		{Name: "type", Value: body.Quote("JSON")},
		{Name: "matchingConditions", Value: json.RawMessage(`{"ONAPName":"DCAE"}`)},
		{Name: "config", Value: config},
	})
}
