package machines_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

func TestUpdateOfMachines(t *testing.T) {
	together(t, unwatched, map[string]func(*site){
		"kept": updateKeepsScaledMachines, "replaced": failedUpdateGetsAMachineAgain, "stubborn": softwareIsNotLeftToAMachineThatStays,
	})
}

func (s *site) update(blueprint string) harness.Operation {
	s.t.Helper()
	body := harness.JSON(s.t, wire.Update{ServiceTypeID: s.RegisterType(blueprint), Consent: wire.Consent{Destroy: true}})
	return s.operation(harness.Decode[wire.Accepted](s.t, s.post("/deployments/"+s.name+"/update", body), http.StatusAccepted).Operation.ID)
}

func updateKeepsScaledMachines(s *site) {
	b := s.serveLocal()
	s.Succeeds(s.install(s.blueprint(1, "max: 3")))
	s.Succeeds(s.scale(2))
	machines, done := s.localMachines(), len(b.journal())

	s.Succeeds(s.update(s.bare(1, "max: 3") + software("tool", "", "create")))
	assert.Equal(s.t, machines, s.localMachines())
	assert.ElementsMatch(s.t, []string{"tool 0 create 127.0.0.1", "tool 1 create 127.0.0.1", "app 0 stop 127.0.0.1", "app 1 stop 127.0.0.1"}, b.journal()[done:])

	s.Succeeds(s.update(s.bare(3, "max: 3") + software("tool", "", "create")))
	assert.Len(s.t, s.localMachines(), 3)
	assert.Subset(s.t, s.localMachines(), machines)
	s.uninstall()
	assert.Empty(s.t, s.localMachines())
}

func failedUpdateGetsAMachineAgain(s *site) {
	b := s.serveLocal()
	s.Succeeds(s.install(s.blueprint(1, "")))
	b.put("fail-create-0", "")
	otherHost := strings.Replace(s.blueprint(1, ""), "template: small", "template: small, ip: unused", 1)
	assert.Contains(s.t, s.Fails(s.update(otherHost+software("tool", "app", "create"))), "revision 1 is in place again")
	assert.Len(s.t, s.machines("released"), 2)
	assert.Len(s.t, s.machines("ready"), 1)
	assert.Equal(s.t, "app 0 start 127.0.0.1", b.journal()[len(b.journal())-1])
	s.uninstall()
	assert.Empty(s.t, s.localMachines())
}

func softwareIsNotLeftToAMachineThatStays(s *site) {
	b := s.serveLocal()
	s.Succeeds(s.install(s.blueprint(1, "")))
	b.put("fail-stop", "")
	assert.Contains(s.t, s.Fails(s.update(s.bare(1, ""))), "a cleanup keeps trying")
	b.remove("fail-stop")
	s.Succeeds(s.awaitOperation("cleanup", 1))
	s.uninstall()
	assert.Empty(s.t, s.localMachines())
}
