package workflows_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

func gateway(attributes values) plan.Node {
	return plan.Node{
		Name: "gateway", Type: "Gateway", Instances: 1, Attributes: attributes,
		Provides: &plan.Provider{Offers: []plan.Offer{{Name: "ports", Properties: values{"capacity": "1"}}}},
	}
}

func on(providerType string, n plan.Node) plan.Node {
	n.Needs[0].ProviderType = providerType
	return n
}

func planOf(nodes ...plan.Node) plan.Plan { return plan.Plan{Nodes: nodes} }

func TestCallSeesTheProviderAndItsOutputsBecomeAttributes(t *testing.T) {
	m, n := newMarket(t), numbered()
	n.Calls[0].Inputs["body"] = []any{attribute("provider", "id"), attribute("provider", "type"), attribute("provider", "capability", "tier"), attribute("tosca_name")}
	n.Calls[0].Outputs["vni"] = "serial"
	o := m.succeeded(m.deploy("loop", plan.Plan{Nodes: []plan.Node{n}, Outputs: map[string]plan.Output{"vni": {Value: values{plan.GetAttribute: []any{"tunnel", "vni"}}}}}))
	assert.Equal(t, []any{"mux", "Mux", "gold", "tunnel"}, m.Requests()[0].Body)
	assert.Equal(t, values{"vni": json.Number("1")}, m.outputs(o))
}

func (m market) outputs(o store.Operation) values {
	shown, err := m.steps.Outputs(m.t.Context(), m.store, store.Deployment{ID: o.DeploymentID, Incarnation: o.Incarnation})
	require.NoError(m.t, err)
	return shown
}

func TestInstallThatDoesNotFitAsAWholeHoldsNothing(t *testing.T) {
	m, second := newMarket(t), numbered()
	second.Name, second.DependsOn = "second", []string{"tunnel"}
	second.Properties = values{"allotment": values{"amount": attribute("width")}, "width": "2", "site": attribute("provider", "id")}
	o := m.install(numbered(), second)
	assert.Contains(t, o.Cause, "no provider fits (mux: it has 1 of 2 free, and the need is 2)")
	assert.Equal(t, "POST /tunnels a, DELETE /tunnels/1 b", m.changes())
	m.nothingLeft()
}

func TestOnlyASharesHolderGivesItBack(t *testing.T) {
	m, n := newMarket(t), tunnel()
	n.Needs = append(n.Needs, plan.Need{Name: "spare", ProviderType: "Mux"}, plan.Need{Name: "third", ProviderType: "Mux"})
	said := m.said(m.install(n))
	assert.Contains(t, said, "Find a provider for tunnel (third) and reserve a share: no provider fits")
	assert.Contains(t, said, "Give back the share of tunnel (provider)")
	assert.Contains(t, said, "Give back the share of tunnel (spare)")
	assert.NotContains(t, said, "Give back the share of tunnel (third)")
	m.nothingLeft()
}

func TestAddressThatTheSiteDoesNotAllowIsNeverCalled(t *testing.T) {
	m := newMarket(t)
	m.register(strings.Replace(m.URL, "127.0.0.1", "localhost", 1))
	assert.Contains(t, m.install(numbered()).Cause, "this site does not allow calls to http://localhost:")
	assert.Empty(t, m.Requests())
	m.nothingLeft()
}

func TestReviewRefusesWhatCouldNeverSucceed(t *testing.T) {
	m := newMarket(t)
	for problem, n := range map[string]plan.Node{
		"node tunnel: delete: this site does not allow calls to http://localhost:": tunnel(plan.Call{
			Operation: "delete", Inputs: values{"url": strings.Replace(m.URL, "127.0.0.1", "localhost", 1)},
		}),
		"node tunnel: it is an allotted resource, but no provider is named": on("", tunnel()),
		"node vnf: it is a Heat VNF":                                        {Name: "vnf", Instances: 1, Uncreatable: "it is a Heat VNF"},
		"node plain: create has nowhere to go":                              {Name: "plain", Instances: 1, Calls: []plan.Call{{Operation: "create"}}},
	} {
		_, findings := m.steps.Review("loop", "", new(planOf(n)))
		assert.ErrorContains(t, findings.Err(), problem)
	}
	_, findings := m.steps.Review("loop", "", new(planOf(tunnel(numbered().Calls[0]))))
	assert.NoError(t, findings.Err())
	assert.Regexp(t, "a create but no delete", findings.Warnings)
}

func TestPreviewCountsWhatEarlierNodesTakeAndReservesNothing(t *testing.T) {
	m := newMarket(t)
	providers := []homing.Provider{m.provider("mux")}
	decisions, err := m.steps.Home(t.Context(), "loop", new(planOf(tunnel(), tunnel(), tunnel())), providers)
	require.NoError(t, err)
	require.Len(t, decisions, 3)
	assert.Equal(t, []string{"mux", "mux", ""}, []string{decisions[0].Provider, decisions[1].Provider, decisions[2].Provider})
	assert.Zero(t, providers[0].Offers[0].Used)
}

