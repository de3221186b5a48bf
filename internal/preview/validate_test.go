package preview_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestWhatNoInputCuresIsFoundAtItsPosition(t *testing.T) {
	verdict := validate(t, plainCluster(t, true), header+`      docker_config:
        ports: ["80:0", "eighty", {concat: ["81:", {get_input: given}]}]
        healthcheck: {type: http, interval: soon}
        volumes: [{host: {path: data}, container: {bind: /data}}]
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {replicas: many, envs: {9LIVES: x}}}
`, "")
	assert.Regexp(t, `^b:14:25: node web: docker_config.ports\[1\] must be .*
b:15:45: node web: docker_config.healthcheck.interval must be .*
(b:16:33: node web: .*absolute.*
)+b:19:36: node web: replicas must be .*
b:19:49: node web: environment variable name "9LIVES" .*$`, lines(verdict.Problems))
}

func TestTheRuntimeChecksAComponentWhoseImageIsAnInput(t *testing.T) {
	source := strings.Replace(header, "example.org/web:1", "{get_input: given}", 1) + "      docker_config: {healthcheck: {type: http}}"
	assert.Contains(t, lines(validate(t, plainCluster(t, true), source, "").Problems), "uses HTTP, but the component has no port")
}

func TestUnknownInputsAreNoProblem(t *testing.T) {
	for _, properties := range []string{
		`service_component_name_override: {get_input: given}`,
		`service_component_name_override: {concat: [web-, {get_input: given}]}`,
		`location_id: {get_input: given}`,
		`replicas: {get_input: [given, replicas]}`,
		`application_config: {get_input: given}`,
		`docker_config: {get_input: given}`,
		`docker_config: {ports: {get_input: given}, healthcheck: {type: http, interval: {get_input: given}}}`,
		`docker_config: {volumes: [{host: {path: {get_input: given}}, container: {bind: /data}}]}`,
		`resource_config: {limits: {cpu: {get_input: given}}}`,
	} {
		verdict := validate(t, plainCluster(t, true), header+"      "+properties, "")
		assert.Empty(t, verdict.Problems, properties)
		assert.Empty(t, verdict.Warnings, properties)
	}
}

func TestABadDefaultOnlyFailsOnARealSite(t *testing.T) {
	const (
		source  = header + `      docker_config: {ports: [{get_input: port}]}`
		finding = `^b:13:31: node web: docker_config.ports\[0\] must be .* \(with the default inputs\)$`
	)
	anywhere := validate(t, plainCluster(t, true), source, "")
	assert.True(t, anywhere.Valid)
	assert.Regexp(t, finding, lines(anywhere.Warnings))
	assert.Regexp(t, finding, lines(validate(t, plainCluster(t, false), source, "").Problems))
	assert.True(t, validate(t, plainCluster(t, false), source, `{given: x, port: "80:0"}`).Valid)
}

func TestInputsAreBlamedWhereTheyStand(t *testing.T) {
	const source = header + `      replicas: 5000`
	for inputs, positions := range map[string][2]string{
		"count: few\nprot: 1":                    {"1:1", "2:1"},
		"{\n \"count\": \"few\",\n \"prot\": 1}": {"2:2", "3:2"},
	} {
		assert.Equal(t, `b:4:3: input "given" is required
b:13:17: node web: replicas must be a whole number from 0 to 1000
i:`+positions[0]+`: input "count" must be an integer, not text
i:`+positions[1]+`: input "prot" is not declared by the blueprint (did you mean "port"?)`,
			lines(validate(t, plainCluster(t, true), source, inputs).Problems))
	}
}

func TestOnlyARealSiteMissesSettings(t *testing.T) {
	for _, inputs := range []string{"", "given: x"} {
		anywhere := validate(t, plainCluster(t, true), needy, inputs)
		assert.Empty(t, anywhere.Problems)
		assert.Empty(t, anywhere.Warnings)
		assert.Regexp(t, `(?s)b:13:.*kubernetes.locations.*b:18:33: .*allowed_host_paths.*b:19:.*postgres.servers.*b:20:.*dmaap.*b:21:.*docker.hosts`,
			lines(validate(t, plainCluster(t, false), needy, inputs).Problems))
	}
}

func TestInstancesThatShareANameClash(t *testing.T) {
	verdict := validate(t, plainCluster(t, true), header+"      service_component_name_override: web\n    instances: {deploy: 9000}", "")
	assert.Contains(t, lines(verdict.Problems), "the component name web is already that of an instance of node web")
}
