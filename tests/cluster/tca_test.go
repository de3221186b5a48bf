package cluster_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	metav1 "k8s.io/apimachinery/pkg/apis/meta/v1"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/tests/harness"
)

const policyID = "loop.Config_MS_tca"

// install takes a blueprint through CLAMP's sequence up to a pod that raises an alert by the policy.
func (s *site) install(blueprint string, inputs harness.Inputs) (name string, status harness.TCAStatus) {
	t := s.t
	s.engine.Put(policyID, harness.PolicyConfig(t))
	inputs["tag_version"], inputs["policy_id"], inputs["dcae_service_location"] = tcaImage, policyID, "east"
	s.Succeeds(s.Install("CLAMP_loop", s.RegisterType(corpusBlueprint(t, blueprint)), inputs))

	component := s.Deployment("CLAMP_loop").Components[0]
	name = component.Name
	pods, err := s.cluster.Core.Pods(s.namespace).List(t.Context(), metav1.ListOptions{LabelSelector: "cfydeployment=CLAMP_loop"})
	require.NoError(t, err)
	require.NotEmpty(t, pods.Items)
	for _, pod := range pods.Items {
		assert.True(t, pod.Status.ContainerStatuses[0].Ready, pod.Name)
	}
	assert.Equal(t, []string{name, name + ":policies/event", name + ":policies/items/" + policyID}, s.consulKeys())
	assert.Equal(t, 1, s.Services())

	status = s.status(component.Addresses[0])
	assert.Equal(t, name, status.Component)
	assert.Equal(t, "policy", status.ThresholdsFrom)
	reply := harness.Do(t, http.MethodPost, "http://"+component.Addresses[0]+"/measurements", string(examples.Measurement()))
	assert.Len(t, harness.Decode[struct{ Alerts []any }](t, reply, http.StatusOK).Alerts, 1)
	return name, status
}

func TestTCAWithTheLegacyEngine(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	name, status := s.install("onap-k8s-tca-policynode.yaml", harness.Inputs{})
	assert.Equal(t, "http://config-binding-service:10000/service_component_all/"+name, status.ConfigURL)
	assert.Equal(t, name, s.status(s.cluster.NodeIP.String()+":32010").Component, "the node port leads to it")

	// Older clients look config binding up in Consul.
	type instance struct {
		ServiceAddress string
		ServicePort    int
	}
	found := harness.Get[[]instance](t, "http://"+s.consul+"/v1/catalog/service/config_binding_service")[0]
	config := harness.Get[map[string]any](t, fmt.Sprintf("http://%s:%d/service_component/%s", found.ServiceAddress, found.ServicePort, name))
	assert.Contains(t, config, "app_preferences")

	// What an operator added under the component's name goes with it.
	require.Equal(t, http.StatusOK, harness.Do(t, http.MethodPut, "http://"+s.consul+"/v1/kv/"+name+":dti", `{"a": 1}`).Status)
	assert.Equal(t, map[string]int{"a": 1}, harness.Get[map[string]int](t, "http://"+s.CBS+"/dti/"+name))

	s.Succeeds(s.Uninstall("CLAMP_loop"))
	s.requireEmpty()
}

func TestTCAGen2WithTheDecisionAPIOverHTTPS(t *testing.T) {
	t.Parallel()
	s := newSite(t, "decision", "config_binding: {components_use_tls: true}")
	name, status := s.install("onap-k8s-tcagen2-clampnode.yaml", harness.Inputs{"replicas": "2", "cpu_request": "100m"})
	assert.Equal(t, "https://config-binding-service:10443/service_component_all/"+name, status.ConfigURL)
	assert.Len(t, s.objects("pods"), 2)

	deployment, err := s.cluster.Apps.Deployments(s.namespace).Get(t.Context(), "dep-"+name, metav1.GetOptions{})
	require.NoError(t, err)
	container := deployment.Spec.Template.Spec.Containers[0]
	assert.Equal(t, "/actuator/health", container.ReadinessProbe.HTTPGet.Path)
	assert.Equal(t, []string{"100m", "2Gi"}, []string{container.Resources.Requests.Cpu().String(), container.Resources.Limits.Memory().String()})

	s.Succeeds(s.Uninstall("CLAMP_loop"))
	s.requireEmpty()
}
