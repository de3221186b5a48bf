package e2e_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

const auditedServices = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dmaap?version=1.5.1", "plugin:pgaas?version=1.3.0"]
inputs:
  name: {type: string}
node_templates:
  db: {type: dcae.nodes.pgaas.database, properties: {writerfqdn: db.example, name: {get_input: name}}}
  events: {type: dcae.nodes.Topic, properties: {topic_name: {get_input: name}}}
  files: {type: dcae.nodes.Feed, properties: {feed_name: {get_input: name}}}
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships: [{type: dcae.relationships.subscribe_to_events, target: events}]
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: test/probe:1
      docker_config: {ports: ["8080:0"], healthcheck: {type: http, endpoint: /healthz}}
      streams_subscribes: [{name: events, location: edge-1, client_role: reader}]
`

// TestAuditOfSharedSystems has two installations use one Consul, one PostgreSQL and one bus controller.
func TestAuditOfSharedSystems(t *testing.T) {
	t.Parallel()
	postgres, consul, bus := postgrestest.Start(t), consultest.Start(t), dmaaptest.Start(t)
	proxy := harness.NewProxy(t, bus.Address)
	config := dmaaptest.Config(proxy.Address) + fmt.Sprintf("consul: {address: %q}\npostgres: {servers: {db.example: {address: %q, password: %s}}}\n",
		consul, postgres.Address, postgres.Password) + "operations: {start_grace: 100ms, visibility_lag: 100ms}"
	s, other := auditSite{serve(t, config), t}, auditSite{serve(t, config), t}
	typeID := s.RegisterType(auditedServices)
	theirs := []harness.Operation{
		other.Install("theirs", other.RegisterType(auditedServices), harness.Inputs{"name": "theirs"}),
		other.Install("pair", other.RegisterType(auditedBlueprint), harness.Inputs{"name": "pair"}),
	}
	for _, o := range append(theirs, s.Install("lost", typeID, harness.Inputs{"name": "lost"}), s.Install("stuck", typeID, harness.Inputs{"name": "stuck"})) {
		s.Succeeds(o)
	}
	clean := s.audit("")
	assert.Empty(t, clean.Findings)
	assert.Equal(t, map[string]string{
		"local processes": "checked 2", "key-value store": "checked 2", "service catalog": "checked 0", "Inventory": "checked 2",
		"PostgreSQL db.example": "checked 2", "DMaaP": "checked 6", "shares and capacity": "checked 0",
	}, systemsOf(clean))

	proxy.Set(harness.Answer(http.MethodGet, http.StatusNotFound))
	down := s.await(s.begin(""))
	assert.Equal(t, "not checked: DMaaP", down.Cause)
	assert.Empty(t, down.Findings)

	proxy.Set(harness.Answer(http.MethodDelete, http.StatusForbidden))
	uninstall := s.Uninstall("stuck")
	s.Fails(uninstall)
	abandon := harness.Decode[wire.Accepted](t, harness.Do(t, http.MethodPost, s.URL("/api/v1/operations/"+uninstall.ID()+"/abandon"), ""), http.StatusAccepted)
	harness.Until(t, "the abandon is over", func() bool { return s.statusOf(abandon.Operation.ID) != "processing" })
	proxy.Set(nil)
	bus.DropClients(dmaaptest.Namespace + "lost")
	s.forget("lost")
	assert.Subset(t, findingsOf(s.audit(`{"remove": true}`)), []string{
		"DMaaP: removed feed lost []", "DMaaP: removed topic lost []", "DMaaP: removed feed stuck [stuck]",
		"DMaaP: leaked subscriber [stuck]", "DMaaP: leaked topic stuck [stuck]",
		"PostgreSQL db.example: removed database lost []", "key-value store: removed keys of lost []",
	})
	assert.Empty(t, postgres.Objects(t, "lost"))
	bus.DropClients(dmaaptest.Namespace + "stuck")
	assert.Equal(t, []string{"DMaaP: removed topic stuck [stuck]"}, findingsOf(s.audit(`{"remove": true}`)))

	spared := other.audit("")
	assert.Empty(t, spared.Findings)
	assert.Equal(t, "checked 1", systemsOf(spared)["service catalog"])

	postgres.Exec(t, `DROP DATABASE theirs`)
	bus.DropClients(dmaaptest.Namespace + "theirs")
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodDelete, "http://"+consul+"/v1/kv/theirs?recurse", "").Status)
	assert.Equal(t, []string{
		"DMaaP: missing the subscriber that links app to events [theirs]", "PostgreSQL db.example: missing database theirs [theirs]",
		"key-value store: missing keys of theirs [theirs]",
	}, findingsOf(other.audit("")))
}
