package activities

import (
	"context"
	"encoding/json"
	"errors"
	"maps"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	offerShares  = "OfferShares"
	providerKind = "provider"
)

func providerDomain() domain {
	return domain{
		steps:     map[string]stepFunc{offerShares: (*step).offer},
		resources: map[string]resourceKind{providerKind: {"WithdrawOffer", ServicePool, "Stop offering shares of %s", (*step).withdraw}},
	}
}

func draftOffers(d *draft) {
	if d.node.Provides != nil {
		read(d, nodes.DecodeProvider)
		d.add(offering, offerShares, ServicePool, "Offer shares of %s", providerID(d.deploymentID, d.node))
	}
}

// providerID cannot clash between deployments, whose ids have no colon.
func providerID(deploymentID string, node plan.Node) string {
	if node.Provides.Service {
		return deploymentID
	}
	return deploymentID + ":" + node.Name
}

func (s *step) offer(ctx context.Context) error {
	node, err := s.store.Node(ctx, s.operation.Incarnation, s.instance.Node)
	if err != nil {
		return err
	}
	settings := []map[string]any{node.Properties, node.Attributes}
	for _, offer := range node.Provides.Offers {
		settings = append(settings, offer.Properties)
	}
	if err := s.evaluate(ctx, node.Name, settings...); err != nil {
		return err
	}
	if node.Attributes, err = s.withRuntimeAttributes(ctx, node); err != nil {
		return err
	}
	provider, findings := nodes.DecodeProvider(node)
	for _, offer := range provider.Offers {
		if s.holdsSecret(offer.Properties, provider.Location.Name) {
			findings.Problemf("its location and the properties of %s cannot hold a secret, since they are shown in clear", offer.Name)
		}
	}
	if err := findings.Err(); err != nil {
		return fault.Permanent(err)
	}
	provider.ID = providerID(s.operation.DeploymentID, node)
	if url, _ := provider.Attributes[homing.ControllerAttribute].(string); url != "" && !s.holdsSecret(url) {
		if refusal := s.site.Controllers.Check(url, controller.Unknown); refusal != nil {
			if err := s.warn(ctx, "consumers cannot call the controller of %s: %v", provider.ID, refusal); err != nil {
				return err
			}
		}
	}
	// Each is sealed on its own, since a secret that reaches beyond one string seals all of a value.
	sealed := map[string]json.RawMessage{}
	for name, value := range provider.Attributes {
		if sealed[name], err = s.sealed(s.operation.Incarnation, value); err != nil {
			return err
		}
	}
	if err := s.note(ctx, creation{kind: providerKind, name: provider.ID}); err != nil {
		return err
	}
	return finalIfRefused(s.store.OfferProvider(ctx, s.operation, provider, sealed))
}

// withRuntimeAttributes lays what the node's steps have set over its planned attributes.
func (s *step) withRuntimeAttributes(ctx context.Context, node plan.Node) (map[string]any, error) {
	names := map[string]string{store.AddressesAttribute: ""}
	for _, call := range node.Calls {
		maps.Copy(names, call.Outputs)
	}
	attributes := map[string]any{}
	maps.Copy(attributes, node.Attributes)
	for name := range names {
		var value any
		if found, err := s.get(ctx, s.instance, name, &value); err != nil {
			return nil, err
		} else if found {
			attributes[name] = value
		}
	}
	return attributes, nil
}

func (s *step) withdraw(ctx context.Context, r store.Resource) error {
	return s.store.WithdrawProvider(ctx, s.operation.Incarnation, r.Name)
}

// provider returns the attributes of the provider that meets a need, or nil if none does.
// They are read afresh, so that a provider whose controller has moved can say so.
func (p properties) provider(ctx context.Context, instance store.Instance, need string) (any, error) {
	share, err := p.store.Share(ctx, p.incarnation, instance, need)
	if errors.Is(err, store.ErrNotFound) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var own map[string]any
	err = decodeExactly(p.open(share.Incarnation, share.Attributes), &own)
	attributes := map[string]any{"id": share.Provider, "type": share.Type, "capability": share.Offer.Properties}
	maps.Copy(attributes, own)
	return attributes, err
}
