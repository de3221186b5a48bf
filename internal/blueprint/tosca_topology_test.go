package blueprint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
)

const servers = `node_types:
  Server:
    properties: {zone: {type: string, default: a}}
    attributes: {ip: {type: string}}
    capabilities: {host: {type: Container, occurrences: [0, 2]}, web: {type: Endpoint, valid_source_types: [App]}}
    ` + created + `
  App:
    properties: {x: {required: false}, where: {type: Credential, required: false}}
    requirements:
      - host: {capability: Container, relationship: HostedOn}
      - peer: {capability: Endpoint, relationship: ConnectsTo, occurrences: [0, UNBOUNDED]}
    ` + created

const twoServers = "a: {type: Server}, b: {type: Server, properties: {zone: b}, capabilities: {host: {properties: {mem_size: 2 GB}}, web: {properties: {port: 80}}}}, "

func TestTOSCARequirements(t *testing.T) {
	for templates, want := range map[string][]string{
		"a: {type: Server}, app: {type: App}":                                                                        {"a"},
		twoServers + "app: {type: App, requirements: [host: b]}":                                                     {"b"},
		twoServers + "app: {type: App, requirements: [host: a, peer: a, peer: {node: b, capability: web}]}":          {"a", "b"},
		twoServers + "app: {type: App, requirements: [host: {node: Server, node_filter: {properties: [zone: b]}}]}":  {"b"},
		twoServers + "app: {type: App, requirements: [host: a, dependency: {node: b, relationship: ConnectsTo}]}":    {"a", "b"},
		twoServers + "app: {type: App, requirements: [host: {node_filter: {capabilities: [" + enoughMemory + "]}}]}": {"b"},
	} {
		node := app(t, toscaPlan(t, servers+topology(templates)))
		assert.Equal(t, want, node.DependsOn, templates)
		assert.Empty(t, node.Uncreatable)
	}
}

const enoughMemory = "host: {properties: [mem_size: {greater_or_equal: 512 MB}]}"

func TestTOSCAMistakesInTopologies(t *testing.T) {
	on := func(requirements string) string {
		return servers + topology(twoServers+"app: {type: App, requirements: ["+requirements+"]}")
	}
	assertTOSCARefused(t, map[string]string{
		`has no requirement "hots" (did you mean "host"?)`: on("hots: a"),
		`there is no node or node type "c"`:                on("host: c"),
		"more often than its occurrences allow (1)":        on("host: a, host: b"),
		`it has no capability "wep" (did you mean "web"?)`: on("host: a, peer: {node: a, capability: wep}"),
		"the valid_target_types of":                        on("host: {node: a, relationship: ConnectsTo}"),
		"more relationships than its occurrences allow":    servers + topology("a: {type: Server}, x: {type: App}, y: {type: App}, z: {type: App}"),
		`valid_source_types of its capability "web" (App)`: servers + topology("a: {type: Server}, x: {type: Root, requirements: [dependency: {node: a, capability: web}]}"),
		"depend on each other in a cycle":                  topology("a: {type: Root, requirements: [dependency: a]}"),
		`has no operation "craete" (did you mean`:          typed("interfaces: {Standard: {craete: http}}", ""),
		`interface "standard" of node type "T" is unknown`: typed("interfaces: {standard: {create: http}}", ""),
		`has no input "bdy" (did you mean "body"?)`:        typed("interfaces: {Standard: {create: {implementation: http, inputs: {bdy: 1}}}}", ""),
		"must be [SELF, attribute]":                        typed("interfaces: {Standard: {create: {implementation: http, outputs: {a: b}}}}", ""),
		`input "url" of operation "create" of node "app"`:  typed("interfaces: {Standard: {create: {implementation: http, inputs: {url: {type: string}}}}}", ""),
		"is built in and cannot be replaced":               topology("a: {type: dcae.nodes.ContainerizedApplication, properties: {name: a, image: i}, interfaces: {Standard: {start: http}}}"),
		`has no attribute "pi"`:                            servers + topology("a: {type: Server}", "outputs: {o: {value: {get_attribute: [a, pi]}}}"),
		"get_operation_output: there is no node":           topology("", "outputs: {o: {value: {get_operation_output: [a, Standard, create, x]}}}"),
		`"get input" should be written get_input`:          topology("", "inputs: {a: {default: 1}}", "outputs: {o: {value: {get input: a}}}"),
		`a node cannot be named "(service)"`:               topology("(service): {type: Root}"),
	})
}