func TestProvidersSecretReachesOnlyTheController(t *testing.T) {
	for name, secret := range map[string]string{"text": "planted secret/1", "also found outside a string": "987654321"} {
		t.Run(name, func(t *testing.T) {
			m, n, token := newMarket(t), on("Gateway", numbered()), attribute("provider", "token")
			_, err := m.vault.Put(t.Context(), "token", secret)
			require.NoError(t, err)
			elsewhere := httptest.NewServer(m.Controller)
			defer elsewhere.Close()
			m.succeeded(m.deploy("edge", planOf(gateway(values{"controller": elsewhere.URL, "token": values{plan.GetSecret: "token"}, "serial": json.Number("987654321")}))))
			assert.Equal(t, secrets.Mask, m.provider("edge:gateway").Attributes["token"])

			n.Calls[0].Inputs["headers"], n.Calls[0].Inputs["body"] = values{"X-Token": token}, token
			n.Calls[0].Outputs["echo"] = "given"
			n.Calls[1].Inputs["path"] = []any{"tunnels", token}
			m.Inject(mishap{Method: http.MethodPost, Status: http.StatusServiceUnavailable})
			install := m.succeeded(m.deploy("loop", plan.Plan{Nodes: []plan.Node{n}, Outputs: map[string]plan.Output{
				"echo":  {Value: values{plan.GetAttribute: []any{"tunnel", "echo"}}},
				"token": {Value: values{plan.GetAttribute: []any{"tunnel", "provider", "token"}}},
			}}))
			assert.Equal(t, secret, m.Requests()[1].Header.Get("X-Token"))
			assert.Equal(t, values{"echo": secrets.Mask, "token": secrets.Mask}, m.outputs(install))

			var stored json.RawMessage
			require.NoError(t, m.store.Attribute(t.Context(), install.Incarnation, store.Instance{Node: "tunnel"}, "echo", &stored))
			decisions, err := m.store.Decisions(t.Context(), install.ID)
			require.NoError(t, err)
			elsewhere.Close()
			shown := fmt.Sprint(m.said(install), m.said(m.uninstall("loop")), string(stored), decisions)
			assert.Contains(t, shown, "/tunnels/"+secrets.Mask)
			assert.NotContains(t, shown, secret[:7])
		})
	}
}

func TestSecretCannotBecomePartOfWhatIsShownInClear(t *testing.T) {
	m := newMarket(t)
	_, err := m.vault.Put(t.Context(), "token", "planted")
	require.NoError(t, err)
	hidden := values{"token": values{plan.GetSecret: "token"}}
	provider, consumer := gateway(hidden), tunnel()
	provider.Properties = values{"location": attribute("token")}
	consumer.Attributes, consumer.Needs[0].Filters = hidden, []plan.Filter{{Property: "tier", Operator: "equal", Value: attribute("token")}}
	for _, n := range []plan.Node{provider, consumer} {
		o := m.install(n)
		assert.Contains(t, o.Cause, "cannot hold a secret")
		assert.NotContains(t, m.said(o), "planted")
	}
}

func TestProviderMayItselfConsume(t *testing.T) {
	m, middle := newMarket(t), numbered()
	middle.Type, middle.Provides, middle.Attributes = "Gateway", gateway(nil).Provides, values{"controller": attribute("provider", "controller")}
	m.succeeded(m.deploy("middle", planOf(middle)))
	assert.Equal(t, values{"controller": m.URL, "remote_id": "1"}, m.provider("middle:tunnel").Attributes)
	m.succeeded(m.deploy("top", planOf(on("Gateway", numbered()))))
	assert.Equal(t, []string{"/tunnels/1", "/tunnels/2"}, m.Held())

	_, err := m.store.AcceptUninstall(t.Context(), "middle", store.Request{})
	assert.ErrorContains(t, err, "in use by top")
	m.succeeded(m.uninstall("top"))
	m.succeeded(m.uninstall("middle"))
	m.nothingLeft()
}

func TestSiblingProviderComesAndGoesWithItsConsumer(t *testing.T) {
	m, consumer := newMarket(t), numbered()
	consumer.DependsOn, consumer.Needs = []string{"gateway"}, []plan.Need{{Name: "provider", Node: "gateway"}}
	both := []plan.Node{gateway(values{"controller": m.URL}), consumer}
	m.succeeded(m.deploy("other", planOf(both[0])))

	m.Inject(mishap{Method: http.MethodPost, Status: http.StatusBadRequest})
	assert.Contains(t, m.install(both...).Cause, "answered 400")
	m.succeeded(m.install(both...))
	assert.Equal(t, [2]int{1, 0}, [2]int{m.used("loop:gateway"), m.used("other:gateway")})

	m.succeeded(m.uninstall("loop"))
	_, err := m.store.Provider(t.Context(), "loop:gateway")
	assert.ErrorIs(t, err, store.ErrNotFound)
	m.nothingLeft()
}

func TestServiceCannotTakeTheIDOfARegisteredProvider(t *testing.T) {
	m, service := newMarket(t), gateway(nil)
	service.Provides.Service = true
	assert.Contains(t, m.deploy("mux", planOf(service)).Cause, "a provider mux is registered already")
	assert.Equal(t, "Mux", m.provider("mux").Type)
	m.nothingLeft()
}
