package blueprint_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	vm        = "type: cloudify.nodes.Compute, properties: {cloud: lab, template: small}"
	rootType  = "type: cloudify.nodes.Root"
	component = "type: dcae.nodes.ContainerizedApplication, properties: {name: n, image: i}"
)

func inside(target string) string {
	return ", relationships: [{type: cloudify.relationships.contained_in, target: " + target + "}]"
}

func running(operations string) string {
	return ", interfaces: {cloudify.interfaces.lifecycle: {" + operations + "}}"
}

// onMachine returns a node named app that is contained in a machine.
func onMachine(template string) string {
	return "\nnode_templates: {vm: {" + vm + "}, app: {" + template + inside("vm") + "}}"
}

func TestNodesArePlacedOnMachines(t *testing.T) {
	for _, machines := range []int{0, 3} {
		p, warnings, err := compile(t, `
tosca_definitions_version: cloudify_dsl_1_3
imports: [plugin:k8splugin, plugin:dockerplugin]
inputs: {machines: {}}
node_templates:
  app: {`+rootType+inside("server")+`, instances: {deploy: 5}}
  server: {`+rootType+inside("vm")+`, instances: {deploy: 2}}
  vm: {`+vm+`, instances: {deploy: {get_input: machines}}}
  pod: {`+component+inside("vm")+`}
  container: {type: dcae.nodes.DockerContainer, properties: {name: n, image: i}`+inside("vm")+`}
  beside: {`+rootType+`, relationships: [{type: cloudify.relationships.depends_on, target: vm}]}
outputs:
  address: {value: {get_attribute: [vm, public_ip]}}`, fmt.Sprintf(`{"machines": %d}`, machines))
		require.NoError(t, err)
		assert.Empty(t, warnings)

		for name, each := range map[string]int{"vm": 1, "server": 2, "app": 10, "pod": 1, "container": 1} {
			n, _ := p.Node(name)
			assert.Equal(t, []any{"vm", each, each * machines}, []any{n.Machine, n.PerMachine, n.Instances}, name)
		}
		beside, _ := p.Node("beside")
		assert.Empty(t, beside.Machine)
		assert.Zero(t, beside.PerMachine)
	}
}

func TestScriptsAreInheritedReplacedAndSwitchedOff(t *testing.T) {
	p := planned(t, `
node_types:
  parent:
    derived_from: cloudify.nodes.Root
    interfaces:
      cloudify.interfaces.lifecycle:
        precreate: parent/precreate.sh
        create: {implementation: parent/create.sh, inputs: {kept: {default: 1}}}
        configure: {implementation: parent/configure.sh, inputs: {needed: {}}}
        start: parent/start.sh
        stop: parent/stop.sh
        delete: {implementation: parent/delete.sh, inputs: {needed: {}}}
  child:
    derived_from: parent
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {port: {default: 80}}}
        stop: ""
node_templates:
  vm: {`+vm+running("poststart: /opt/ready")+`}
  app: {type: child`+inside("vm")+running("create: {inputs: {added: 2}}, configure: own.sh, delete: {}, postdelete: {implementation: script.script_runner.tasks.run, inputs: {script: date}}")+`}`, "")

	assert.Equal(t, map[string]string{"poststart": "/opt/ready"}, p.Nodes[0].Implementations)
	assert.Equal(t, map[string]string{
		"precreate": "parent/precreate.sh", "create": "parent/create.sh", "configure": "own.sh", "start": "parent/start.sh",
		"postdelete": "script.script_runner.tasks.run",
	}, app(t, p).Implementations)
	assert.JSONEq(t, `{"create": {"kept": 1, "added": 2}, "start": {"port": 80}, "postdelete": {"script": "date"}}`, asJSON(t, app(t, p).OperationInputs))
}

func TestAcceptedImplementations(t *testing.T) {
	for _, implementation := range []string{
		"install", "install.v2.sh", "Install.PS1", "./my.task", "scripts/a..b", `C:\setup\run.exe`,
		"fabric.fabric_plugin.tasks.run_script", "fabric.fabric_plugin.tasks.run_commands",
	} {
		p := planned(t, onMachine(rootType+running("create: '"+implementation+"'")), "")
		assert.Equal(t, implementation, app(t, p).Implementations["create"])
	}
}

func TestScriptPluginsCanBeImported(t *testing.T) {
	for _, location := range []string{
		"plugin:cloudify-fabric-plugin?version=2.0.7", "plugin:cloudify-script-plugin", "plugin:script?version=1",
		"https://example.org/spec/fabric-plugin/1.5/plugin.yaml", "https://example.org/spec/script-plugin/1.4/plugin.yaml",
	} {
		_, warnings, err := compile(t, importing(location, "vm: {"+vm+"}"), "")
		assert.NoError(t, err, location)
		assert.Empty(t, warnings, location)
	}
}

