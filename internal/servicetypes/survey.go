package servicetypes

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

const maxNames = 10

// Resource is one need of an allotted resource, and the types that could meet it.
type Resource struct {
	Node string `json:"node"`
	Need string `json:"need"`
	// Wanted describes the provider, or is Unnamed.
	Wanted         string          `json:"wanted"`
	ProvidingTypes []ProvidingType `json:"providing_types"`
}

// Unnamed is what is Wanted by a need that says nothing of its provider.
const Unnamed = "no provider is named"

// ProvidingType is a node type, or a model, in one of the places where it was found.
type ProvidingType struct {
	Type    string `json:"type"`
	FoundIn Place  `json:"found_in"`
	// Names are those of the first ten service types or providers that have it.
	Names []string `json:"names,omitempty"`
}

// Place is where a providing type may be found.
type Place string

// InBlueprint includes the imports. InProviders are those that are installed or registered.
const (
	InBlueprint Place = "blueprint"
	InCatalogue Place = "catalogue"
	InProviders Place = "providers"
)

// Providers lists those that are installed or registered.
type Providers func(context.Context) ([]homing.Provider, error)

// Subject is a plan to be held against the catalogue.
type Subject struct {
	// Name is its own in the catalogue, or else that of its file.
	Name string
	Plan *plan.Plan
	// Providers is nil if none are known.
	Providers Providers
}

// market is everything that provides.
type market struct {
	services []service
	running  []homing.Provider
}

func (c *Catalog) market(ctx context.Context, providers Providers) (m market, err error) {
	if m.services, err = c.services(ctx); err == nil && providers != nil {
		m.running, err = providers(ctx)
	}
	return m, err
}

// Survey lists the subject's allotted resources. The Catalog may be nil. Its cycle is as that of Cycle.
func (c *Catalog) Survey(ctx context.Context, subject Subject) (resources []Resource, cycle string, err error) {
	if !slices.ContainsFunc(subject.Plan.Nodes, func(n plan.Node) bool { return len(n.Needs) > 0 }) {
		return nil, "", nil
	}
	m, err := c.market(ctx, subject.Providers)
	if err != nil {
		return nil, "", err
	}
	for _, node := range subject.Plan.Nodes {
		for _, need := range node.Needs {
			r := Resource{Node: node.Name, Need: need.Name, Wanted: homing.Describe(need), ProvidingTypes: []ProvidingType{}}
			switch {
			case need.Unnamed():
				r.Wanted = Unnamed
				if wishes, _ := nodes.DecodeWishes(node); wishes.Provider != "" {
					r.Wanted = "provider with the id " + wishes.Provider
					m.supplyByID(&r, wishes.Provider)
				}
			case need.Node != "":
				provider, _ := subject.Plan.Node(need.Node)
				r.add(provider.Type, InBlueprint, "")
			default:
				m.supply(&r, demandOf(node, need))
			}
			resources = append(resources, r)
		}
	}
	return resources, m.cycle(service{name: subject.Name, trade: tradeOf(subject.Plan)}), nil
}

func (m market) supply(r *Resource, demand homing.Demand) {
	for _, declared := range demand.Need.ProvidingTypes {
		r.add(declared, InBlueprint, "")
	}
	for _, s := range m.services {
		for _, kind := range kindsServing(demand, s.providers) {
			r.add(kind, InCatalogue, s.String())
		}
	}
	for _, provider := range m.running {
		if homing.CanServe(demand, provider) {
			r.add(kindOf(provider), InProviders, provider.ID)
		}
	}
}

func (m market) supplyByID(r *Resource, id string) {
	if i := slices.IndexFunc(m.running, func(p homing.Provider) bool { return p.ID == id }); i >= 0 {
		r.add(kindOf(m.running[i]), InProviders, id)
	}
}

func (r *Resource) add(kind string, place Place, name string) {
	i := slices.IndexFunc(r.ProvidingTypes, func(t ProvidingType) bool { return t.Type == kind && t.FoundIn == place })
	if i < 0 {
		i, r.ProvidingTypes = len(r.ProvidingTypes), append(r.ProvidingTypes, ProvidingType{Type: kind, FoundIn: place})
	}
	if t := &r.ProvidingTypes[i]; name != "" && len(t.Names) < maxNames && !slices.Contains(t.Names, name) {
		t.Names = append(t.Names, name)
	}
}

func kindsServing(demand homing.Demand, providers []homing.Provider) (kinds []string) {
	for _, provider := range providers {
		if homing.CanServe(demand, provider) {
			kinds = append(kinds, kindOf(provider))
		}
	}
	return kinds
}

// kindOf makes do with what a registered provider has in place of a type.
func kindOf(p homing.Provider) string {
	return cmp.Or(p.Type, p.Model.Name, p.Model.InvariantUUID, p.Model.UUID, "(no type)")
}

func (s service) String() string {
	if s.version == anyVersion {
		return s.name
	}
	return fmt.Sprintf("%s version %d", s.name, s.version)
}
