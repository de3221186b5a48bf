package crash_test

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/rig"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
	"github.com/loopwright/loopwright/workflows"
)

// story is the life of one deployment.
type story struct {
	name string
	tell func(*trial)
	// leaves is what is meant to stay when it is over.
	leaves       []string
	usesPostgres bool
	// shares names a workflow that serves all deployments. The story's trials take turns at it.
	shares string

	turn   sync.Mutex
	worlds [][]string
}

// stories has the short ones first, since a step is tried in the first that reaches it.
func stories() []*story {
	plain := func(blueprint string) *story {
		return &story{name: blueprint, usesPostgres: blueprint == "database", tell: func(t *trial) {
			t.install(blueprint)
			t.uninstall()
		}}
	}
	return []*story{
		plain("docker"), plain("consumer"), plain("provider"), plain("chain"), plain("streams"), plain("database"), plain("machine"),
		{name: "change", tell: change}, {name: "drift", tell: driftAndHeal}, {name: "overtaken", tell: overtaken}, {name: "abandon", tell: abandon},
		{name: "scale", tell: scale}, {name: "replace", tell: replace}, {name: "sweep", tell: sweep},
		{name: "adoption", tell: adoption, leaves: []string{"topic " + dmaaptest.Namespace + "ID"}},
		{name: "policy", tell: policyChange, shares: workflows.PolicyUpdate}, {name: "audit", tell: audit, shares: "audit"},
	}
}

func change(t *trial) {
	t.install("chain")
	t.move(http.MethodPost, "deployments/ID/update", wire.Update{ServiceTypeID: t.types["chain 2"]})
	t.move(http.MethodPost, "deployments/ID/rollback", wire.Rollback{Revision: 1})
	require.Equal(t.t, t.story.worlds[0], t.story.worlds[2])
	t.uninstall()
}

func (t *trial) component() runtime.Component {
	all := t.Cluster.All()
	return all[slices.IndexFunc(all, func(r rig.Running) bool { return r.Name == t.id })].Component
}

func driftAndHeal(t *trial) {
	t.install("docker")
	require.NoError(t.t, t.Cluster.Remove(t.t.Context(), t.component().Owner))
	require.Equal(t.t, http.StatusOK, harness.Do(t.t, http.MethodDelete, t.URL("/dcae-services/"+t.id), "").Status)
	t.scheduled(workflows.DriftRound)
	t.until("a check finds both", func() bool {
		return strings.Count(harness.Do(t.t, http.MethodPost, t.URL("/api/v1/deployments/"+t.id+"/drift/check"), "{}").Body, `"missing"`) == 2
	})
	t.move(http.MethodPost, "deployments/ID/heal", wire.Consent{})
	require.Equal(t.t, t.story.worlds[0], t.story.worlds[1])
	t.uninstall()
}

func (t *trial) hinder(hindrance rig.Interceptor) { t.hindrance.Store(&hindrance) }

// overtaken holds an install in a step until its uninstall waits for it.
func overtaken(t *trial) {
	var held atomic.Bool
	awaited, release := context.WithCancel(t.t.Context())
	defer release()
	t.hinder(func(ctx context.Context, run func() error) error {
		switch activity.GetInfo(ctx).ActivityType.Name {
		case "StartComponent":
			held.Store(true)
			<-awaited.Done()
		case activities.WaitForTurn:
			release()
		}
		return run()
	})
	install := t.ask(http.MethodPost, "deployments", t.order("docker"))
	t.until("the install is held, or over", func() bool {
		o, _ := t.Store.Operation(t.t.Context(), install)
		return held.Load() || o.Status == store.Failed
	})
	t.uninstall()
}

func abandon(t *trial) {
	t.install("docker")
	t.hinder(func(ctx context.Context, run func() error) error {
		if activity.GetInfo(ctx).ActivityType.Name == "RemoveFromInventory" {
			return failure(true)
		}
		return run()
	})
	t.ask(http.MethodDelete, "deployments/ID", struct{}{})
	t.until("the deployment is given up", func() bool {
		d, err := t.Store.Deployment(t.t.Context(), t.id)
		left, _ := t.Store.Resources(t.t.Context(), d.Incarnation)
		if last, _ := t.Store.LastOperation(t.t.Context(), t.id); last.Kind == store.Cleanup && len(left) == 1 {
			t.ask(http.MethodPost, "operations/"+last.ID+"/abandon", struct{}{})
		}
		return err != nil
	})
	t.rest()
	t.arrived()
	require.Equal(t.t, http.StatusOK, harness.Do(t.t, http.MethodDelete, t.URL("/dcae-services/"+t.id), "").Status, "only the row was left")
}

