package e2e_test

import (
	"crypto/tls"
	"crypto/x509"
	"net/http"
	"os"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestInstallPollAndUninstall(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	s.PutPolicy("cpu", harness.PolicyConfig(t))

	// CLAMP sends every input as text, and some that the blueprint does not declare.
	install := s.Install("CLAMP_1", s.RegisterType(blueprint), harness.Inputs{
		"replicas": "2", "required": "true", "envs": `{"SITE": "east", "WORKERS": 4}`, "password": `{"stays": "text"}`,
		"dcae_service_location": "east", "dcae_target_type": "vFW", "dcae_target_name": "fw-1",
	}, "Content-Type", "application/json; charset=UTF-8")
	assert.Len(t, install.Warnings, 3)
	assert.Equal(t, "install", s.Succeeds(install).OperationType)

	component := s.Deployment("CLAMP_1").Components[0]
	assert.Regexp(t, "^s[0-9a-f]{32}-tca$", component.Name)
	processes := s.Processes()
	require.Len(t, processes, 2)
	assert.Subset(t, processes[0].Env, map[string]string{
		"HOSTNAME": component.Name, "CBS_CONFIG_URL": "http://" + s.CBS + "/service_component_all/" + component.Name,
		"SITE": "east", "WORKERS": "4",
	})
	assert.NotContains(t, processes[0].Env, "DCAE_CA_CERTPATH")
	assert.Equal(t, map[string]string{"me": component.Name, "password": `{"stays": "text"}`},
		harness.Get[map[string]string](t, "http://"+s.CBS+"/service_component/"+component.Name))
	require.Len(t, component.Addresses, 2)
	for _, address := range component.Addresses {
		reply := harness.Do(t, http.MethodPost, "http://"+address+"/measurements", string(examples.Measurement()))
		assert.Len(t, harness.Decode[struct{ Alerts []any }](t, reply, http.StatusOK).Alerts, 1)
	}
	assert.Equal(t, 1, s.Services())
	assert.Equal(t, "installed", harness.Get[struct{ State string }](t, install.Links.Self).State)
	assert.Equal(t, "OK", harness.Get[struct{ Status string }](t, s.URL("/servicehealth")).Status)

	uninstall := s.Uninstall("CLAMP_1")
	assert.Equal(t, "uninstall", s.Succeeds(uninstall).OperationType)
	requireNothingLeft(t, s, s, component.Name)

	s.Stop()
	s.Start()
	s.Succeeds(install)
	s.Succeeds(uninstall)
}

func TestComponentsReadConfigBindingOverHTTPS(t *testing.T) {
	t.Parallel()
	s := serve(t, "config_binding: {components_use_tls: true}")
	s.Succeeds(s.Install("secure", s.RegisterType(blueprint), harness.Inputs{"name": "tca"}))
	assert.Equal(t, "https://"+s.CBSTLS+"/service_component_all/tca", tcaStatus(t, s, "secure").ConfigURL)
	assert.Equal(t, http.StatusOK, configStatus(t, s, "tca"), "HTTP serves at the same time")

	// The authority outlives the server, and vouches for the Service's name too.
	authority, err := os.ReadFile(s.Processes()[0].Env["DCAE_CA_CERTPATH"])
	require.NoError(t, err)
	s.Kill()
	s.Start()
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(authority))
	connection, err := (&tls.Dialer{Config: &tls.Config{RootCAs: roots, ServerName: "config-binding-service"}}).DialContext(t.Context(), "tcp", s.CBSTLS)
	require.NoError(t, err)
	require.NoError(t, connection.Close())
}

func TestPoliciesComeFromEachEngine(t *testing.T) {
	for name, start := range map[string]func(*testing.T) (string, *policytest.Engine){
		"legacy":     func(t *testing.T) (string, *policytest.Engine) { return "legacy", policytest.Legacy(t, "") },
		"behind MSB": func(t *testing.T) (string, *policytest.Engine) { return "legacy", policytest.Legacy(t, "/api/pdp/v1") },
		"decision":   func(t *testing.T) (string, *policytest.Engine) { return "decision", policytest.Decision(t) },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			api, engine := start(t)
			engine.Put("loop.Config_MS_cpu", harness.PolicyConfig(t))
			engine.RequireBasicAuth("dcae", "engine-password")
			s := serve(t, "policy: {engine: {api: "+api+", url: '"+engine.URL+"', username: dcae, password: engine-password}}")
			typeID := s.RegisterType(blueprint)

			latest := harness.Get[map[string]any](t, s.URL("/policy_latest/loop.Config_MS_cpu"))
			assert.Equal(t, "loop.Config_MS_cpu", latest["policy_id"])

			engine.SetDown(true)
			install := s.Install("loop", typeID, harness.Inputs{"policy_id": "loop.Config_MS_cpu"})
			s.AwaitEvent(install, "will be tried again")
			engine.SetDown(false)
			s.Succeeds(install)
			assert.Equal(t, "policy", tcaStatus(t, s, "loop").ThresholdsFrom)

			assert.Contains(t, s.Fails(s.Install("missing", typeID, harness.Inputs{"policy_id": "absent", "required": true})), "there is no policy absent")
			assert.Contains(t, s.Succeeds(s.Install("optional", typeID, harness.Inputs{"policy_id": "absent"})).Warnings[0], "there is no policy absent")

			engine.RequireBasicAuth("dcae", "another")
			refused := s.Install("refused", typeID, nil)
			assert.Contains(t, s.Fails(refused), "401")
			assert.NotContains(t, harness.JSON(t, s.Events(refused)), "tried again", "a permanent fault fails at once")
			assert.NotContains(t, s.Output(), "engine-password")
		})
	}
}

func TestEngineOutageFailsOnlyForARequiredPolicy(t *testing.T) {
	t.Parallel()
	engine := policytest.Legacy(t, "")
	engine.SetDown(true)
	s := serve(t, "policy: {engine: {api: legacy, url: '"+engine.URL+"'}}\noperations: {attempts: 2}")
	typeID := s.RegisterType(blueprint)
	assert.Contains(t, s.Fails(s.Install("required", typeID, harness.Inputs{"required": true})), "503")
	assert.Contains(t, s.Succeeds(s.Install("optional", typeID, nil)).Warnings[0], "could not be fetched")
}

func TestComponentGathersThePoliciesThatAFilterSelects(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	for _, id := range []string{"DCAE.Config_a", "DCAE.Config_b", "other.Config_c", "cpu"} {
		s.PutPolicy(id, `{"limit": 1}`)
	}
	s.Succeeds(s.Install("filtered", s.RegisterType(`
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
node_templates:
  some: {type: dcae.nodes.policies}
  one: {type: dcae.nodes.policy, properties: {policy_id: cpu}}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    properties: {service_component_type: app, service_component_name_override: app, image: "test/probe:1"}
    relationships:
      - {type: cloudify.relationships.depends_on, target: some}
      - {type: cloudify.relationships.depends_on, target: one}
`), nil))
	type item struct{ PolicyName string }
	all := harness.Get[struct{ Policies struct{ Items []item } }](t, "http://"+s.CBS+"/service_component_all/app")
	assert.Equal(t, []item{{"DCAE.Config_a.1.xml"}, {"DCAE.Config_b.1.xml"}, {"cpu.1.xml"}}, all.Policies.Items)
}
