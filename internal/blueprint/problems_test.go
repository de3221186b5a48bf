package blueprint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/blueprint"
)

func TestEveryProblemIsReportedAtOnceInOrder(t *testing.T) {
	_, _, err := blueprint.Parse("b.yaml", []byte(`tosca_definitions_version: cloudify_dsl_9
imports:
  - plugin:k8splugin
outputs:
  url: {}
inputs:
  image: {type: text}
node_templates:
  app:
    type: dcae.nodes.ContainerisedComponent
    properties:
      image: {get_input: img_e}
    relationship: []
ouputs: {}
`))
	assert.Equal(t, []string{
		`b.yaml:1:28: tosca_definitions_version "cloudify_dsl_9" is not supported (use cloudify_dsl_1_3)`,
		`b.yaml:5:3: output "url" needs a value`,
		`b.yaml:7:17: unknown type "text"`,
		`b.yaml:10:11: unknown node type "dcae.nodes.ContainerisedComponent" (did you mean "dcae.nodes.ContainerizedComponent"?)`,
		`b.yaml:12:26: get_input: the blueprint declares no input "img_e"`,
		`b.yaml:13:5: unknown key "relationship" in node "app" (did you mean "relationships"?)`,
		`b.yaml:14:1: unknown key "ouputs" in a blueprint (did you mean "outputs"?)`,
	}, lines(problemsOf(t, err)))
}

func TestProblemsAsTextAndJSON(t *testing.T) {
	problems := blueprint.Problems{{File: "f", Line: 1, Column: 2, Message: "placed"}, {Message: "unplaced"}}
	assert.EqualError(t, problems, "f:1:2: placed; unplaced")
	assert.JSONEq(t, `[{"file": "f", "line": 1, "column": 2, "message": "placed"}, {"message": "unplaced"}]`, asJSON(t, problems))

	for range 51 {
		problems = append(problems, blueprint.Problem{Message: "m"})
	}
	assert.Equal(t, "f:1:2: placed; unplaced; "+strings.Repeat("m; ", 48)+"and 3 more", problems.Error())
}

func TestNoSectionIsDroppedInSilence(t *testing.T) {
	bodies := map[string]string{}
	for _, section := range []string{
		"plugins", "workflows", "groups", "policy_types", "policy_triggers", "capabilities", "labels", "blueprint_labels", "upload_resources",
	} {
		bodies[section+" are ignored"] = "\n" + section + ": {a: {}}" + anyNode
	}
	assertWarned(t, bodies)
	assertRefused(t, map[string]string{
		"policies are not supported":                  "\npolicies: {scale: {type: cloudify.policies.scaling}}" + anyNode,
		"needs node_templates with at least one node": "\nnode_templates:",
	})
	assert.Equal(t, "Words", planned(t, "\ndescription: Words\nmetadata: {a: b}\nworkflows:\ninputs:"+anyNode, "").Description)
}

func TestAnotherLanguageGetsOneProblem(t *testing.T) {
	_, _, err := blueprint.Parse("b.yaml", []byte("tosca_definitions_version: tosca_2_0\nservice_template: {}"))
	assert.Len(t, problemsOf(t, err), 1)
}
