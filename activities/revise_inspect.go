package activities

import (
	"context"
	"encoding/json"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// inspectConfiguration compares the keys and the catalog entry of the step's component with the records. It writes nothing.
func (s *step) inspectConfiguration(ctx context.Context) ([]drift.Finding, error) {
	component, node, err := s.component(ctx)
	if err != nil {
		return nil, err
	}
	keys, err := s.inspectPublished(ctx, component, node)
	if err != nil {
		return nil, err
	}
	entry, err := s.inspectCatalogEntry(ctx, component)
	return append(keys, entry...), err
}

func (s *step) inspectPublished(ctx context.Context, component nodes.Component, node plan.Node) ([]drift.Finding, error) {
	if published, err := s.made(ctx, configurationKind, s.site.KV.Target()); !published || err != nil {
		return nil, err
	}
	settings, err := s.wantedSettings(ctx, component, node)
	if err != nil {
		return nil, err
	}
	findings, err := s.inspectKeys(ctx, settings, nil)
	if err != nil {
		return nil, err
	}
	before, err := s.ledger.Account(ctx, component.Name)
	if err != nil || before.Held == nil || before.Queued {
		return findings, err
	}
	policies, err := s.inspectPolicies(ctx, settings, before.Held)
	if err != nil || len(policies) == 0 {
		return findings, err
	}
	// A delivery may have begun since the books were read.
	if after, err := s.ledger.Account(ctx, component.Name); err != nil || after.Stamp != before.Stamp {
		return findings, err
	}
	return append(findings, policies...), nil
}

func (s *step) inspectKeys(ctx context.Context, settings kv.Settings, policies map[string]json.RawMessage) ([]drift.Finding, error) {
	return ask(ctx, s, func(ctx context.Context) ([]drift.Finding, error) { return s.site.KV.Inspect(ctx, settings, policies) })
}

// inspectPolicies returns the findings about the policies folder alone.
func (s *step) inspectPolicies(ctx context.Context, settings kv.Settings, held delivery.Holding) ([]drift.Finding, error) {
	bodies, err := (&bodyCache{ledger: s.ledger}).of(ctx, held)
	if err != nil {
		return nil, err
	}
	findings, err := s.inspectKeys(ctx, settings, bodies)
	return slices.DeleteFunc(findings, func(f drift.Finding) bool { return !strings.Contains(f.Object, ":policies/") }), err
}

func (s *step) inspectCatalogEntry(ctx context.Context, component nodes.Component) ([]drift.Finding, error) {
	if listed, err := s.made(ctx, catalogEntryKind, s.site.KV.Target()); !listed || err != nil {
		return nil, err
	}
	wanted := kv.Service{Owner: component.Owner.ID, Name: component.Name, Tags: component.Tags}
	if _, err := s.get(ctx, s.instance, store.AddressesAttribute, &wanted.Addresses); err != nil || len(wanted.Addresses) == 0 {
		return nil, err
	}
	found, err := ask(ctx, s, func(ctx context.Context) (kv.Service, error) { return s.site.KV.Entry(ctx, wanted.Owner) })
	if err != nil || found.Equal(wanted) {
		return nil, err
	}
	finding := drift.Finding{Object: "Catalog entry " + wanted.Name, Problem: drift.Edited, Detail: "its name, tags or addresses are not those that were registered"}
	if len(found.Addresses) == 0 {
		finding.Problem, finding.Detail = drift.Missing, "it is not in the service catalog"
	}
	return []drift.Finding{finding}, nil
}

// inspectRegistration compares the deployment's row in Inventory, if it has one, with the records. It writes nothing.
func (s *step) inspectRegistration(ctx context.Context) ([]drift.Finding, error) {
	resources, err := s.store.Resources(ctx, s.operation.Incarnation)
	at := slices.IndexFunc(resources, func(r store.Resource) bool { return r.Kind == registrationKind && r.Confirmed })
	if err != nil || at < 0 {
		return nil, err
	}
	if err := s.checkTarget(resources[at], s.site.Inventory.Target()); err != nil {
		return nil, err
	}
	d, err := s.store.Deployment(ctx, s.operation.DeploymentID)
	if err != nil {
		return nil, err
	}
	return s.inspectRow(ctx, d.ServiceTypeID)
}

func (s *step) inspectRow(ctx context.Context, typeID string) ([]drift.Finding, error) {
	return ask(ctx, s, func(ctx context.Context) ([]drift.Finding, error) {
		return s.site.Inventory.Inspect(ctx, s.registrationAs(typeID))
	})
}
