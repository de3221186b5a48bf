package apiserver

import (
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// courier does the workflow's part on the fixture's ledger, one kind of work at a time.
type courier struct {
	*fixture
	engine  policy.Engine
	claimed []delivery.Batch
}

// newCourier uses the legacy engine at engineURL, or the built-in store if that is "".
func newCourier(t *testing.T, engineURL string) *courier {
	t.Parallel()
	c := &courier{}
	c.fixture = newFixture(t, func(o *Options) {
		if engineURL != "" {
			o.Policies, o.PolicyAPI = legacy.New(outbound.Endpoint{URL: engineURL}), "legacy"
		}
		c.engine = o.Policies
	})
	return c
}

// install subscribes a component, in a deployment of its own, with what the engine has now.
func (c *courier) install(name string, s delivery.Subscription) {
	ctx, instance := c.t.Context(), store.Instance{Node: "app"}
	_, err := c.store.AcceptInstall(ctx, store.NewDeployment{
		ID: "of-" + name, Incarnation: name, Plan: &plan.Plan{}, Components: []store.ComponentName{{Instance: instance, Name: name}},
	})
	require.NoError(c.t, err)
	require.NoError(c.t, c.store.SetAttribute(ctx, name, instance, store.AddressesAttribute, []string{}))
	s.Claim, s.Published = kv.Claim{Name: name, Owner: name}, map[string]json.RawMessage{}
	for _, id := range s.Named {
		if p, err := c.engine.Latest(ctx, id); err == nil {
			s.Published[id] = p.Body
		}
	}
	require.NoError(c.t, c.ledger.Subscribe(ctx, name, s))
}

// work does all that is due of one kind, and keeps any other batch for later.
func (c *courier) work(kind delivery.Kind, do func(delivery.Batch) error) {
	for range 2 { // the second pass takes what was queued anew while it was kept
		var running []int64
		for _, batch := range c.claimed {
			running = append(running, batch.ID)
		}
		round, err := c.ledger.Claim(c.t.Context(), running)
		require.NoError(c.t, err)
		batches := slices.Concat(c.claimed, round.Batches)
		c.claimed = nil
		for _, batch := range batches {
			if batch.Kind == kind {
				require.NoError(c.t, do(batch))
			} else {
				c.claimed = append(c.claimed, batch)
			}
		}
	}
}

func (c *courier) look() {
	c.work(delivery.Look, func(batch delivery.Batch) error {
		var sightings []delivery.Sighting
		for _, id := range batch.Subjects {
			p, err := c.engine.Latest(c.t.Context(), id)
			sightings = append(sightings, delivery.Sighting{ID: id, Policy: p, Err: err})
		}
		_, err := c.ledger.Looked(c.t.Context(), batch.ID, sightings)
		return err
	})
}

// write succeeds, unless spoil changes the receipt.
func (c *courier) write(spoil ...func(delivery.Parcel, *delivery.Receipt)) {
	c.work(delivery.Write, func(batch delivery.Batch) error {
		parcels, err := c.ledger.Parcels(c.t.Context(), batch.ID)
		require.NoError(c.t, err)
		receipts := make([]delivery.Receipt, len(parcels))
		for i, parcel := range parcels {
			receipts[i] = delivery.Receipt{Claim: parcel.Claim, Written: parcel.Wanted}
			for _, change := range spoil {
				change(parcel, &receipts[i])
			}
		}
		return c.ledger.Written(c.t.Context(), batch.ID, receipts)
	})
}

func (c *courier) runScripts(replicas map[string]error, listing error) {
	c.work(delivery.Script, func(batch delivery.Batch) error {
		calls, err := c.ledger.Calls(c.t.Context(), batch.ID)
		require.NoError(c.t, err)
		var reports []delivery.Report
		for _, call := range calls {
			reports = append(reports, delivery.Report{Call: call, Replicas: replicas, Err: listing})
		}
		return c.ledger.Called(c.t.Context(), batch.ID, reports)
	})
}

func read[T any](f *fixture, target string) (reply T) {
	f.t.Helper()
	recorded := f.Do(http.MethodGet, target, "")
	require.Equal(f.t, http.StatusOK, recorded.Code, "%s: %s", target, recorded.Body)
	require.NoError(f.t, json.Unmarshal(recorded.Body.Bytes(), &reply))
	return reply
}

func (c *courier) put(id, config string) {
	c.expect(http.StatusOK, http.MethodPut, "/api/v1/policies/"+url.PathEscape(id), `{"config": `+config+`}`)
}

func (c *courier) detail(id string) delivery.Detail {
	return read[delivery.Detail](c.fixture, "/api/v1/policies/"+url.PathEscape(id))
}

// reason says why the first component of a policy is behind.
func (c *courier) reason(id string) string {
	c.t.Helper()
	components := c.detail(id).Components
	require.NotEmpty(c.t, components)
	require.Equal(c.t, components[0].Reason != "", components[0].Behind)
	return components[0].Reason
}

func (c *courier) overview() delivery.Overview {
	return read[delivery.Overview](c.fixture, "/api/v1/policy-delivery")
}
