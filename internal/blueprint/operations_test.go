package blueprint_test

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOperationInputsMergeByTopLevelKey(t *testing.T) {
	node := app(t, planned(t, `
node_types:
  parent:
    derived_from: dcae.nodes.ContainerizedApplication
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {replaced: {default: 1}}}
        stop: {inputs: {kept: {default: 1}}}
  child:
    derived_from: parent
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {envs: {default: {A: a}}, max_wait: {default: 9}}}
node_templates:
  app:
    type: child
    properties: {name: n, image: i}
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {envs: {B: b}, ports: [80:0]}}
      dcae.interfaces.update:
        update_image: {inputs: {max_wait: 5}}`, ""))

	assert.JSONEq(t, `{
		"start": {"envs": {"B": "b"}, "max_wait": 9, "ports": ["80:0"]},
		"stop": {"kept": 1},
		"dcae.interfaces.update.update_image": {"max_wait": 5}
	}`, asJSON(t, node.OperationInputs))
}

func withLifecycle(operations string) string {
	return withInterfaces("cloudify.interfaces.lifecycle: {" + operations + "}")
}

func withInterfaces(interfaces string) string {
	return "\nnode_templates: {app: {type: dcae.nodes.ContainerizedApplication, properties: {name: n, image: i}, interfaces: {" + interfaces + "}}}"
}

func TestOperationsThatCannotBeHonoured(t *testing.T) {
	assertRefused(t, map[string]string{
		`operation "start" of node "app" cannot run "start.sh"`:    withLifecycle("start: start.sh"),
		`operation "configure" of node "app" cannot run "k8s.x"`:   withLifecycle("configure: {implementation: k8s.x}"),
		`"stop" of node "app" is built in and cannot be switched`:  withLifecycle("stop: {}"),
		`"input" in operation "start" of node "app" (did you mean`: withLifecycle("start: {input: {}}"),
		`operation "i.o" of node type "n" cannot run "p.task"`:     "\nnode_types: {n: {interfaces: {i: {o: p.task}}}}" + anyNode,
	})
	assertWarned(t, map[string]string{
		`is ignored: the built-in operation runs`:             withLifecycle("start: k8s.k8splugin.create_and_start_container"),
		`max_retries is ignored`:                              withLifecycle("start: {max_retries: 3}"),
		`"configure" of node "app" does nothing`:              withLifecycle("configure: {inputs: {a: 1}}"),
		`its inputs have no effect (did you mean "start"?)`:   withLifecycle("sttart: {inputs: {a: 1}}"),
		`(did you mean "cloudify.interfaces.lifecycle"?)`:     withInterfaces("cloudify.interface.lifecycle: {start: {inputs: {a: 1}}}"),
		`does nothing: set its properties cloud and template`: "\nnode_templates: {host: {type: cloudify.nodes.Compute}}",
	})
}
