package activities

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	fetchPolicy   = "FetchPolicy"
	fetchPolicies = "FetchPolicies"

	// policiesAttribute holds what a policy node fetched: bodies by policy id.
	policiesAttribute = "policies"
)

func policyDomain() domain {
	return domain{
		nodeTypes: map[string]func(*draft){nodes.PolicyType: draftPolicy, nodes.PolicyFilterType: draftPolicyFilter},
		steps:     map[string]stepFunc{fetchPolicy: (*step).fetchPolicy, fetchPolicies: (*step).fetchPolicies},
	}
}

func draftPolicy(d *draft) {
	d.add(creating, fetchPolicy, PolicyPool, "Fetch policy %s", read(d, nodes.DecodePolicy).ID)
}

func draftPolicyFilter(d *draft) {
	read(d, nodes.DecodePolicyFilter)
	d.add(creating, fetchPolicies, PolicyPool, "Fetch the policies that %s selects", d.node.Name)
}

func (s *step) fetchPolicy(ctx context.Context) error {
	wanted, _, err := decodeNode(ctx, s, nodes.DecodePolicy)
	if err != nil || wanted.ID == "" {
		return err
	}
	return s.fetch(ctx, "policy "+wanted.ID, wanted.Required, func(ctx context.Context) ([]policy.Policy, error) {
		found, err := s.site.Policies.Latest(ctx, wanted.ID)
		if errors.Is(err, policy.ErrNotFound) {
			return nil, nil
		}
		return []policy.Policy{found}, err
	})
}

func (s *step) fetchPolicies(ctx context.Context) error {
	wanted, _, err := decodeNode(ctx, s, nodes.DecodePolicyFilter)
	if err != nil {
		return err
	}
	return s.fetch(ctx, "policy that the filter matches", wanted.Required, func(ctx context.Context) ([]policy.Policy, error) {
		return s.site.Policies.Matching(ctx, wanted.Filter)
	})
}

func (s *step) fetch(ctx context.Context, what string, required bool, find func(context.Context) ([]policy.Policy, error)) error {
	if s.operation.Kind.Revises() { // the node may have asked for another policy before
		if err := s.set(ctx, policiesAttribute, map[string]any{}); err != nil {
			return err
		}
	}
	found, err := ask(ctx, s, find)
	switch {
	case err != nil && (required || fault.IsPermanent(err) || !lastAttempt(ctx)):
		return err
	case err != nil:
		return s.warn(ctx, "going on with no %s, since it is optional and could not be fetched: %v", what, err)
	case len(found) == 0 && required:
		return fault.Permanentf("there is no %s, and the blueprint requires one: create it, then install again", what)
	case len(found) == 0:
		return s.warn(ctx, "there is no %s; going on, since it is optional", what)
	}
	bodies := make(map[string]json.RawMessage, len(found))
	for _, p := range found {
		bodies[p.ID] = p.Body
	}
	return s.set(ctx, policiesAttribute, bodies)
}

// gatherPolicies collects what the direct targets of a node ask for, and what they
// fetched. A policy that was asked for by id wins over the same one found by a filter.
func (s *step) gatherPolicies(ctx context.Context, node plan.Node) (gathered delivery.Subscription, err error) {
	gathered.Published = map[string]json.RawMessage{}
	named := map[string]json.RawMessage{}
	for _, name := range node.DependsOn {
		target, err := s.store.Node(ctx, s.operation.Incarnation, name)
		if err != nil {
			return gathered, err
		}
		if !nodes.IsPolicy(target) || target.Instances == 0 {
			continue
		}
		var fetched map[string]json.RawMessage
		if _, err := s.get(ctx, store.Instance{Node: name}, policiesAttribute, &fetched); err != nil {
			return gathered, err
		}
		if err := s.resolve(ctx, &target); err != nil {
			return gathered, err
		}
		// Its own step has refused whatever is wrong with the target.
		if target.Is(nodes.PolicyFilterType) {
			wanted, _ := nodes.DecodePolicyFilter(target)
			gathered.Filters = append(gathered.Filters, delivery.Selection{Filter: wanted.Filter, Selected: slices.Collect(maps.Keys(fetched))})
			maps.Copy(gathered.Published, fetched)
		} else if wanted, _ := nodes.DecodePolicy(target); wanted.ID != "" {
			gathered.Named = append(gathered.Named, wanted.ID)
			maps.Copy(named, fetched)
		}
	}
	maps.Copy(gathered.Published, named)
	return gathered, nil
}