func TestScriptsAndMachinesThatAreRefused(t *testing.T) {
	const scripted = "\nnode_types: {s: {derived_from: cloudify.nodes.Root" + ", interfaces: {cloudify.interfaces.lifecycle: {create: a.sh}}}}"
	compute := func(properties string) string {
		return "\nnode_templates: {vm: {type: cloudify.nodes.Compute, properties: {" + properties + "}}}"
	}
	assertRefused(t, map[string]string{
		`"a.sh": scripts run only in a Compute node that names a cloud`: "\nnode_templates: {app: {" + rootType + running("create: a.sh") + "}}",
		`operation "create" of node "app" cannot run "a.sh"`:            scripted + "\nnode_templates: {app: {type: s}}",
		`never for a DCAE type`:                                         onMachine(component + running("configure: a.sh")),
		`operation "create" of node type "d" cannot run "a.sh"`:         "\nnode_types: {d: {derived_from: dcae.nodes.ContainerizedComponent" + running("create: a.sh") + "}}" + anyNode,
		`only for a node's operations in`:                               onMachine(rootType + ", interfaces: {cloudify.interfaces.monitoring: {start: a.sh}}"),
		`(did you mean "create"?)`:                                      onMachine(rootType + running("craete: a.sh")),
		`"establish" of the relationship of node "app" cannot`:          "\nnode_templates: {vm: {" + vm + "}, app: {" + rootType + ", relationships: [{type: cloudify.relationships.contained_in, target: vm, source_interfaces: {cloudify.interfaces.relationship_lifecycle: {establish: a.sh}}}]}}",
		`cannot hold ".."`:                                              onMachine(rootType + running(`create: 'a\..\b.sh'`)),
		`cannot be a URL`:                                               onMachine(rootType + running("create: 'https://example.org/a.sh'")),
		`must name a file`:                                              onMachine(rootType + running("create: scripts/")),
		`must be one line`:                                              onMachine(rootType + running(`create: "cd /\nls"`)),
		`the only plugin tasks that run are`:                            onMachine(rootType + running("create: openstack.nova_plugin.server.create")),
		`cannot be contained in the machine "vm"`:                       "\nnode_templates: {vm: {" + vm + "}, a: {" + rootType + inside("vm") + "}, b: {" + vm + inside("a") + "}}",
		`property "cloud" of node "vm" must be known before`:            compute("cloud: {get_secret: c}"),
		`property "template" of node "vm" must be known before`:         compute("cloud: c, template: {get_attribute: [SELF, t]}"),
		`property "scaling" of node "vm" must be known before`:          compute("cloud: c, scaling: {max: {get_secret: m}}"),
		`unknown node type "cloudify.nodes.Comptue"`:                    "\nnode_templates: {vm: {type: cloudify.nodes.Comptue}, app: {" + rootType + inside("vm") + running("create: a.sh") + "}}",
		`limit of 10000 instances on one machine`: "\nnode_templates: {vm: {" + vm + ", instances: {deploy: 0}}, a: {" + rootType + inside("vm") +
			", instances: {deploy: 200}}, b: {" + rootType + inside("a") + ", instances: {deploy: 200}}}",
	})
}

func TestTheCloudMayComeFromAnInput(t *testing.T) {
	const machine = "\ninputs: {cloud: {}}\nnode_templates:\n  vm: {type: cloudify.nodes.Compute, properties: {cloud: {get_input: cloud}, template: t}}"
	scripted := machine + "\n  app: {" + rootType + inside("vm") + running("create: a.sh") + "}"

	assert.Equal(t, "vm", app(t, planned(t, scripted, `{"cloud": "lab"}`)).Machine)

	_, _, err := compile(t, header+scripted, `{"cloud": ""}`)
	assert.ErrorContains(t, err, "scripts run only in a Compute node that names a cloud")

	_, _, err = compile(t, header+scripted, `{"cloud": {"get_secret": "c"}}`)
	assert.ErrorContains(t, err, "must be known before the install")

	p, warnings, err := compile(t, header+machine, `{"cloud": ""}`)
	require.NoError(t, err)
	assert.Empty(t, p.Nodes[0].Machine)
	assert.Equal(t, []string{`b.yaml:5:3: node "vm" does nothing: set its properties cloud and template to get a machine`}, lines(warnings))
}

func TestASketchDoesNotMisstateTheNumberOfMachines(t *testing.T) {
	b, _, err := blueprint.Parse("b.yaml", []byte(header+`
inputs: {count: {default: 4}}
node_templates:
  vm: {type: cloudify.nodes.Compute, properties: {cloud: c, scaling: {min: 3}}, instances: {deploy: {get_input: count}}}`))
	require.NoError(t, err)
	minimum := func(n plan.Node) string { return asJSON(t, n.Properties["scaling"]) }

	known := b.Sketch("?", true).Nodes[0]
	assert.Equal(t, 4, known.Instances)
	assert.JSONEq(t, `{"min": 3}`, minimum(known))
	assert.JSONEq(t, `{"min": "?"}`, minimum(b.Sketch("?", false).Nodes[0]))
}
