package workflows_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
	builtinhoming "github.com/loopwright/loopwright/drivers/homing/builtin"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
)

type (
	values  = map[string]any
	mishap  = controllertest.Fault
	outputs = map[string]string
)

// market is a rig with a controller, and with the provider "mux" registered for it. Steps get three attempts.
type market struct {
	*rig
	*controllertest.Controller
	vault *secrets.Vault
}

func newMarket(t *testing.T) market { return newMarketAllowing(t, "/") }

// newMarketAllowing has a site that allows calls to one path, and to all below it.
func newMarketAllowing(t *testing.T, path string) market {
	t.Parallel()
	records, db := storetest.Open(t)
	settings := config.Default()
	// Calls keep their generous deadline, but an undo waits only a moment for one that was not answered.
	settings.Operations.Attempts, settings.Operations.VisibilityLag = 3, 200*time.Millisecond-settings.Operations.CallTimeout
	controllers, err := controller.New([]outbound.Endpoint{{URL: "http://127.0.0.1:*" + path}})
	require.NoError(t, err)
	o, vault := &outside{}, storetest.Vault(t, db)
	steps := activities.New(activities.Records{Store: records, Policies: delivery.New(db, delivery.Settings{})},
		activities.Site{Inventory: o, Secrets: vault, Homing: builtinhoming.New(""), Controllers: controllers}, settings)
	m := market{&rig{o, t, records, steps}, controllertest.Start(t), vault}
	m.register(m.URL)
	return m
}

func (m market) register(controllerURL string) {
	_, err := m.store.RegisterProvider(m.t.Context(), homing.Provider{
		ID: "mux", Type: "Mux", Attributes: values{"controller": controllerURL},
		Offers: []homing.Offer{{Offer: plan.Offer{Name: "tunnels", Properties: values{"tier": "gold"}}, Capacity: new(2)}},
	})
	assert.NoError(m.t, err)
}

func attribute(path ...any) values {
	return values{plan.GetAttribute: append([]any{plan.Self}, path...)}
}

func tunnel(calls ...plan.Call) plan.Node {
	return plan.Node{Name: "tunnel", Type: "Tunnel", Instances: 1, Needs: []plan.Need{{Name: "provider", ProviderType: "Mux"}}, Calls: calls}
}

// numbered is a tunnel whose id the controller chooses, so that its delete needs the answer to its create.
func numbered() plan.Node {
	return tunnel(
		plan.Call{Operation: "create", Inputs: values{"path": "tunnels"}, Outputs: outputs{"remote_id": "id"}},
		plan.Call{Operation: "delete", Inputs: values{"path": []any{"tunnels", attribute("remote_id")}}},
	)
}

func polled(timeout string) plan.Node {
	n := numbered()
	n.Calls[0].Inputs["poll"] = values{"field": "state", "done": controllertest.Active, "failed": controllertest.Broken, "timeout": timeout}
	return n
}

func (m market) deploy(id string, planned plan.Plan) store.Operation {
	incarnation := store.NewIncarnation()
	return m.run(m.store.AcceptInstall(m.t.Context(), store.NewDeployment{ID: id, Incarnation: incarnation, Plan: &planned, Request: store.Request{ID: incarnation}}))
}

func (m market) install(nodes ...plan.Node) store.Operation {
	return m.deploy("loop", planOf(nodes...))
}

func (m market) uninstall(id string) store.Operation {
	return m.run(m.store.AcceptUninstall(m.t.Context(), id, store.Request{}))
}

func (m market) cleanUp() store.Operation {
	unfinished, err := m.store.Unfinished(m.t.Context(), time.Now())
	require.Len(m.t, unfinished, 1)
	return m.run(unfinished[0], err)
}

// abort is the part of a cancellation that steps see.
func (m market) abort() {
	o, err := m.store.LastOperation(m.t.Context(), "loop")
	if assert.NoError(m.t, err) {
		_, err = m.store.Abort(m.t.Context(), o.ID, "cancelled")
		assert.NoError(m.t, err)
	}
}

func (m market) succeeded(o store.Operation) store.Operation {
	m.t.Helper()
	require.Equal(m.t, store.Succeeded, o.Status, o.Cause)
	return o
}

func (m market) provider(id string) homing.Provider {
	p, err := m.store.Provider(m.t.Context(), id)
	require.NoError(m.t, err)
	return p
}

func (m market) used(id string) int { return m.provider(id).Offers[0].Used }

func (m market) nothingLeft() {
	m.t.Helper()
	assert.Empty(m.t, m.Held(), "at the controller")
	assert.Zero(m.t, m.used("mux"), "capacity in use")
	unfinished, err := m.store.Unfinished(m.t.Context(), time.Now())
	assert.NoError(m.t, err)
	assert.Empty(m.t, unfinished, "cleanups")
}

func (m market) said(o store.Operation) string {
	events, err := m.store.Events(m.t.Context(), o.ID)
	require.NoError(m.t, err)
	return fmt.Sprint(events, o.Cause, o.AllWarnings())
}

// changes lists the requests that are no polls. A letter stands for each idempotency key.
func (m market) changes() string {
	var lines []string
	letters := map[string]rune{}
	for _, r := range m.Requests(http.MethodPut, http.MethodPost, http.MethodDelete) {
		require.NotEmpty(m.t, r.Key)
		if letters[r.Key] == 0 {
			letters[r.Key] = 'a' + rune(len(letters))
		}
		lines = append(lines, fmt.Sprintf("%s %s %c", r.Method, r.Path, letters[r.Key]))
	}
	return strings.Join(lines, ", ")
}

// finishAfterOnePoll has the first question fail, and the work end meanwhile.
func (m market) finishAfterOnePoll(state string) {
	m.SetSlow(true)
	m.Inject(mishap{Method: http.MethodGet, Status: http.StatusBadGateway, Meanwhile: func() {
		m.SetSlow(false)
		m.Finish(state)
	}})
}
