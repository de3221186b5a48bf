package docker_test

import (
	"fmt"
	"net"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

func TestConnectedComponentsFindEachOther(t *testing.T) {
	engine := testbed.Docker(t)
	s := newSite(t, fmt.Sprintf("docker: {hosts: {component_dockerhost: {address: %q, %s}}}", engine.TCP, mutualTLS(engine)))
	s.Succeeds(s.Install("laika", s.registerCorpus("plugin-test-blueprint-laika-rendered.yaml"), harness.Inputs{"laika_image": webImage}))

	name := func(node string) string { return engine.Containers(t, "cfynode="+node)[0].Names[0][1:] }
	zero, one := name("laika-zero"), name("laika-one")
	assert.Regexp(t, "^[0-9a-f]{32}_laika$", zero)
	assert.Equal(t, catalogEntry{engine.HostIP.String(), 5432, []string{"laika", "foo-service"}}, s.registered(zero))
	assert.Subset(t, engine.Inspect(t, zero).Config.Env, []string{"SOME-ENV=BAM", "SERVICE_TAGS=laika,foo-service"})
	assert.Equal(t, 1, s.Services())

	// As a DCAE client does it, from inside.
	downstream := s.registered(one).address()
	config := engine.Exec(t, zero, "wget -qO- http://$CONFIG_BINDING_SERVICE:$CONFIG_BINDING_SERVICE_SERVICE_PORT/service_component/$HOSTNAME")
	assert.JSONEq(t, `{"some-param": "Lorem ipsum dolor sit amet", "downstream-laika": ["`+downstream+`"]}`, config)
	assert.Equal(t, "reached", engine.Exec(t, zero, "wget -qO- http://"+downstream+"/health && echo reached"))

	s.Succeeds(s.Uninstall("laika"))
	s.requireEmpty()
}

func TestAPlatformComponentThroughCrashes(t *testing.T) {
	engine := testbed.Docker(t)
	s := newSite(t, fmt.Sprintf("config_binding: {components_use_tls: true}\ndocker: {hosts: {platform_dockerhost: {address: %q}}}", engine.Socket))
	typeID := s.registerCorpus("onap-policy-handler-rendered.yaml")
	inputs := harness.Inputs{"location_id": "east", "policy_handler_image": webImage, "application_config": map[string]int{"threads": 4}}
	install := s.Install("handler", typeID, inputs)
	harness.UntilAtOnce(t, "the container exists", func() bool { return len(engine.Containers(t)) > 0 })
	s.Kill()
	s.Start()
	s.Succeeds(install)

	require.Len(t, engine.Containers(t), 1)
	assert.Equal(t, http.StatusOK, harness.Do(t, http.MethodGet, "http://"+s.registered("policy_handler").address()+"/healthcheck", "").Status)
	_, port, err := net.SplitHostPort(s.CBS)
	require.NoError(t, err)
	assert.JSONEq(t, `{"threads": 4}`, engine.Exec(t, "policy_handler", "wget -qO- http://config-binding-service:"+port+"/service_component/policy_handler"))
	assert.Contains(t, engine.Exec(t, "policy_handler", "cat $DCAE_CA_CERTPATH"), "BEGIN CERTIFICATE")

	s.Succeeds(s.Uninstall("handler"))
	s.requireEmpty()
}
