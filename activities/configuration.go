package activities

import (
	"context"
	"encoding/json"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	publishConfiguration = "PublishConfiguration"
	configurationKind    = "configuration"
)

func configurationDomain() domain {
	return domain{
		steps: map[string]stepFunc{publishConfiguration: (*step).publish},
		resources: map[string]resourceKind{
			configurationKind: {"RemoveConfiguration", WorkflowPool, "Remove the configuration of %s", (*step).unpublish},
		},
	}
}

// publish writes all of a component's keys at once, with the secrets in them sealed.
func (s *step) publish(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	scope := secrets.ComponentScope(component.Name)
	keys := kv.Component{Claim: kv.Claim{Name: component.Name, Owner: component.Owner.ID}, UpdateID: s.operation.ID, Time: s.operation.CreatedAt}
	if keys.Policies, err = s.gatherPolicies(ctx, node); err != nil {
		return err
	}
	if keys.Extras, err = s.extraKeys(ctx, node, scope); err != nil {
		return err
	}
	keys.Config = s.site.Secrets.SealJSON(scope, component.Config, &s.secrets)
	_, err = s.create(ctx, creation{kind: configurationKind, name: node.Name, target: s.site.KV.Target(), handle: keys.Claim},
		func(ctx context.Context) error { return s.site.KV.Publish(ctx, keys) })
	return err
}

// extraKeys holds what config binding fills templates from.
func (s *step) extraKeys(ctx context.Context, node plan.Node, scope string) (map[string]json.RawMessage, error) {
	extras := map[string]json.RawMessage{}
	streams, err := s.dmaapEntries(ctx, node)
	if err == nil && len(streams) > 0 {
		extras["dmaap"], err = s.sealed(scope, streams)
	}
	if err != nil {
		return nil, err
	}
	targets, err := s.connectedNames(ctx, node)
	if err == nil && len(targets) > 0 {
		extras["rels"], err = json.Marshal(targets)
	}
	return extras, err
}

func (s *step) unpublish(ctx context.Context, r store.Resource) error {
	claim, err := handleOf[kv.Claim](s, r, s.site.KV.Target())
	if err != nil {
		return err
	}
	claim.Confirmed = r.Confirmed
	return s.site.KV.Remove(ctx, claim)
}
