package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

const types = `
node_types:
  child:
    derived_from: parent
    properties:
      replaced: {required: false}
      address: {type: secure, default: {port: 443}}
  parent:
    derived_from: cloudify.nodes.Root
    properties:
      replaced: {default: 1}
      whole: {default: {a: 1, b: 2}}
      nothing: {type: integer, default: null}
      address: {type: secure, default: {host: parent.example}}
      unused: {type: plain, required: false}
data_types:
  secure: {derived_from: plain, properties: {tls: {type: boolean, default: true}}}
  plain: {properties: {host: {type: string}, port: {type: integer, default: 80}}}`

func TestPropertiesAreInheritedAndMerged(t *testing.T) {
	node := app(t, planned(t, types+`
node_templates:
  app: {type: child, properties: {whole: {a: 5}, address: {tls: false}}}`, ""))

	assert.Equal(t, []string{"parent", "cloudify.nodes.Root"}, node.Ancestors)
	assert.JSONEq(t, `{
		"whole": {"a": 5}, "nothing": null, "unused": {"port": 80},
		"address": {"host": "parent.example", "port": 443, "tls": false}
	}`, asJSON(t, node.Properties))
}

func TestBadProperties(t *testing.T) {
	of := func(properties string) string {
		return types + "\nnode_templates: {app: {type: child, properties: " + properties + "}}"
	}
	assertRefused(t, map[string]string{
		`node "app" has no property "wholle" (did you mean "whole"?)`:      of("{wholle: 1}"),
		`property "address" of node "app" has no field "prot"`:             of("{address: {prot: 1}}"),
		`field "port" of property "address" of node "app" must be an inte`: of("{address: {port: '1'}}"),
		`property "nothing" of node "app" must be an integer, not null`:    of("{nothing: null}"),
		`field "host" of property "unused" of node "app" is required`:      of("{unused: {}}"),
		`the properties of node "app" must be a map, not a list`:           of("[]"),
		`property "image" of node "app" is required`:                       "\nnode_templates: {app: {type: dcae.nodes.ContainerizedComponent}}",
		`(the type clamp.nodes.policy has one)`:                            "\nnode_templates: {app: {type: dcae.nodes.policy, properties: {policy_model_id: m}}}",
		`field "f" of property "p" of node "app" is required`: `
data_types: {d: {properties: {f: {}}}}
node_types: {n: {properties: {p: {type: d}}}}
node_templates: {app: {type: n}}`,
	})
}

func TestBadTypes(t *testing.T) {
	assertRefused(t, map[string]string{
		"types refer to each other in a cycle: a -> b -> a": "\nnode_types: {a: {derived_from: b}, b: {derived_from: a}}" + anyNode,
		"types refer to each other in a cycle: d -> d":      "\ndata_types: {d: {properties: {next: {type: d}}}}" + anyNode,
		`unknown node type "Root" (did you mean "cloudify.nodes.Root"?)`: `
node_types: {a: {derived_from: Root}}
node_templates: {app: {type: a, properties: {unjudged: 1}}}`,
		`"dcae.nodes.Topic" is built in and cannot be redefined`: "\nnode_types: {dcae.nodes.Topic: {}}" + anyNode,
		`data type "list" has the name of a primitive type`:      "\ndata_types: {list: {}}" + anyNode,
		`the default of property "p" of node type "a" must be a`: "\nnode_types: {a: {properties: {p: {type: list, default: 1}}}}" + anyNode,
		`node "app" needs a type`:                                "\nnode_templates: {app: {}}",
	})
}

func TestResultsOfFunctionsAreNotRefused(t *testing.T) {
	component := func(properties string) string {
		return "\ninputs: {x: {default: '2'}}\nnode_templates: {app: {type: dcae.nodes.ContainerizedComponent, properties: {image: i, " + properties + "}}}"
	}
	assert.Equal(t, "2", app(t, planned(t, component("replicas: {get_input: x}"), "")).Properties["replicas"])
	assertWarned(t, map[string]string{
		`property "log_info" of node "app" should be a map, but this function gives text`: component("log_info: {get_input: x}"),
		`field "use_tls" of property "tls_info" of node "app" should be a boolean`:        component("tls_info: {use_tls: {get_input: x}}"),
		`"endpoint" has no effect directly in docker_config`:                              component("docker_config: {endpoint: /}"),
		`"healthCheck" has no effect in docker_config (did you mean "healthcheck"?)`:      component("docker_config: {healthCheck: {}}"),
	})
}
