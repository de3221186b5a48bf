package blueprint_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
)

// related writes a line of node_templates. Each relationship is "kind target".
func related(name, extra string, relationships ...string) string {
	var items []string
	for _, relationship := range relationships {
		kind, target, _ := strings.Cut(relationship, " ")
		items = append(items, fmt.Sprintf("{type: cloudify.relationships.%s, target: %s}", kind, target))
	}
	return fmt.Sprintf("\n  %s: {type: cloudify.nodes.Root, relationships: [%s], %s}", name, strings.Join(items, ", "), extra)
}

const templates = "\nnode_templates:"

func TestNodesFollowWhatTheyDependOn(t *testing.T) {
	p := planned(t, templates+related("app", "", "connected_to z", "depends_on b", "depends_on z")+related("b", "")+related("z", "")+related("alone", ""), "")

	var names []string
	for _, node := range p.Nodes {
		names = append(names, node.Name)
	}
	assert.Equal(t, []string{"z", "b", "app", "alone"}, names)
	assert.Equal(t, []string{"b", "z"}, app(t, p).DependsOn)
	assert.Len(t, app(t, p).Relationships, 3)
}

func TestRelationshipsOfABlueprintsOwnType(t *testing.T) {
	p := planned(t, `
relationships:
  calls: {derived_from: dcae.relationships.component_connected_to, properties: {port: {}}}
node_templates:
  web: {type: cloudify.nodes.WebServer}
  app:
    type: cloudify.nodes.Root
    relationships:
      - type: calls
        target: web
        properties: {port: {get_property: [TARGET, port]}}
        source_interfaces:
          cloudify.interfaces.relationship_lifecycle: {preconfigure: {inputs: {from: {get_attribute: [SOURCE, ip]}}}}
        target_interfaces:
          cloudify.interfaces.relationship_lifecycle: {preconfigure: {inputs: {to: {get_attribute: [TARGET, ip]}}}}`, "")

	assert.JSONEq(t, `[{
		"type": "calls", "target": "web",
		"ancestors": ["dcae.relationships.component_connected_to", "cloudify.relationships.connected_to", "cloudify.relationships.depends_on"],
		"properties": {"connection_type": "all_to_all", "port": 80},
		"operation_inputs": {"preconfigure": {"from": {"get_attribute": ["app", "ip"]}, "to": {"get_attribute": ["web", "ip"]}}}
	}]`, asJSON(t, app(t, p).Relationships))
}

func TestInstances(t *testing.T) {
	p := planned(t, "\ninputs: {n: }"+templates+
		related("one", "")+
		related("none", "instances: {deploy: 0}")+
		related("hosts", "capabilities: {scalable: {properties: {default_instances: {get_input: n}}}}")+
		related("guests", "instances: {deploy: 2}", "contained_in hosts")+
		related("client", "", "connected_to hosts"), `{"n": "3"}`)

	counts := map[string]int{}
	for _, node := range p.Nodes {
		counts[node.Name] = node.Instances
	}
	assert.Equal(t, map[string]int{"one": 1, "none": 0, "hosts": 3, "guests": 6, "client": 1}, counts)
}

func TestBadGraphs(t *testing.T) {
	assertRefused(t, map[string]string{
		"in a cycle: b -> c -> b":                       templates + related("a", "", "depends_on b") + related("b", "", "depends_on c") + related("c", "", "connected_to b"),
		"in a cycle: a -> a":                            templates + related("a", "", "contained_in a"),
		`there is no node "dbb" (did you mean "db"?)`:   templates + related("a", "", "depends_on dbb") + related("db", ""),
		`(did you mean "cloudify.relationships.depends`: templates + related("a", "", "depend_on b") + related("b", ""),
		`"a" is already contained in "b"`:               templates + related("a", "", "contained_in b", "contained_in c") + related("b", "") + related("c", ""),
		`must be an integer from 0 to 10000`:            templates + related("a", "instances: {deploy: -1}"),
		`sets both instances.deploy and default_inst`:   templates + related("a", "instances: {deploy: 1}, capabilities: {scalable: {properties: {default_instances: 1}}}"),
		`a node cannot be named "SELF"`:                 templates + related("SELF", ""),
		`the relationship of node "a" needs a target`:   templates + "\n  a: {type: cloudify.nodes.Root, relationships: [{type: cloudify.relationships.depends_on}]}",
		`connection_type must be all_to_all or all_to_`: templates + related("a", "", "depends_on b, properties: {connection_type: some}") + related("b", ""),
	})
}
