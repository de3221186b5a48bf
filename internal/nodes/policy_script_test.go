package nodes_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/nodes"
)

func TestPolicyScript(t *testing.T) {
	for policy, want := range map[string]struct{ script, warning string }{
		`{"trigger_type": "docker", "script_path": "/opt/re load.sh"}`: {script: "/opt/re load.sh"},
		`{"trigger_type": "Docker", "script_path": " echo\n"}`:         {script: "echo"},
		`{}`:   {},
		`null`: {},
		`{"trigger_type": "docker", "script_path": {"get_attribute": ["a", "b"]}}`: {},
		`{"trigger_type": {"get_attribute": ["a", "b"]}, "script_path": "/a"}`:     {},
		`{"trigger_type": "http", "script_path": "/a"}`:                            {warning: "trigger_type is not docker"},
		`{"script_path": "/a"}`:                             {warning: "trigger_type is not docker"},
		`{"trigger_type": "docker"}`:                        {warning: "no script_path"},
		`{"trigger_type": "docker", "script_path": ["/a"]}`: {warning: "no script_path"},
		`"/a"`: {warning: "not a map"},
	} {
		for _, nodeType := range []string{nodes.ComponentType, nodes.ApplicationType, platformType, "dcae.nodes.DockerContainerForComponents"} {
			c, findings := nodes.DecodeComponent(node(t, nodeType, `"name": "app", "docker_config": {"policy": `+policy+`}`, ""), runtime.Owner{ID: ownerID})
			assert.Equal(t, want.script, c.PolicyScript, policy)
			assert.Empty(t, findings.Problems, policy)
			assert.Equal(t, want.warning == "", len(findings.Warnings) == 0, policy)
			assert.Contains(t, strings.Join(findings.Warnings, "\n"), want.warning, policy)
		}
	}
}
