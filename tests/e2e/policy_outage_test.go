package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/workflows"
)

const fleetPolicy = "fleet"

// fleet is several components that follow one policy.
type fleet struct {
	policySite
	apps []harness.Follower
}

func TestPolicyDeliveryOutlastsFailures(t *testing.T) {
	t.Parallel()
	f := fleet{policySite: newPolicySite(t, nil, "removal_grace: 1s")}
	f.PutPolicy(fleetPolicy, harness.Limit(1))
	installs := make([]harness.Operation, 4)
	for i := range installs {
		installs[i] = f.beginInstall(f.typeID, fmt.Sprint("app", i), harness.Inputs{"policy_id": fleetPolicy})
	}
	for i, install := range installs {
		f.apps = append(f.apps, f.installed(fmt.Sprint("app", i), install))
	}

	f.consulGoesDown(2)
	f.workflowIsTerminated(3)
	f.serverIsKilled(5)

	f.call(http.MethodDelete, "/api/v1/policies/"+fleetPolicy, "")
	for _, app := range f.apps {
		app.Await(limits{})
	}
}

func (f fleet) awaitAll(apps []harness.Follower, limit int) {
	f.t.Helper()
	for _, app := range apps {
		app.Await(limits{fleetPolicy: limit})
	}
}

func (f fleet) consulGoesDown(limit int) {
	woken := f.longPoll("app0")
	f.gate.setDown(true)
	f.PutPolicy(fleetPolicy, harness.Limit(limit))
	harness.Until(f.t, "the failed writes are shown", func() bool { return len(f.Delivery().Problems) == len(f.apps) })
	for _, app := range f.apps {
		reply := harness.Do(f.t, http.MethodGet, "http://"+f.CBS+"/service_component_all/"+app.Name, "")
		assert.Equal(f.t, limit-1, f.boundLimit(reply))
		assert.NotEmpty(f.t, reply.Header.Get("X-Stale-Seconds"))
		assert.Empty(f.t, app.Calls(0), "no script runs ahead of the keys")
	}

	f.gate.setDown(false)
	f.awaitAll(f.apps, limit)
	assert.Equal(f.t, limit, f.boundLimit(<-woken))
	assert.Empty(f.t, f.Delivery().Problems)
}

// interrupt stops a fan-out when all but one component have the change. The
// write to that one lands only after the next change, and must not undo it.
func (f fleet) interrupt(limit int, stop func()) {
	write := f.holdWrite(f.apps[0].Name)
	f.PutPolicy(fleetPolicy, harness.Limit(limit))
	write.await()
	f.awaitAll(f.apps[1:], limit)
	stop()
	f.awaitAll(f.apps, limit)

	f.PutPolicy(fleetPolicy, harness.Limit(limit+1))
	f.awaitAll(f.apps, limit+1)
	write.release()
	assert.Equal(f.t, limits{fleetPolicy: limit + 1}, f.apps[0].Limits())
}

func (f fleet) workflowIsTerminated(limit int) {
	temporal := f.DialTemporal()
	f.interrupt(limit, func() {
		require.NoError(f.t, temporal.TerminateWorkflow(f.t.Context(), workflows.PolicyUpdate, "", "an operator's slip"))
	})
}

func (f fleet) serverIsKilled(limit int) {
	f.interrupt(limit, func() {
		f.Kill()
		f.Start()
	})
}
