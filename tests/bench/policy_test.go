package bench_test

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/rig"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

// writesAtOnce is as many as the ledger hands out.
const writesAtOnce = 32

// counted tells of each policy update that has reached the store.
type counted struct {
	kv.Store
	written chan struct{}
}

func (c counted) UpdatePolicies(ctx context.Context, update kv.PolicyUpdate) error {
	err := c.Store.UpdatePolicies(ctx, update)
	if err == nil {
		c.written <- struct{}{}
	}
	return err
}

// audience is a site whose components all follow one policy.
type audience struct {
	*rig.Rig
	b          *testing.B
	consul     string
	direct     caller
	components int
	written    chan struct{}
	version    int
}

// newAudience publishes and subscribes the components as their installs would, without the minutes that those take.
func newAudience(b *testing.B, components int) *audience {
	a, ctx := &audience{b: b, consul: consultest.Start(b), direct: newCaller(b), components: components, written: make(chan struct{}, components)}, b.Context()
	a.Rig = newSite(b, config.Default(), func(r *rig.Rig) {
		useConsul(b, r, a.consul)
		r.Site.KV = counted{r.Site.KV, a.written}
	})
	d := store.NewDeployment{ID: "audience", Incarnation: store.NewIncarnation(), Plan: &plan.Plan{}}
	subscriptions, held := make([]delivery.Subscription, components), map[string]json.RawMessage{policyID: a.body()}
	for i := range subscriptions {
		claim := kv.Claim{Name: fmt.Sprint("tca-", i), Owner: fmt.Sprintf("%032x", i+1)}
		subscriptions[i] = delivery.Subscription{Claim: claim, Named: []string{policyID}, Published: held, PublishedAt: time.Now()}
		d.Components = append(d.Components, store.ComponentName{Instance: store.Instance{Node: "tca", Number: i}, Name: claim.Name})
	}
	rate(b, components, writesAtOnce, func(i int) error {
		return a.Site.KV.Publish(ctx, kv.Component{Claim: subscriptions[i].Claim, Config: []byte(`{"a":1}`), Policies: held, UpdateID: "first", Time: subscriptions[i].PublishedAt})
	})
	o, err := a.Store.AcceptInstall(ctx, d)
	require.NoError(b, err)
	_, err = a.Store.FinishAdoption(ctx, o.ID, func(q database.Querier) error {
		return a.Inbox.Ledger.SubscribeWithin(ctx, q, d.Incarnation, subscriptions)
	})
	require.NoError(b, err)
	a.Work(a.Steps)
	a.AwaitIdle()
	return a
}

func (a *audience) body() json.RawMessage {
	latest, err := a.Site.Policies.Latest(a.b.Context(), policyID)
	require.NoError(a.b, err)
	return latest.Body
}

// change times one from its PUT to the last write.
func (a *audience) change() float64 {
	defer a.AwaitIdle()
	defer a.requireVisible()
	for len(a.written) > 0 { // from the catch-up at the start
		<-a.written
	}
	a.version++
	config := fmt.Sprintf(`{"version": %d, %s`, a.version, harness.PolicyConfig(a.b)[1:])
	return took(func() {
		a.PutPolicy(policyID, config)
		deadline := time.After(harness.Patience)
		for range a.components {
			select {
			case <-a.written:
			case <-deadline:
				require.FailNow(a.b, "the change did not arrive")
			}
		}
	})
}

// requireVisible asks Consul whether the writes that were counted are the right ones.
func (a *audience) requireVisible() {
	var keys []struct{ Value []byte }
	require.NoError(a.b, a.direct.call(http.MethodGet, "http://"+a.consul+"/v1/kv/tca-?recurse", "", &keys))
	current, holders := regexp.MustCompile(fmt.Sprintf(`"version": ?%d,`, a.version)), 0
	for _, key := range keys {
		if current.Match(key.Value) {
			holders++
		}
	}
	require.Equal(a.b, a.components, holders)
}

// writeDirectly sends Consul what the driver does for each component: three checks, the policy, a deletion and the event.
// It reads nothing first, so its checks are of keys that are known to be absent.
func (a *audience) writeDirectly() float64 {
	type operation struct {
		Verb, Key string
		Value     []byte `json:",omitempty"`
	}
	body := fmt.Appendf(a.body(), "%*s", a.version, "")
	return took(func() {
		rate(a.b, a.components, writesAtOnce, func(i int) error {
			name, absent := fmt.Sprint("twin-", i), "check-not-exists"
			event := fmt.Appendf(nil, `{"action":"updated","timestamp":%q,"update_id":%q,"policies_count":1}`, time.Now().Format(time.RFC3339Nano), uuid.NewString())
			transaction, err := json.Marshal([]struct{ KV operation }{
				{operation{absent, name, nil}}, {operation{absent, name + ":a", nil}}, {operation{absent, name + ":b", nil}},
				{operation{"set", name + ":policies/items/" + policyID, body}}, {operation{"delete-tree", name + ":b", nil}},
				{operation{"set", name + ":policies/event", event}},
			})
			if err != nil {
				return err
			}
			return a.direct.call(http.MethodPut, "http://"+a.consul+"/v1/txn", string(transaction), nil)
		})
	})
}

func BenchmarkPolicyChange(b *testing.B) {
	thousand := newAudience(b, 1000)
	b.Run("1000", func(b *testing.B) {
		compare(b, milliseconds,
			side{name: "One policy change to 1,000 components", measure: thousand.change}, side{"The transactions, straight to Consul", thousand.writeDirectly, 3})
	})
	b.Run("10000", func(b *testing.B) {
		compare(b, milliseconds, side{name: "The same to 10,000", measure: newAudience(b, 10_000).change}, side{"To 1,000", thousand.change, 12})
	})
}
