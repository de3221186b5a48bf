package cluster_test

import (
	"net/http"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"k8s.io/client-go/tools/clientcmd"

	"github.com/loopwright/loopwright/tests/harness"
)

const platformBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=1.7.2"]
inputs:
  name: {type: string}
  dns_name: {type: string}
  location: {type: string, default: ""}
node_templates:
  app:
    type: dcae.nodes.ContainerizedPlatformComponent
    properties:
      name: {get_input: name}
      dns_name: {get_input: dns_name}
      location_id: {get_input: location}
      image: ` + probeImage + `
      container_port: 8080
      docker_config:
        healthcheck: {type: http, endpoint: /healthz}
`

func TestLocationChoosesTheCluster(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	edge := *s
	edge.namespace = s.cluster.Namespace(t)
	contexts, err := clientcmd.LoadFromFile(s.cluster.Kubeconfig)
	require.NoError(t, err)
	for name, namespace := range map[string]string{"home": s.namespace, "edge": edge.namespace} {
		contexts.Contexts[name] = contexts.Contexts[contexts.CurrentContext].DeepCopy()
		contexts.Contexts[name].Namespace = namespace
	}
	kubeconfig := filepath.Join(t.TempDir(), "kubeconfig")
	require.NoError(t, clientcmd.WriteToFile(*contexts, kubeconfig))
	s.reconfigure("kubernetes: {kubeconfig: %q, context: home, image_pull_secrets: [registry], locations: {east: {context: edge}}}", kubeconfig)

	typeID := s.RegisterType(platformBlueprint)
	at := func(location string) harness.Inputs {
		return harness.Inputs{"name": "app-" + location, "dns_name": "front", "location": location}
	}
	refusal := harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/west"), harness.Order(t, typeID, at("west")))
	assert.Equal(t, http.StatusBadRequest, refusal.Status)
	assert.Contains(t, refusal.Body, "no cluster is at location_id west")

	east, central := s.Install("east", typeID, at("east")), s.Install("central", typeID, at("central"))
	s.Succeeds(east)
	s.Succeeds(central)
	const summary = "--output=jsonpath={.items[*].metadata.labels.cfydeployment} {.items[*].spec.imagePullSecrets[*].name}"
	assert.Equal(t, "central registry", s.kubectl("get", "pods", summary))
	assert.Equal(t, "east registry", edge.kubectl("get", "pods", summary))
	harness.Until(t, "config binding answers at the location", func() bool {
		return edge.kubectl("exec", "deployment/dep-front", "--", "sh", "-c", "timeout 2 wget -qO /dev/null $CBS_CONFIG_URL; echo $?") == "0"
	})

	s.Succeeds(s.Uninstall("east"))
	assert.Empty(t, edge.objects("deployments,pods"))
	assert.Len(t, s.objects("pods"), 1)
	s.Succeeds(s.Uninstall("central"))
	s.requireEmpty()
	edge.requireEmpty()
}

func TestTwoDeploymentsCannotShareAName(t *testing.T) {
	t.Parallel()
	s := newSite(t, "legacy", "")
	typeID := s.RegisterType(platformBlueprint)
	s.Succeeds(s.Install("first", typeID, harness.Inputs{"name": "app", "dns_name": "front"}))
	const kinds = "deployments,pods,services,secrets"
	objects, keys := s.objects(kinds), s.consulKeys()

	sameName := harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/second"), harness.Order(t, typeID, harness.Inputs{"name": "app", "dns_name": "back"}))
	assert.Equal(t, http.StatusConflict, sameName.Status)
	assert.Regexp(t, "app.*first", sameName.Body)
	assert.Regexp(t, `Service front already exists .* belongs to deployment "first"`,
		s.Fails(s.Install("third", typeID, harness.Inputs{"name": "other", "dns_name": "front"})))

	assert.Equal(t, objects, s.objects(kinds))
	assert.Equal(t, keys, s.consulKeys())
	s.Succeeds(s.Uninstall("first"))
	s.requireEmpty()
}
