package activities

import (
	"context"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/store"
)

func (s *step) publish(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	policies, err := s.gatherPolicies(ctx, node)
	if err != nil {
		return err
	}
	claim := kv.Claim{Name: component.Name, Owner: component.Owner.ID}
	_, err = s.create(ctx, creation{kind: configurationKind, name: node.Name, target: s.site.KV.Target(), handle: claim},
		func(ctx context.Context) error {
			return s.site.KV.Publish(ctx, kv.Component{
				Claim: claim, Config: component.Config, Policies: policies,
				UpdateID: s.operation.ID, Time: s.operation.CreatedAt,
			})
		})
	return err
}

func (a *Activities) unpublish(ctx context.Context, r store.Resource) error {
	claim, err := handleOf[kv.Claim](a, r, a.site.KV.Target())
	if err != nil {
		return err
	}
	claim.Confirmed = r.Confirmed
	return a.site.KV.Remove(ctx, claim)
}
