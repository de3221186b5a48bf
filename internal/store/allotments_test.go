package store_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// market is a store with providers and consumers.
type market struct {
	*store.Store
	t *testing.T
}

func newMarket(t *testing.T) market {
	s, _ := storetest.Open(t)
	return market{s, t}
}

func mux(id string, capacity int) homing.Provider {
	return homing.Provider{ID: id, Type: "Mux", Offers: []homing.Offer{{Offer: plan.Offer{Name: "tunnels"}, Capacity: &capacity}}}
}

func (m market) accept(id string) store.Operation {
	return must(m.AcceptInstall(m.t.Context(), deployment(id, "install")))
}

// provide installs a deployment that is a provider.
func (m market) provide(p homing.Provider) store.Operation {
	o := m.accept(p.ID)
	require.NoError(m.t, m.OfferProvider(m.t.Context(), o, p, map[string]json.RawMessage{"token": []byte(`"loopwright-sealed:1:abc"`)}))
	return must(m.FinishInstall(m.t.Context(), o.ID))
}

// allot takes the first provider that has room.
func (m market) allot(o store.Operation, need string, amount int) (homing.Decision, error) {
	demand := homing.Demand{Deployment: o.DeploymentID, Node: "app", Need: plan.Need{Name: need, ProviderType: "Mux"}, Wishes: homing.Wishes{Amount: amount}}
	return m.Allot(m.t.Context(), o, store.Instance{Node: "app"}, need, func(all []homing.Provider) homing.Decision {
		return homing.Decide(demand, all, "test", func(candidates []homing.Candidate) (judged []homing.Judgement) {
			for _, c := range candidates {
				judged = append(judged, homing.Judgement{Provider: c.Provider.ID, Offer: c.Offer.Name, Accepted: true})
			}
			return judged
		})
	})
}

func (m market) giveBack(o store.Operation, need string) {
	assert.NoError(m.t, m.GiveBack(m.t.Context(), o.Incarnation, store.Instance{Node: "app"}, need))
}

func (m market) holds(provider string, used, consumers int) {
	m.t.Helper()
	offer := must(m.Provider(m.t.Context(), provider)).Offers[0]
	assert.Equal(m.t, [2]int{used, consumers}, [2]int{offer.Used, offer.Consumers}, "used and consumers of %s", provider)
}

func (m market) conflict(err error, message string) {
	m.t.Helper()
	assert.ErrorAs(m.t, err, new(*store.ConflictError))
	assert.ErrorContains(m.t, err, message)
}

func TestSimultaneousConsumersGetExactlyWhatThereIs(t *testing.T) {
	m := newMarket(t)
	m.provide(mux("mux", 32))
	installs, decisions := make([]store.Operation, 50), make([]homing.Decision, 50)
	var all sync.WaitGroup
	for i := range installs {
		installs[i] = m.accept(fmt.Sprint("c", i))
	}
	for i, o := range installs {
		all.Go(func() { decisions[i] = must(m.allot(o, "need", 3)) })
	}
	all.Wait()

	served := 0
	for i, d := range decisions {
		if d.Provider != "" {
			served++
		} else {
			assert.Equal(t, "no provider fits (mux: it has 2 of 32 free, and the need is 3)", d.String())
		}
		assert.Equal(t, []homing.Decision{d}, must(m.Decisions(t.Context(), installs[i].ID)))
	}
	assert.Equal(t, 10, served)
	m.holds("mux", 30, 10)

	for _, o := range append(installs, installs...) {
		all.Go(func() { m.giveBack(o, "need") })
	}
	all.Wait()
	m.holds("mux", 0, 0)
}

func TestRepeatedAllotmentKeepsItsShare(t *testing.T) {
	m := newMarket(t)
	m.provide(mux("b", 1))
	o := m.accept("consumer")
	first := must(m.allot(o, "need", 1))
	m.provide(mux("a", 1))
	assert.Equal(t, first, must(m.allot(o, "need", 1)))
	m.holds("a", 0, 0)
	m.holds("b", 1, 1)
}

func TestDatabaseRefusesADecisionThatOverbooks(t *testing.T) {
	m := newMarket(t)
	m.provide(mux("mux", 1))
	o := m.accept("consumer")
	_, err := m.Allot(t.Context(), o, store.Instance{Node: "app"}, "need", func([]homing.Provider) homing.Decision {
		return homing.Decision{Provider: "mux", Offer: "tunnels", Amount: 2}
	})
	require.Error(t, err)
	m.holds("mux", 0, 0)
	assert.Empty(t, must(m.Decisions(t.Context(), o.ID)))
}

func TestAbortedInstallNeitherTakesNorOffers(t *testing.T) {
	m := newMarket(t)
	m.provide(mux("mux", 1))
	o := m.accept("late")
	must(m.Abort(t.Context(), o.ID, "broken"))

	_, err := m.allot(o, "need", 1)
	assert.ErrorIs(t, err, store.ErrFenced)
	assert.ErrorIs(t, m.OfferProvider(t.Context(), o, mux("late", 1), nil), store.ErrFenced)
	m.holds("mux", 0, 0)
	assert.Len(t, must(m.Providers(t.Context())), 1)
}