func TestTOSCAFunctions(t *testing.T) {
	for function, want := range map[string]string{
		"{get_property: [b, web, port]}":                        `80`,
		"{get_property: [SELF, peer, port]}":                    `80`,
		"{get_property: [SELF, peer, zone]}":                    `"b"`,
		"{get_property: [HOST, zone]}":                          `"a"`,
		"[{get_property: [SELF, where, user]}]":                 `[null]`,
		"{get_attribute: [b, web, port]}":                       `80`,
		"{get_attribute: [HOST, ip]}":                           `{"get_attribute":["a","ip"]}`,
		"{get_attribute: [SELF, peer, ip]}":                     `{"get_attribute":["b","ip"]}`,
		"{get_attribute: [SELF, tosca_name]}":                   `{"get_attribute":["SELF","tosca_name"]}`,
		"{concat: [true, {get_property: [SELF, where]}]}":       `"true"`,
		"{join: [[a, 1], '-']}":                                 `"a-1"`,
		"{join: [[a, {get_secret: s}], '-']}":                   `{"concat":["a","-",{"get_secret":"s"}]}`,
		"{token: [{concat: [a, ':', b]}, ':/', 1]}":             `"b"`,
		"{token: only data when it does not hold its own list}": `{"token":"only data when it does not hold its own list"}`,
	} {
		p := toscaPlan(t, servers+topology(twoServers+"app: {type: App, requirements: [host: a, peer: b], properties: {x: "+function+"}}"))
		assert.JSONEq(t, want, asJSON(t, app(t, p).Properties["x"]), function)
	}
}

func TestJoinIsDataInCloudify(t *testing.T) {
	assert.JSONEq(t, `{"join":[["a"],"-"]}`, config(t, planned(t, holding("{join: [[a], '-']}"), "")))
}

func TestTOSCAOperationsAreInheritedAndRefined(t *testing.T) {
	p := toscaPlan(t, `
relationship_types:
  Registers:
    derived_from: DependsOn
    properties: {role: {type: string}}
    interfaces:
      Configure:
        add_target: {implementation: http, inputs: {body: [{get_property: [SELF, role]}, {get_attribute: [SOURCE, tosca_id]}, {get_attribute: [TARGET, tosca_id]}]}}
node_types:
  Parent:
    interfaces:
      Standard:
        inputs: {url: {type: string, default: "http://one"}}
        operations:
          create: {implementation: {primary: http}, inputs: {method: {type: string, default: PUT}, body: {type: gold}}, outputs: {id: [SELF, id]}}
  T: {derived_from: Parent, interfaces: {Standard: {delete: http}}}`+topology(
		`b: {type: Root}, app: {type: T, interfaces: {Standard: {inputs: {url: "http://two"}, create: {inputs: {method: POST}}}},
      requirements: [dependency: b, dependency: {node: b, relationship: as_peer}]}`,
		"relationship_templates: {as_peer: {type: Registers, properties: {role: peer}}}"))
	assert.JSONEq(t, `[
		{"operation": "create", "inputs": {"url": "http://two", "method": "POST", "body": {"type": "gold"}}, "outputs": {"id": "id"}},
		{"operation": "delete", "inputs": {"url": "http://two"}},
		{"operation": "add_target", "requirement": "dependency_2",
		 "inputs": {"body": ["peer", {"get_attribute": ["SELF", "tosca_id"]}, {"get_attribute": ["b", "tosca_id"]}]}}]`, asJSON(t, app(t, p).Calls))
}

func TestDCAETypesWorkInTOSCA(t *testing.T) {
	node := app(t, toscaPlan(t, topology(`topic: {type: dcae.nodes.Topic, properties: {topic_name: t}},
    app: {type: dcae.nodes.ContainerizedServiceComponent, properties: {image: i, service_component_type: c},
      interfaces: {Standard: {start: {inputs: {ports: ["80:0"]}}}},
      requirements: [dependency: {node: topic, relationship: dcae.relationships.publish_events}]}`)))
	assert.Empty(t, node.Uncreatable)
	assert.JSONEq(t, `{"start": {"ports": ["80:0"]}}`, asJSON(t, node.OperationInputs))
	assert.True(t, node.Relationships[0].Is("dcae.relationships.publish_events"))
}