func scale(t *trial) {
	t.install("machine")
	for _, instances := range []int{2, 1} {
		t.move(http.MethodPost, "deployments/ID/nodes/host/scale", map[string]int{"instances": instances})
	}
	t.uninstall()
}

func replace(t *trial) {
	t.install("machine")
	machine := func() fleet.Machine {
		d, _ := t.Store.Deployment(t.t.Context(), t.id)
		m, _ := fleet.New(t.DB).At(t.t.Context(), d.Incarnation, store.Instance{Node: "host"}) // there is none for a while
		return m
	}
	first := machine().ID
	t.ask(http.MethodPost, "machines/"+first+"/replace", struct{}{})
	t.scheduled(workflows.MachineWatch)
	for rounds := 1; ; rounds++ {
		if t.rest(); machine().ID != first && machine().State == fleet.Ready {
			break
		}
		require.Less(t.t, rounds, 10, "the machine is not replaced")
		t.until("a watch is due", since(t.Settings.Machines.DeadAfter))
		t.scheduled(workflows.MachineWatch)
	}
	t.rest()
	t.stayed()
	t.uninstall()
}

func sweep(t *trial) {
	t.install("machine")
	t.scheduled(workflows.MachineSweep)
	t.stayed()
	t.uninstall()
}

func adoption(t *trial) {
	login := []string{"Authorization", "Basic " + base64.StdEncoding.EncodeToString([]byte(dmaaptest.Username+":"+dmaaptest.Password))}
	harness.Do(t.t, http.MethodPost, t.bus.URL+"/topics", `{"topicName": "`+t.id+`", "topicDescription": "by Cloudify", "owner": "dcae"}`, login...)
	client := harness.Decode[dmaaptest.Client](t.t, harness.Do(t.t, http.MethodPost, t.bus.URL+"/mr_clients", harness.JSON(t.t, dmaaptest.Client{
		FQTN: dmaaptest.Namespace + t.id, Location: dmaaptest.Central, Role: "writer", Actions: []string{"view", "pub"},
	}), login...), http.StatusOK)
	harness.Do(t.t, http.MethodPut, "http://"+t.consul+"/v1/kv/"+t.id, `{"limit": 1}`)
	harness.Do(t.t, http.MethodPut, "http://"+t.consul+"/v1/kv/"+t.id+":dmaap",
		fmt.Sprintf(`{"alarms": {"topic_url": %q, "client_id": %q, "client_role": "writer", "location": %q}}`, client.TopicURL, client.ID, client.Location))
	harness.Do(t.t, http.MethodPut, t.URL("/dcae-services/"+t.id), `{"typeId": "`+t.types["legacy"]+`", "vnfId": "v", "vnfType": "t", "vnfLocation": "l",
		"components": [{"componentId": "/components/dummy", "componentType": "dummy_component", "componentSource": "DCAEController", "shareable": 0}]}`)
	t.Cluster.Plant(runtime.Component{Name: t.id, Image: "app:1", Replicas: 1, Owner: runtime.Owner{Deployment: t.id, Node: "app"}})
	t.arrived()

	t.move(http.MethodPost, "adoptions", t.order("legacy"))
	t.move(http.MethodPost, "deployments/ID/disown", struct{}{})
	require.Equal(t.t, t.story.worlds[0], t.story.worlds[2])
	t.move(http.MethodPost, "adoptions", t.order("legacy"))
	t.uninstall()
}

func policyChange(t *trial) {
	t.PutPolicy(t.id, `{"limit": 1}`)
	t.install("follower")
	t.PutPolicy(t.id, `{"limit": 2}`)
	t.scheduled(workflows.PolicyCatchUp)
	t.until("the component has the change, and is told", func() bool { return strings.Count(strings.Join(t.outside(), "\n"), `"limit":2`) == 2 })
	t.arrived()
	t.uninstall()
}

func audit(t *trial) {
	t.install("docker")
	t.until("an audit succeeds", func() bool {
		a := harness.Decode[wire.Audit](t.t, harness.Do(t.t, http.MethodPost, t.URL("/api/v1/audits"), "{}"), http.StatusAccepted)
		t.until("the audit has ended", func() bool {
			a = harness.Get[wire.Audit](t.t, a.StatusURL)
			return a.Status != "processing"
		})
		require.NotContains(t.t, harness.JSON(t.t, a.Findings), t.id)
		return a.Status == "succeeded"
	})
	t.stayed()
	t.uninstall()
}
