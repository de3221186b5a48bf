package machines_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestScaleByRequest(t *testing.T) {
	together(t, unwatched, map[string]func(*site){
		"out-and-in": scalesOutAndIn,
		"zero":       scalesToZeroAndBack,
		"failed":     failedScaleOutUndoesOnlyItself,
		"during-out": uninstallDuringScale(1, 2, "start"),
		"during-in":  uninstallDuringScale(2, 1, "stop"),
	})
}

func (s *site) askToScale(instances int, headers ...string) harness.Reply {
	s.t.Helper()
	return s.post("/deployments/"+s.name+"/nodes/host/scale", fmt.Sprintf(`{"instances": %d}`, instances), headers...)
}

func (s *site) scale(instances int, headers ...string) (o harness.Operation) {
	s.t.Helper()
	o.Links.Status = harness.Decode[struct {
		StatusURL string `json:"status_url"`
	}](s.t, s.askToScale(instances, headers...), http.StatusAccepted).StatusURL
	return o
}

func scalesOutAndIn(s *site) {
	t, b := s.t, s.serveLocal()
	s.Succeeds(s.install(s.blueprint(1, "min: 1, max: 3")))
	first := s.localMachines()
	assert.Equal(t, http.StatusBadRequest, s.askToScale(0).Status)
	assert.Equal(t, http.StatusBadRequest, s.askToScale(4).Status)
	assert.Equal(t, http.StatusOK, s.askToScale(1).Status)

	b.put("hold-start", "")
	out := s.scale(3, "X-ECOMP-RequestID", "twice")
	assert.Equal(t, out.ID(), s.scale(3, "X-ECOMP-RequestID", "twice").ID())
	assert.Equal(t, http.StatusConflict, s.askToScale(2, "X-ECOMP-RequestID", "twice").Status)
	assert.Equal(t, http.StatusConflict, s.askToScale(3).Status)
	b.remove("hold-start")
	s.Succeeds(out)
	assert.Len(t, s.localMachines(), 3)
	assert.ElementsMatch(t, []string{"host 1 install", "host 2 install", "app 1 start 127.0.0.1", "app 2 start 127.0.0.1"}, b.journal()[2:])

	in := s.scale(1)
	s.Succeeds(in)
	assert.Equal(t, first, s.localMachines())
	assert.ElementsMatch(t, []string{"app 1 stop 127.0.0.1", "app 2 stop 127.0.0.1"}, b.journal()[6:])
	assert.Equal(t, "installed", s.Deployment(s.name).State)
	assert.Equal(t, http.StatusOK, harness.Do(t, http.MethodGet, s.URL("/dcae-services/"+s.name), "").Status, "it is still in Inventory")
	s.checkHistory("scale-out", s.workflowID("scale-out", out))
	s.checkHistory("scale-in", s.workflowID("scale-in", in))
	s.uninstall()
	assert.Empty(t, s.localMachines())
}

func scalesToZeroAndBack(s *site) {
	b := s.serveLocal()
	s.Succeeds(s.install(s.blueprint(1, "") + "outputs: {id: {value: {get_attribute: [host, machine_id]}}}"))
	output := func() any {
		return harness.Get[struct{ Outputs map[string]any }](s.t, s.URL("/api/v1/deployments/"+s.name)).Outputs["id"]
	}
	s.Succeeds(s.scale(0))
	assert.Empty(s.t, s.localMachines())
	assert.Nil(s.t, output())
	s.Succeeds(s.scale(1))
	assert.Len(s.t, s.localMachines(), 1)
	assert.Equal(s.t, s.machines("ready")[0].CloudID, output())
	s.Succeeds(s.scale(0))
	s.uninstall()
	life := []string{"host 0 install", "app 0 start 127.0.0.1", "app 0 stop 127.0.0.1"}
	assert.Equal(s.t, append(life, life...), b.journal())
}

func failedScaleOutUndoesOnlyItself(s *site) {
	t, b := s.t, s.serveLocal()
	s.Succeeds(s.install(s.blueprint(1, "")))
	first := s.localMachines()
	b.put("fail-start-2", "")
	out := s.scale(3)
	assert.Contains(t, s.Fails(out), "app #2 start exited with 7")
	assert.Equal(t, first, s.localMachines())
	assert.NotContains(t, b.read("journal"), "app 0 stop")
	assert.Equal(t, http.StatusOK, s.askToScale(1).Status, "it counts one machine again")
	s.checkHistory("scale-out-rollback", s.workflowID("scale-out", out))

	b.remove("fail-start-2")
	s.Succeeds(s.scale(3))
	assert.Len(t, s.localMachines(), 3)
	s.uninstall()
	assert.Empty(t, s.localMachines())
}

func uninstallDuringScale(from, to int, heldAt string) func(*site) {
	return func(s *site) {
		b := s.serveLocal()
		s.Succeeds(s.install(s.blueprint(from, "")))
		b.put("hold-"+heldAt, "")
		scale := s.scale(to)
		b.await("app 1 "+heldAt, 1)
		uninstall := s.Uninstall(s.name)
		b.remove("hold-" + heldAt)
		s.Succeeds(uninstall)
		s.Await(scale)
		require.Empty(s.t, s.localMachines())
		assert.Empty(s.t, s.machines(""))
		assert.Subset(s.t, b.journal(), []string{"app 0 stop 127.0.0.1", "app 1 stop 127.0.0.1"})
	}
}
