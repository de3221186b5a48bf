package e2e_test

import (
	"net/http"
	"path"
	"strings"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

// revise begins an update or a heal.
func (s policySite) revise(name, verb string, body any) (o harness.Operation) {
	s.t.Helper()
	reply := harness.Do(s.t, http.MethodPost, s.URL("/api/v1/deployments/"+name+"/"+verb), harness.JSON(s.t, body))
	o.Links.Status = s.URL("/dcae-deployments/" + name + "/operation/" + harness.Decode[wire.Accepted](s.t, reply, http.StatusAccepted).Operation.ID)
	return o
}

func updateChangesThePolicy(s policySite) {
	const name, old, other = "swap", "swap.Config_old", "swap.Config_new"
	s.PutPolicy(old, harness.Limit(1))
	s.PutPolicy(other, harness.Limit(10))
	app := s.follow(name, 1, "")
	pids := s.pids(name)
	follow := func(id string, want limits) {
		s.Succeeds(s.revise(name, "update", wire.Update{Inputs: map[string]any{"policy_id": id}}))
		assert.Equal(s.t, want, app.Limits(), "the keys are right when the update ends")
		app.Await(want)
	}
	follow(old, limits{old: 1})
	follow(other, limits{other: 10})

	s.PutPolicy(old, harness.Limit(2))
	s.PutPolicy(other, harness.Limit(11))
	app.Await(limits{other: 11})
	follow("", limits{})
	assert.Equal(s.t, [][]int{{1}, {10}, {11}, {}}, app.Told(0))
	assert.Equal(s.t, pids, s.pids(name), "nothing restarts")
}

func failedUpdateBringsThePolicyBack(s policySite) {
	const name, small, large = "undone", "undone.Config_small", "undone.Config_large"
	s.PutPolicy(small, harness.Limit(1))
	s.PutPolicy(large, padded(2, 600<<10)) // Consul takes 512 KiB
	app := s.follow(name, 1, small)
	s.PutPolicy(small, harness.Limit(3))
	app.Await(limits{small: 3})

	update := s.revise(name, "update", wire.Update{ServiceTypeID: s.anotherType(), Inputs: map[string]any{"policy_id": large}})
	assert.Contains(s.t, s.Fails(update), "more than the key-value store takes")
	assert.Equal(s.t, limits{small: 3}, app.Limits())
	assert.Equal(s.t, s.typeID, s.registeredType(name))
}

func healBringsWipedKeysBack(s policySite) {
	const name, id = "wiped", "wiped.Config_a"
	s.PutPolicy(id, harness.Limit(1))
	app := s.follow(name, 1, id)
	s.PutPolicy(id, harness.Limit(2))
	app.Await(limits{id: 2})
	typeID := s.anotherType()
	s.Succeeds(s.revise(name, "update", wire.Update{ServiceTypeID: typeID}))
	assert.Equal(s.t, typeID, s.registeredType(name))
	heal := func() (events string) {
		o := s.revise(name, "heal", wire.Consent{})
		s.Succeeds(o)
		return strings.Join(s.Events(o), "\n")
	}
	keys, pids := app.Keys(""), s.pids(name)
	assert.NotRegexp(s.t, "Brought up to date|Delivered|Changed", heal())
	assert.Equal(s.t, keys, app.Keys(""))
	assert.Empty(s.t, s.drifted(name))

	assert.Equal(s.t, http.StatusOK, harness.Do(s.t, http.MethodDelete, "http://"+s.consul+"/v1/kv/"+name+"?recurse", "").Status)
	s.call(http.MethodDelete, "/dcae-services/"+name, "")
	assert.Subset(s.t, s.drifted(name), []string{"Key wiped", "Inventory service wiped"}) // the policies too, unless a write is queued
	events := heal()
	assert.Empty(s.t, s.drifted(name))
	assert.Contains(s.t, events, "Brought up to date: Key wiped")
	assert.Contains(s.t, events, "Brought up to date: Inventory service wiped")
	assert.Equal(s.t, keys[""], app.Keys("")[""])
	assert.Equal(s.t, limits{id: 2}, app.Limits(), "and not what the install fetched")

	assert.Equal(s.t, http.StatusOK, harness.Do(s.t, http.MethodPut, "http://"+s.consul+"/v1/kv/"+name+":policies/items/"+id, harness.Limit(9)).Status)
	heal()
	assert.Equal(s.t, limits{id: 2}, app.Limits())
	assert.Equal(s.t, pids, s.pids(name), "nothing restarts")

	s.Succeeds(s.Uninstall(name))
	assert.Empty(s.t, app.Keys(""))
	assert.Equal(s.t, http.StatusNotFound, harness.Do(s.t, http.MethodGet, s.URL("/dcae-services/"+name), "").Status)
}

// drifted returns the objects that a check finds.
func (s policySite) drifted(name string) (objects []string) {
	s.t.Helper()
	reply := harness.Do(s.t, http.MethodPost, s.URL("/api/v1/deployments/"+name+"/drift/check"), "")
	for _, d := range harness.Decode[wire.DriftReport](s.t, reply, http.StatusOK).Drift {
		objects = append(objects, d.Object)
	}
	return objects
}

// anotherType has the same blueprint as the site's.
func (s policySite) anotherType() string {
	body := harness.JSON(s.t, map[string]any{"owner": "test", "typeName": s.t.Name(), "typeVersion": 1, "blueprintTemplate": harness.FollowerBlueprint})
	return harness.Decode[struct{ TypeID string }](s.t, harness.Do(s.t, http.MethodPost, s.URL("/dcae-service-types"), body), http.StatusOK).TypeID
}

func (s policySite) registeredType(name string) string {
	return path.Base(harness.Get[struct{ TypeLink struct{ Href string } }](s.t, s.URL("/dcae-services/"+name)).TypeLink.Href)
}
