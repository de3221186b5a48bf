package activities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

// subscriptionAttribute holds what a component will follow once its adoption has succeeded.
const subscriptionAttribute = "subscription at adoption"

// adoptRegistration makes a row if Inventory has none, and a failure then removes that as an install's would.
func (s *step) adoptRegistration(ctx context.Context) error {
	d, err := s.store.Deployment(ctx, s.operation.DeploymentID)
	if err != nil {
		return err
	}
	registration := s.registrationAs(d.ServiceTypeID)
	// Once it is marked, the row no longer shows that it was there before.
	existed, err := once(ctx, s, "found in Inventory", func() (bool, error) {
		findings, err := s.inspectRow(ctx, d.ServiceTypeID)
		return !slices.ContainsFunc(findings, func(f drift.Finding) bool { return f.Problem == drift.Missing }), err
	})
	if err != nil {
		return err
	} else if !existed {
		return s.registerAs(ctx, d.ServiceTypeID)
	}
	_, err = s.create(ctx, creation{kind: store.MarkKind(registrationKind), name: d.ID, target: s.site.Inventory.Target(), handle: registration},
		func(ctx context.Context) error { return s.site.Inventory.Adopt(ctx, registration) })
	return err
}

func (s *step) disownRegistration(ctx context.Context, r store.Resource) error {
	registration, err := handleOf[inventory.Registration](s, r, s.site.Inventory.Target())
	if err != nil {
		return err
	}
	return s.site.Inventory.Disown(ctx, registration)
}

// adoptConfiguration takes the policies that the component has as the starting point, not those of the engine.
// Delivery then judges the engine's against them, as it does any change.
func (s *step) adoptConfiguration(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	claim := claimOf(component)
	if _, err := s.create(ctx, creation{kind: store.MarkKind(configurationKind), name: node.Name, target: s.site.KV.Target(), handle: claim},
		func(ctx context.Context) error { return s.site.KV.Adopt(ctx, claim) }); err != nil {
		return err
	}
	subscription, err := s.gatherPolicies(ctx, node)
	if err != nil || len(subscription.Named)+len(subscription.Filters) == 0 {
		return err
	}
	keys, err := s.keysOf(ctx, claim.Name)
	if err != nil {
		return err
	}
	subscription.Claim, subscription.Script = claim, component.PolicyScript
	subscription.Published, subscription.PublishedAt = heldPolicies(keys), s.operation.CreatedAt
	return s.store.SetAttribute(ctx, s.operation.Incarnation, s.instance, subscriptionAttribute, subscription)
}

func (a *Activities) keysOf(ctx context.Context, name string) (kv.Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, a.settings.CallTimeout)
	defer cancel()
	return a.site.KV.Read(ctx, name)
}

// heldPolicies returns bodies by policy id. One that is not JSON counts as absent, and so is written anew.
func heldPolicies(keys kv.Snapshot) map[string]json.RawMessage {
	bodies := map[string]json.RawMessage{}
	for _, item := range keys.Policies {
		if id, err := url.PathUnescape(strings.TrimPrefix(item.Key, "policies/items/")); err == nil && json.Valid(item.Value) {
			bodies[id] = item.Value
		}
	}
	return bodies
}

func (s *step) disownConfiguration(ctx context.Context, r store.Resource) error {
	claim, err := handleOf[kv.Claim](s, r, s.site.KV.Target())
	if err != nil {
		return err
	}
	if writing, err := s.ledger.Writing(ctx, claim.Name); err != nil {
		return err
	} else if writing {
		return errors.New("its policies are still being written")
	}
	claim.Confirmed = r.Confirmed
	if err := s.unseal(ctx, claim); err != nil {
		return err
	}
	return s.site.KV.Disown(ctx, claim)
}

// unseal puts the secrets in a component's keys in clear, since no other config binding could open them.
func (s *step) unseal(ctx context.Context, claim kv.Claim) error {
	keys, err := s.keysOf(ctx, claim.Name)
	if err != nil || keys.Config == nil || keys.Mark != 0 && keys.Mark != kv.MarkOf(claim.Owner) {
		return err
	}
	sealed := false
	open := func(value []byte) []byte {
		plain := s.site.Secrets.UnsealJSON(secrets.ComponentScope(claim.Name), value, &s.secrets)
		sealed = sealed || !bytes.Equal(plain, value)
		return plain
	}
	settings := kv.Settings{Claim: claim, Config: open(keys.Config), Extras: map[string]json.RawMessage{}}
	for _, extra := range keys.Extras {
		settings.Extras[extra.Key] = open(extra.Value)
	}
	if !sealed {
		return nil
	}
	if err := s.warn(ctx, "the secrets in its configuration are now in clear, so that another config binding can serve them"); err != nil {
		return err
	}
	return s.site.KV.Reconfigure(ctx, settings)
}

func (s *step) adoptComponent(ctx context.Context) error {
	component, host, err := s.placedComponent(ctx)
	if err != nil {
		return err
	}
	adopter, err := adopterOf(host)
	if err != nil {
		return err
	}
	resource, err := s.create(ctx, creation{kind: store.MarkKind(componentKind), name: s.instance.Node, target: host.Target(), handle: component.Owner},
		func(ctx context.Context) error { return adopter.Adopt(ctx, component.Component) })
	if err != nil {
		return err
	}
	addresses, err := s.awaitReady(ctx, host, component, resource.RecordedAt)
	if err != nil {
		return err
	}
	s.report(ctx, store.Info, fmt.Sprintf("%s is ready as %s", s.instance.Node, component.Name))
	return s.store.SetAttribute(ctx, s.operation.Incarnation, s.instance, store.AddressesAttribute, addresses)
}

func (s *step) disownComponent(ctx context.Context, r store.Resource) error {
	host, err := s.runtimeAt(ctx, r)
	if err != nil {
		return err
	}
	owner, err := handleOf[runtime.Owner](s, r, host.Target())
	if err != nil {
		return err
	}
	adopter, err := adopterOf(host)
	if err != nil {
		return err
	}
	return adopter.Disown(ctx, owner)
}

func adopterOf(host runtime.Runtime) (runtime.Adopter, error) {
	adopter, ok := host.(runtime.Adopter)
	if !ok {
		return nil, fault.Permanentf("%s can neither take a component over nor give one back", host.Target())
	}
	return adopter, nil
}
