package activities

import (
	"context"
	"encoding/json"
	"errors"

	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	publishConfiguration = "PublishConfiguration"
	// publishFirstConfiguration is for a component that will be published once more after its start.
	publishFirstConfiguration = "PublishFirstConfiguration"
	configurationKind         = "configuration"
)

func configurationDomain() domain {
	return domain{
		steps: map[string]stepFunc{publishConfiguration: (*step).publishAndSubscribe, publishFirstConfiguration: (*step).publishFirst},
		resources: map[string]resourceKind{
			configurationKind: {"RemoveConfiguration", WorkflowPool, "Remove the configuration of %s", (*step).unpublish},
		},
	}
}

func (s *step) publishFirst(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err == nil {
		_, err = s.publish(ctx, component, node)
	}
	return err
}

// publishAndSubscribe is an install's last write to a component's keys. From then on, policy updates own its policies.
func (s *step) publishAndSubscribe(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	if done, err := s.ledger.Subscribed(ctx, claimOf(component)); done || err != nil {
		return err
	}
	subscription, err := s.publish(ctx, component, node)
	if err != nil || len(subscription.Named)+len(subscription.Filters) == 0 {
		return err
	}
	subscription.Script, subscription.Unsure = component.PolicyScript, activity.GetInfo(ctx).Attempt > 1
	return s.ledger.Subscribe(ctx, s.operation.Incarnation, subscription)
}

func claimOf(c nodes.Component) kv.Claim { return kv.Claim{Name: c.Name, Owner: c.Owner.ID} }

// admitToBinding gives a component its token, and learns the secrets that it will be served, since it may print them.
func (s *step) admitToBinding(ctx context.Context, c *nodes.Component, node plan.Node) error {
	if s.site.BindingTokens {
		token := s.site.Secrets.BindingToken(claimOf(*c))
		s.secrets.Add(token)
		c.SetToken(token)
	}
	_, err := s.dmaapEntries(ctx, node)
	return err
}

// Publisher returns the owner that is known to have published a configuration under a name, or "".
func (a *Activities) Publisher(ctx context.Context, name string) (owner string, err error) {
	incarnation, instance, err := a.store.ComponentWith(ctx, name, configurationKind)
	if errors.Is(err, store.ErrNotFound) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return a.ownerOf("", incarnation, instance).ID, nil
}

// publish writes all of a component's keys at once.
func (s *step) publish(ctx context.Context, component nodes.Component, node plan.Node) (delivery.Subscription, error) {
	policies, err := s.gatherPolicies(ctx, node)
	if err != nil {
		return policies, err
	}
	policies.Claim, policies.PublishedAt = claimOf(component), s.operation.CreatedAt
	settings, err := s.settingsOf(ctx, component, node)
	if err != nil {
		return policies, err
	}
	keys := kv.Component{
		Claim: settings.Claim, Config: settings.Config, Extras: settings.Extras,
		Policies: policies.Published, UpdateID: s.operation.ID, Time: policies.PublishedAt,
	}
	return policies, s.writeKeys(ctx, keys.Claim, func(ctx context.Context) error { return s.site.KV.Publish(ctx, keys) })
}

func (s *step) writeKeys(ctx context.Context, claim kv.Claim, write func(context.Context) error) error {
	_, err := s.create(ctx, creation{kind: configurationKind, name: s.instance.Node, target: s.site.KV.Target(), handle: claim}, write)
	return err
}

// settingsOf returns a component's keys other than its policies, with the secrets in them sealed.
func (s *step) settingsOf(ctx context.Context, component nodes.Component, node plan.Node) (kv.Settings, error) {
	scope := secrets.ComponentScope(component.Name)
	extras, err := s.extraKeys(ctx, node, scope)
	return kv.Settings{Claim: claimOf(component), Config: s.site.Secrets.SealJSON(scope, component.Config, &s.secrets), Extras: extras}, err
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