func TestProviderTakesNoConsumerBeforeItIsInstalled(t *testing.T) {
	m := newMarket(t)
	require.NoError(t, m.OfferProvider(t.Context(), m.accept("mux"), mux("mux", 1), nil))
	assert.Equal(t, "no provider fits (mux: it is installing)", must(m.allot(m.accept("early"), "need", 1)).String())
}

func TestProviderGoesOrIsTakenButNeverBoth(t *testing.T) {
	for name, way := range map[string]struct{ add, remove func(market, string) error }{
		"uninstall": {
			func(m market, id string) error { m.provide(mux(id, 1)); return nil },
			func(m market, id string) error {
				_, err := m.AcceptUninstall(t.Context(), id, store.Request{ID: "uninstall"})
				return err
			},
		},
		"deregister": {
			func(m market, id string) error { _, err := m.RegisterProvider(t.Context(), mux(id, 1)); return err },
			func(m market, id string) error { return m.DeregisterProvider(t.Context(), id) },
		},
	} {
		m := newMarket(t)
		for round := range 12 {
			id, consumer := fmt.Sprint("mux", round), m.accept(fmt.Sprint("c", round))
			require.NoError(t, way.add(m, id))
			var (
				both     sync.WaitGroup
				decision homing.Decision
				refusal  error
			)
			rivals := []func(){func() { decision = must(m.allot(consumer, "need", 1)) }, func() { refusal = way.remove(m, id) }}
			both.Go(rivals[round%2])
			both.Go(rivals[1-round%2])
			both.Wait()
			_, inUse := errors.AsType[*store.ConflictError](refusal)
			require.True(t, inUse || refusal == nil, refusal)
			require.Equal(t, decision.Provider == id, inUse, "%s in round %d", name, round)
		}
	}
}

func TestProviderInUseNamesItsConsumers(t *testing.T) {
	m := newMarket(t)
	provider := m.provide(mux("mux", 100))
	var installs []store.Operation
	for i := range 52 {
		installs = append(installs, m.accept(fmt.Sprintf("c%02d", i)))
		must(m.allot(installs[i], "need", 1))
	}
	_, err := m.AcceptUninstall(t.Context(), "mux", store.Request{ID: "uninstall"})
	m.conflict(err, "Deployment mux is in use by c00, c01, ")
	m.conflict(err, "c49, and 2 more")
	m.conflict(m.WithdrawProvider(t.Context(), provider.Incarnation, "mux"), "c00")
	assert.Equal(t, homing.Running, must(m.Provider(t.Context(), "mux")).State, "a refusal changes nothing")

	for _, o := range installs {
		m.giveBack(o, "need")
	}
	must(m.AcceptUninstall(t.Context(), "mux", store.Request{ID: "uninstall"}))
	for range 2 {
		require.NoError(t, m.WithdrawProvider(t.Context(), provider.Incarnation, "mux"))
	}
	assert.Empty(t, must(m.Providers(t.Context())))
}

func TestProviderInUseIsNotAbandoned(t *testing.T) {
	m, ctx := newMarket(t), t.Context()
	provider, consumer := mux("mux", 1), m.accept("consumer")
	provider.Node = "added"
	install := must(m.FinishInstall(ctx, m.accept("mux").ID))
	update := must(m.AcceptProposal(ctx, store.Proposal{
		Wanted: store.NewDeployment{ID: "mux", Incarnation: install.Incarnation, Kind: store.Update, Plan: &plan.Plan{Nodes: []plan.Node{{Name: "added", Instances: 1}}}},
		After:  install.ID, Changes: []store.NodeChange{{Node: "added", Action: store.Add, To: 1}},
	}))
	for ; update.Status == store.Processing; update = must(m.Advance(ctx, update.ID, update.Stage, "")) {
		if update.Stage == store.Building {
			must(m.BeginCreate(ctx, update, store.Resource{Instance: store.Instance{Node: "added"}, Kind: "provider", Handle: []byte("null")}))
			require.NoError(t, m.OfferProvider(ctx, update, provider, nil))
			must(m.allot(consumer, "need", 1))
			must(m.Cancel(ctx, update.ID, "ann"))
		}
	}
	cleanup := must(m.LastOperation(ctx, "mux"))
	abandon := must(m.Supersede(ctx, cleanup.ID, store.Abandon, store.Request{ID: "abandon"}))
	must(m.FinishUndo(ctx, cleanup.ID, ""))
	assert.Contains(t, must(m.FinishUndo(ctx, abandon.ID, "")).Cause, "a cleanup keeps trying: node added is in use by consumer")
	m.holds("mux", 1, 1)
}

func TestConsumersArePagedByDeployment(t *testing.T) {
	m := newMarket(t)
	m.provide(mux("mux", 100))
	for _, id := range []string{"c", "a", "b"} {
		o := m.accept(id)
		must(m.allot(o, "second", 2))
		must(m.allot(o, "first", 1))
	}
	page := func(after string) (lines []string) {
		for _, c := range must(m.Consumers(t.Context(), "mux", after, 2)) {
			assert.NotZero(t, c.Since)
			lines = append(lines, fmt.Sprint(c.Deployment, " ", c.Need, " ", c.Amount))
		}
		return lines
	}
	assert.Equal(t, []string{"a first 1", "a second 2", "b first 1", "b second 2"}, page(""))
	assert.Equal(t, []string{"c first 1", "c second 2"}, page("b"))
	assert.Empty(t, page("c"))
}
