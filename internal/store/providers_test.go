package store_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

func TestProviderComesBackAsItWasRegistered(t *testing.T) {
	m := newMarket(t)
	p := homing.Provider{
		ID: "pnf", State: homing.Running, Type: "Mux", Ancestors: []string{"Service"}, Model: plan.Model{UUID: "u", InvariantUUID: "i", Name: "n"},
		Location:   homing.Location{Name: "Null Island", Latitude: new(0.0), Longitude: new(0.0)},
		Attributes: map[string]any{"big": json.Number("123456789012345678901")},
		Offers: []homing.Offer{
			{Offer: plan.Offer{Name: "closed", ValidSourceTypes: []string{"Tunnel"}, MaxConsumers: 3}, Capacity: new(0)},
			{Offer: plan.Offer{Name: "unlimited"}},
		},
	}
	assert.True(t, must(m.RegisterProvider(t.Context(), p)))
	assert.False(t, must(m.RegisterProvider(t.Context(), p)))
	assert.Equal(t, p, must(m.Provider(t.Context(), "pnf")))

	require.NoError(t, m.DeregisterProvider(t.Context(), "pnf"))
	assert.ErrorIs(t, m.DeregisterProvider(t.Context(), "pnf"), store.ErrNotFound)
	_, err := m.Provider(t.Context(), "pnf")
	assert.ErrorIs(t, err, store.ErrNotFound)
}

func TestRegisteringAgainKeepsTheShares(t *testing.T) {
	m := newMarket(t)
	p := mux("mux", 10)
	p.Offers = append(p.Offers, homing.Offer{Offer: plan.Offer{Name: "unused"}})
	must(m.RegisterProvider(t.Context(), p))
	consumer := m.accept("consumer")
	must(m.allot(consumer, "need", 4))

	_, err := m.RegisterProvider(t.Context(), mux("mux", 3))
	m.conflict(err, "4 of the offer tunnels of provider mux is in use")
	_, err = m.RegisterProvider(t.Context(), homing.Provider{ID: "mux", Offers: p.Offers[1:]})
	m.conflict(err, "the offer tunnels of provider mux has consumers")

	moved := mux("mux", 4)
	moved.Attributes = map[string]any{"controller": "http://new"}
	must(m.RegisterProvider(t.Context(), moved))
	m.holds("mux", 4, 1)
	assert.Len(t, must(m.Provider(t.Context(), "mux")).Offers, 1)
	assert.JSONEq(t, `{"controller": "http://new"}`, string(must(m.Share(t.Context(), consumer.Incarnation, store.Instance{Node: "app"}, "need")).Attributes))
}

func TestProviderIDHasOneOwner(t *testing.T) {
	m := newMarket(t)
	m.provide(mux("ours", 1))
	_, err := m.RegisterProvider(t.Context(), mux("ours", 9))
	m.conflict(err, "is a deployment")
	m.conflict(m.DeregisterProvider(t.Context(), "ours"), "is a deployment")

	must(m.RegisterProvider(t.Context(), mux("theirs", 1)))
	o := m.accept("theirs")
	m.conflict(m.OfferProvider(t.Context(), o, mux("theirs", 9), nil), "registered already")
	require.NoError(t, m.WithdrawProvider(t.Context(), o.Incarnation, "theirs"))
	assert.Equal(t, 1, *must(m.Provider(t.Context(), "theirs")).Offers[0].Capacity, "the rollback spares it")
}

func TestOnlyAConsumerGetsTheSealedAttributes(t *testing.T) {
	m := newMarket(t)
	provider, consumer := m.provide(mux("mux", 1)), m.accept("consumer")
	assert.Equal(t, map[string]any{"token": secrets.Mask}, must(m.Provider(t.Context(), "mux")).Attributes)

	_, err := m.Share(t.Context(), consumer.Incarnation, store.Instance{Node: "app"}, "need")
	require.ErrorIs(t, err, store.ErrNotFound)
	must(m.allot(consumer, "need", 1))
	assert.Equal(t, store.Share{
		Provider: "mux", Type: "Mux", Offer: plan.Offer{Name: "tunnels"}, Incarnation: provider.Incarnation,
		Attributes: json.RawMessage(`{"token":"loopwright-sealed:1:abc"}`),
	}, must(m.Share(t.Context(), consumer.Incarnation, store.Instance{Node: "app"}, "need")))
}

func TestProvidersArePagedWithTheirOwnOffers(t *testing.T) {
	m := newMarket(t)
	for capacity, id := range []string{"b", "a:node", "a", "B", "c"} {
		must(m.RegisterProvider(t.Context(), mux(id, capacity)))
	}
	var pages []map[string]int
	for page := must(m.ProviderPage(t.Context(), "", 2)); len(page) > 0; page = must(m.ProviderPage(t.Context(), page[len(page)-1].ID, 2)) {
		capacities := map[string]int{}
		for _, p := range page {
			require.Len(t, p.Offers, 1)
			capacities[p.ID] = *p.Offers[0].Capacity
		}
		pages = append(pages, capacities)
	}
	assert.Equal(t, []map[string]int{{"B": 3, "a": 2}, {"a:node": 1, "b": 0}, {"c": 4}}, pages)
}
