package homing_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
)

func tunnel() homing.Demand {
	return homing.Demand{
		Deployment: "home", Node: "tunnel", Types: []string{"acme.Tunnel", "acme.Link"},
		Need: plan.Need{Name: "mux", Capability: plan.ProviderCapability}, Wishes: homing.Wishes{Amount: 2},
	}
}

func mux(id string) homing.Provider {
	return homing.Provider{
		ID: id, Deployment: id, Node: "mux", State: homing.Running, Type: "acme.BigMux", Ancestors: []string{"acme.Mux"},
		Model: plan.Model{UUID: "v1", InvariantUUID: "all", Name: "Mux"},
		Offers: []homing.Offer{{Capacity: new(10), Used: 8, Consumers: 3, Offer: plan.Offer{
			Name: "tunnels", Type: "acme.Tunnels", Ancestors: []string{plan.ProviderCapability}, ValidSourceTypes: []string{"acme.Link"},
		}}},
	}
}

func acceptAll(candidates []homing.Candidate) (all []homing.Judgement) {
	for _, c := range candidates {
		all = append(all, homing.Judgement{Provider: c.Provider.ID, Offer: c.Offer.Name, Accepted: true})
	}
	return all
}

func TestWhoFits(t *testing.T) {
	type (
		d = homing.Demand
		p = homing.Provider
	)
	const taken = "2 of tunnels is taken from m: a test chose it"
	for i, test := range []struct {
		change   func(*d, *p)
		says     string
		canServe bool
	}{
		{func(*d, *p) {}, taken, true},
		{func(d *d, _ *p) { d.Need.ProviderType = "acme.Mux" }, taken, true},
		{func(d *d, _ *p) { d.Need.ProviderType = "acme.Gateway" }, "there is no provider of type acme.Gateway", false},
		{func(d *d, _ *p) { d.Need.Capability = "acme.Ports" }, "there is no provider with the capability acme.Ports", false},
		{func(d *d, _ *p) { d.Need.ProviderType, d.Need.Capability = "acme.Mux", "acme.Ports" }, "its capability tunnels is no acme.Ports", false},
		{func(d *d, _ *p) { d.Types = []string{"acme.Port"} }, "serves only acme.Link", false},
		{func(d *d, _ *p) { d.Need = plan.Need{Model: plan.Model{UUID: "V1"}} }, taken, true},
		{func(d *d, _ *p) { d.Need = plan.Need{Model: plan.Model{Name: "acme.Mux"}} }, taken, true},
		{func(d *d, _ *p) { d.Need = plan.Need{Model: plan.Model{UUID: "v2", InvariantUUID: "all"}} }, "another version of the model, v1", false},
		{func(d *d, _ *p) { d.Need = plan.Need{Model: plan.Model{UUID: "v2", Name: "Mux"}} }, "there is no provider of the model Mux, UUID v2", false},
		{func(d *d, _ *p) { d.Need, d.Provider = plan.Need{}, "m" }, taken, false},
		{func(d *d, _ *p) { d.Provider = "other" }, "the consumer asks for other", true},
		{func(_ *d, p *p) { p.State = "uninstalling" }, "it is uninstalling", true},
		{func(_ *d, p *p) { p.Deployment = "home" }, "the consumer's own deployment", true},
		{func(d *d, p *p) { d.Need.Node, p.Deployment, p.State = "mux", "home", "installing" }, taken, true},
		{func(d *d, _ *p) { d.Need.Node = "mux" }, "there is no provider that is the node mux", false},
		{func(d *d, _ *p) { d.Amount = 3 }, "it has 2 of 10 free, and the need is 3", true},
		{func(d *d, _ *p) { d.Amount = math.MaxInt }, "it has 2 of 10 free", true},
		{func(_ *d, p *p) { p.Offers[0].Capacity, p.Offers[0].Used = nil, 1000 }, taken, true},
		{func(_ *d, p *p) { p.Offers[0].MaxConsumers = 3 }, "the 3 consumers that its occurrences allow", true},
	} {
		demand, provider := tunnel(), mux("m")
		test.change(&demand, &provider)
		assert.Contains(t, homing.Decide(demand, []homing.Provider{provider}, "a test", acceptAll).String(), test.says, "case %d", i)
		assert.Equal(t, test.canServe, homing.CanServe(demand, provider), "case %d", i)
	}
}

func TestARankingCannotPickWhatDoesNotFit(t *testing.T) {
	full := mux("full")
	full.Offers[0].Used = 10
	decision := homing.Decide(tunnel(), []homing.Provider{full, mux("a"), mux("b"), mux("c"), mux("d")}, "a test", func([]homing.Candidate) (all []homing.Judgement) {
		all = []homing.Judgement{{Provider: "a", Offer: "tunnels", Reason: "no"}}
		for _, id := range []string{"unknown", "full", "a", "c", "b"} {
			all = append(all, homing.Judgement{Provider: id, Offer: "tunnels", Accepted: true, Reason: "yes"})
		}
		return all
	})
	var got []string
	for _, v := range decision.Verdicts {
		got = append(got, fmt.Sprintf("%s %s: %s", v.Provider, v.Outcome, v.Reason))
	}
	assert.Equal(t, "c", decision.Provider)
	assert.Equal(t, []string{
		"c taken: yes", "b passed_over: yes", "a rejected: no", "d rejected: a test did not choose it", "full rejected: it has 0 of 10 free, and the need is 2",
	}, got)
}

func TestALongDecisionIsCut(t *testing.T) {
	var providers []homing.Provider
	for i := range 250 {
		providers = append(providers, mux(fmt.Sprint(i)))
	}
	decision := homing.Decide(tunnel(), providers, "a test", func([]homing.Candidate) []homing.Judgement { return nil })
	assert.Len(t, decision.Verdicts, 200)
	assert.Equal(t, 50, decision.Omitted)
	assert.Contains(t, decision.String(), "4: a test did not choose it; and 245 more")
}