func TestUncreatable(t *testing.T) {
	for body, want := range map[string]string{
		topology("app: {type: Root}"):                          "",
		topology("app: {type: onap.nodes.PNF}"):                "",
		typed("", "metadata: {type: PNF}"):                     "",
		typed("", created):                                     "",
		typed("", ""):                                          "its type T has no operation that Loopwright can run: give it an http operation",
		typed("", "metadata: {type: VF}"):                      "it is a Heat VNF, which Loopwright cannot create",
		typed(created, "interfaces: {Standard: {stop: a.sh}}"): `its operation stop is implemented by "a.sh", and Loopwright runs only http operations`,
		servers + topology("app: {type: App}"):                 `no node of the template meets its requirement "host": name the target`,
		servers + topology(twoServers+"app: {type: App}"):      `several nodes of the template meet its requirement "host": name the target`,
		topology("b: {type: Root}, app: {type: Root, requirements: [dependency: {node: b, relationship: {interfaces: {Configure: {add_source: a.sh}}}}]}"): `its operation add_source is implemented by "a.sh", and Loopwright runs only http operations`,
	} {
		assert.Equal(t, want, app(t, toscaPlan(t, body)).Uncreatable, body)
	}
	assert.True(t, app(t, toscaPlan(t, typed("", "metadata: {type: PNF}"))).Is("onap.nodes.PNF"))
}

func TestASubstitutingTopologyIsInlined(t *testing.T) {
	const box = toscaVersion + `
node_types:
  Box: {properties: {label: {type: string}}, requirements: [uplink: Node]}
  Part: {properties: {x: {required: false}}, requirements: [out: {capability: Node, occurrences: [0, 1]}], ` + created + `}
topology_template:
  inputs: {name: {type: string}, sizes: {type: list, default: [3]}}
  substitution_mappings: {node_type: Box, properties: {label: [name]}, requirements: {uplink: [one, out]}}
  node_templates:
    one: {type: Part, properties: {x: [{get_input: name}, {get_input: [sizes, 0]}]}}
    two: {type: Part, properties: {x: {get_attribute: [one, tosca_id]}}, requirements: [dependency: one]}
  outputs: {id: {value: {get_attribute: [two, tosca_id]}}}`
	outer := toscaVersion + "imports: [box.yaml]" + topology("one: {type: Root}, app: {type: Box, properties: {label: {get_input: name}}, requirements: [uplink: one]}",
		"inputs: {name: {type: string}}", "outputs: {id: {value: {get_attribute: [app, id]}}}")
	p := loaded(t, toscaSource(t, outer, "box.yaml", box), `{"name": "red"}`)

	require.Len(t, p.Nodes, 4)
	assert.Empty(t, app(t, p).Uncreatable)
	assert.Equal(t, []string{"app/one", "app/two", "one"}, app(t, p).DependsOn)
	assert.JSONEq(t, `{"id": {"get_attribute": ["app/two", "tosca_id"]}}`, asJSON(t, app(t, p).Attributes))
	assert.JSONEq(t, `{"x": ["red", 3]}`, asJSON(t, nodeNamed(t, p, "app/one").Properties))
	assert.Equal(t, []string{"app/one", "one"}, nodeNamed(t, p, "app/two").DependsOn)

	allotted := strings.NewReplacer("uplink: Node", "uplink: "+providerCapability, ", requirements: [uplink: one]", "")
	p = loaded(t, toscaSource(t, allotted.Replace(outer), "box.yaml", allotted.Replace(box)), `{"name": "red"}`)
	assert.Contains(t, app(t, p).Uncreatable, `its requirement "uplink" for a provider is mapped`)

	endless := toscaVersion + "node_types: {Box: {}}" + topology("again: {type: Box}", "substitution_mappings: {node_type: Box}")
	_, _, err := load(t, toscaSource(t, toscaVersion+"imports: [box.yaml]"+topology("app: {type: Box}"), "box.yaml", endless), "")
	assert.ErrorContains(t, err, "the topology that stands for Box holds itself")
}

func TestLocatorAndSketchInTOSCA(t *testing.T) {
	b, _, err := blueprint.Load(toscaSource(t, toscaHeader+topology(
		"app: {type: acme.resource.Tunnel, properties: {bandwidth: {get_input: size}, allotment: {provider: {get_secret: s}}}}", "inputs: {size: {type: integer}}")))
	require.NoError(t, err)
	locate := b.Locator()
	assert.Equal(t, "t.yaml:5:78: node app: bandwidth is wrong", locate.Finding("node app: bandwidth is wrong").String())
	assert.Equal(t, "types.yaml:25:21: node app: create.method is wrong", locate.Finding("node app: create.method is wrong").String())
	assert.Equal(t, "t.yaml:5:120: m", locate.Secret("s", "m").String())
	assert.Equal(t, "t.yaml:6:12: m", locate.Input(blueprint.Problem{Input: "size", Message: "m"}, blueprint.Inputs{}).String())

	sketched := app(t, b.Sketch("?", false))
	assert.Equal(t, "?", sketched.Properties["bandwidth"])
	assert.Len(t, sketched.Needs, 1)
}
