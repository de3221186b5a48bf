package activities

import (
	"cmp"
	"context"
	"slices"
	"strconv"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	reserveShare = "ReserveShare"
	shareKind    = "share"
)

func allotmentDomain() domain {
	return domain{
		steps:     map[string]stepFunc{reserveShare: (*step).reserve},
		resources: map[string]resourceKind{shareKind: {"GiveBackShare", ServicePool, "Give back the share of %s", (*step).giveBack}},
	}
}

func draftNeeds(d *draft) {
	if len(d.node.Needs) == 0 {
		return
	}
	wishes := read(d, nodes.DecodeWishes)
	for i, need := range d.node.Needs {
		if need.Unnamed() && wishes.Provider == "" {
			d.cannotCreate("it is an allotted resource, but no provider is named")
		}
		d.addFor(i, reserving, reserveShare, ServicePool, "Find a provider for %s and reserve a share", shareName(d.node, need))
	}
	if len(d.node.Calls) == 0 && d.component == nil {
		d.Warningf("it only reserves a share, since it has no operation that calls its provider's controller")
	}
}

// shareName names a share after its node, and after its need too if the node has several.
func shareName(node plan.Node, need plan.Need) string {
	if len(node.Needs) == 1 {
		return node.Name
	}
	return node.Name + " (" + need.Name + ")"
}

func demandOf(deploymentID string, node plan.Node, need plan.Need, wishes homing.Wishes) homing.Demand {
	return homing.Demand{Deployment: deploymentID, Node: node.Name, Types: slices.Concat([]string{node.Type}, node.Ancestors), Need: need, Wishes: wishes}
}

func (s *step) reserve(ctx context.Context) error {
	node, err := s.store.Node(ctx, s.operation.Incarnation, s.instance.Node)
	if err != nil {
		return err
	}
	demand, err := s.demand(ctx, node)
	if err != nil {
		return err
	}
	providers, err := s.store.Providers(ctx)
	if err != nil {
		return err
	}
	rank, err := ask(ctx, s, func(ctx context.Context) (homing.Ranking, error) {
		return s.site.Homing.Consult(ctx, demand, homing.Candidates(demand, providers))
	})
	if err != nil {
		return err
	}
	entry, err := s.store.BeginCreate(ctx, s.operation, store.Resource{
		Instance: s.instance, Kind: shareKind, Name: shareName(node, demand.Need), Handle: []byte("null"),
	})
	if err != nil {
		return finalIfRefused(err)
	}
	decision, err := s.store.Allot(ctx, s.operation, s.instance, demand.Need.Name, func(now []homing.Provider) homing.Decision {
		return homing.Decide(demand, now, s.site.Homing.Name(), rank)
	})
	switch {
	case err != nil:
		return finalIfRefused(err)
	case decision.Provider == "":
		// Allot gives every other attempt the same refusal, so there will never be a share to give back.
		return cmp.Or(s.store.Strike(ctx, s.operation.Incarnation, entry.Resource), fault.Permanentf("%s", decision))
	}
	s.report(ctx, store.Info, entry.Name+": "+decision.String())
	return nil
}

// demand evaluates no more of the node than it must, since the rest may read the provider.
func (s *step) demand(ctx context.Context, node plan.Node) (homing.Demand, error) {
	need := node.Needs[s.subject.Relationship]
	node.Properties = map[string]any{"allotment": node.Properties["allotment"]}
	operands := map[string]any{}
	for i, filter := range need.Filters {
		operands[strconv.Itoa(i)] = filter.Value
	}
	if err := s.evaluate(ctx, node.Name, node.Properties, operands); err != nil {
		return homing.Demand{}, err
	}
	for i := range need.Filters {
		need.Filters[i].Value = operands[strconv.Itoa(i)]
	}
	wishes, findings := nodes.DecodeWishes(node)
	demand := demandOf(s.operation.DeploymentID, node, need, wishes)
	if s.holdsSecret(node.Properties, operands) {
		findings.Problemf("its allotment and node_filter cannot hold a secret, since they are shown in clear")
	}
	return demand, fault.Permanent(findings.Err())
}

func (s *step) giveBack(ctx context.Context, r store.Resource) error {
	node, err := s.store.Node(ctx, s.operation.Incarnation, r.Node)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(node.Needs, func(need plan.Need) bool { return shareName(node, need) == r.Name })
	if i < 0 {
		return fault.Permanentf("the plan of %s has no such need", r.Node)
	}
	return s.store.GiveBack(ctx, s.operation.Incarnation, r.Instance, node.Needs[i].Name)
}

// Home foresees where the needs of a plan would be met, each seeing what those before it took.
// It reserves nothing, and passes over needs that the plan meets itself.
func (p *Planner) Home(ctx context.Context, deploymentID string, planned *plan.Plan, providers []homing.Provider) (decisions []homing.Decision, _ error) {
	providers = slices.Clone(providers)
	for _, node := range planned.Nodes {
		wishes, _ := nodes.DecodeWishes(node)
		for _, need := range node.Needs {
			if need.Node != "" || need.Unnamed() && wishes.Provider == "" {
				continue
			}
			demand := demandOf(deploymentID, node, need, wishes)
			rank, err := p.site.Homing.Consult(ctx, demand, homing.Candidates(demand, providers))
			if err != nil {
				return decisions, err
			}
			decision := homing.Decide(demand, providers, p.site.Homing.Name(), rank)
			decisions = append(decisions, decision)
			if i := slices.IndexFunc(providers, func(p homing.Provider) bool { return p.ID == decision.Provider }); i >= 0 {
				offers := slices.Clone(providers[i].Offers)
				taken := &offers[slices.IndexFunc(offers, func(o homing.Offer) bool { return o.Name == decision.Offer })]
				taken.Used, taken.Consumers, providers[i].Offers = taken.Used+demand.Amount, taken.Consumers+1, offers
			}
		}
	}
	return decisions, nil
}
