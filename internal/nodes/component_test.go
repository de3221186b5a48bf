package nodes_test

import (
	"encoding/json"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	ownerID      = "0123456789abcdef0123456789abcdef"
	platformType = "dcae.nodes.ContainerizedPlatformComponent"
)

func node(t *testing.T, nodeType, properties, operationInputs string) plan.Node {
	n := plan.Node{Name: "app", Type: nodeType}
	decoder := json.NewDecoder(strings.NewReader(`{"properties": {"image": "app:1", ` + properties + `}, "operation_inputs": {` + operationInputs + `}}`))
	decoder.UseNumber()
	require.NoError(t, decoder.Decode(&n))
	return n
}

func decode(t *testing.T, nodeType, properties, operationInputs string) nodes.Component {
	c, findings := nodes.DecodeComponent(node(t, nodeType, properties, operationInputs), runtime.Owner{ID: ownerID})
	require.Empty(t, findings.Problems)
	return c
}

func TestGeneratedNamesAreValidDNSLabels(t *testing.T) {
	for kind, want := range map[string]string{
		"My_app.v1":                         "-my-appv1",
		"ü":                                 "",
		strings.Repeat("a", 28) + "_cut_it": "-" + strings.Repeat("a", 28),
	} {
		assert.Equal(t, "s"+ownerID+want, decode(t, nodes.ComponentType, `"service_component_type": "`+kind+`"`, "").Name)
	}
}

func TestLaterStagesOverrideEarlierOnes(t *testing.T) {
	properties := `"replicas": "3", "application_config": {"a": {"x": 1.0, "y": "<<topic>>"}},
		"docker_config": {"ports": ["80:0"], "envs": {"B": "docker", "C": "docker"}}`
	create := `"create": {"ports": ["81/UDP:30081", " 80:30080 "], "envs": {"A": 1, "B": "create"}, "application_config": {"a": {"z": null}}}`
	c := decode(t, nodes.ComponentType, properties, create)
	assert.Equal(t, 3, c.Replicas)
	assert.Equal(t, `{"a":{"x":1.0,"y":"<<topic>>","z":null}}`, string(c.Config)) //nolint:testifylint // the bytes matter
	assert.Equal(t, []runtime.Port{{Container: 80, Host: 30080}, {Container: 81, Host: 30081, UDP: true}}, c.Ports)
	assert.Nil(t, c.MaxWait)

	c = decode(t, nodes.ComponentType, properties, create+`, "start": {"max_wait": 0,
		"ports": [{"concat": ["90:", 30090], "ipv6": true}], "envs": {"C": true, "D": null, "E": [1]}}`)
	assert.Equal(t, []runtime.Port{{Container: 90, Host: 30090, IPv6: true}}, c.Ports)
	assert.Equal(t, map[string]string{"A": "1", "B": "docker", "C": "true", "D": "", "E": "[1]"}, c.Env)
	assert.Equal(t, new(time.Duration(0)), c.MaxWait)
}

func TestProbes(t *testing.T) {
	c := decode(t, nodes.ComponentType, `"docker_config": {
		"healthcheck": {"type": "https", "endpoint": "health", "interval": "2m", "timeout": 10},
		"livehealthcheck": {"type": "docker", "script": "/bin/check --name 'a b'"}}`, "")
	assert.Equal(t, &runtime.Probe{Path: "/health", HTTPS: true, Interval: 2 * time.Minute, Timeout: 10 * time.Second}, c.Readiness)
	assert.Equal(t, &runtime.Probe{Command: []string{"/bin/check", "--name", "a b"}, Interval: 15 * time.Second, Timeout: time.Second}, c.Liveness)
}

func TestPlatformComponentsAndApplications(t *testing.T) {
	platform := decode(t, platformType, `"name": "policy_handler", "dns_name": "policy-handler",
		"container_port": 80, "host_port": 30080, "docker_config": {"ports": ["1:1"]}`, "")
	assert.Equal(t, []string{"policy_handler", "policy-handler", "{}"}, []string{platform.Name, platform.DNSName, string(platform.Config)})
	assert.Equal(t, []runtime.Port{{Container: 80, Host: 30080}}, platform.Ports)

	assert.Nil(t, decode(t, nodes.ApplicationType, `"name": "web"`, "").Config)
}

func TestRunTimeValuesPassAdmission(t *testing.T) {
	later := `{"get_attribute": ["db", "port"]}`
	c := decode(t, nodes.ComponentType, `"replicas": `+later+`, "resource_config": `+later,
		`"start": {"envs": {"A": `+later+`}, "ports": [{"concat": ["80:", `+later+`]}]}`)
	assert.Empty(t, c.Env)
	assert.Len(t, c.Ports, 1)
}

func TestEveryProblemIsFound(t *testing.T) {
	_, findings := nodes.DecodeComponent(node(t, nodes.ComponentType, `"image": "", "replicas": -1, "always_pull_image": "maybe",
		"service_component_name_override": "../tca:dmaap", "resource_config": [],
		"docker_config": {"healthcheck": {"type": "script", "script": "'open", "interval": "fast"}}`,
		`"start": {"ports": ["80", "70000:0"]}`), runtime.Owner{})
	var paths []string
	for _, problem := range findings.Problems {
		paths = append(paths, strings.Fields(problem)[0])
	}
	assert.ElementsMatch(t, []string{
		"image", "replicas", "always_pull_image", "service_component_name_override", "resource_config",
		"docker_config.healthcheck.script", "docker_config.healthcheck.interval", "ports[0]", "ports[1]",
	}, paths)
}

func TestPolicyNodes(t *testing.T) {
	_, findings := nodes.DecodePolicy(node(t, nodes.PolicyType, `"policy_id": "", "policy_required": true`, ""))
	assert.Len(t, findings.Problems, 1)
	_, findings = nodes.DecodePolicy(node(t, nodes.PolicyType, `"policy_id": " "`, ""))
	assert.Equal(t, nodes.Findings{Warnings: []string{"policy_id is empty, so no policy is fetched"}}, findings)

	filter, findings := nodes.DecodePolicyFilter(node(t, nodes.PolicyFilterType, `"policy_filter": {"policyName": "(", "configAttributes": "{\"a\": 1}"}`, ""))
	assert.Equal(t, map[string]string{"a": "1"}, filter.ConfigAttributes)
	assert.Len(t, findings.Problems, 1)
}

func TestVolumes(t *testing.T) {
	c, findings := nodes.DecodeComponent(node(t, nodes.ComponentType, `"docker_config": {"volumes": [
		{"host": {"path": "/data/../etc"}, "container": {"bind": "/a", "mode": "ro"}},
		{"config_volume": {"name": "settings"}, "container": {"bind": "/b"}},
		{"host": {"path": "relative"}, "container": {"bind": "/c"}},
		{"container": {"bind": "/d"}}]}`, ""), runtime.Owner{})
	assert.Equal(t, []runtime.Volume{{HostPath: "/etc", MountPath: "/a", ReadOnly: true}, {ConfigMap: "settings", MountPath: "/b"}}, c.Volumes)
	assert.Len(t, findings.Problems, 2)
}
