package activities

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	startComponent = "StartComponent"
	componentKind  = "component"
)

func componentDomain() domain {
	d := domain{
		nodeTypes: map[string]func(*draft){},
		steps:     map[string]stepFunc{startComponent: (*step).start},
		resources: map[string]resourceKind{componentKind: {"RemoveComponent", RuntimePool, "Stop and remove %s", (*step).stop}},
	}
	for _, nodeType := range nodes.ComponentTypes() {
		d.nodeTypes[nodeType] = draftComponent
	}
	return d
}

func draftComponent(d *draft) {
	c := read(d, func(node plan.Node) (nodes.Component, nodes.Findings) { return nodes.DecodeComponent(node, d.owner) })
	d.component = &c
	if c.Config != nil {
		d.add(publishing, publishConfiguration, WorkflowPool, "Publish the configuration and policies of %s", d.node.Name)
	}
	var err error
	pool := RuntimePool
	switch {
	case d.node.Machine != "":
		pool = SSHPool
		d.host, err = d.site.Clouds.PlannedDocker(d.node.Machine)
	case c.ForDocker:
		d.host, err = d.plannedDockerHost()
	case c.Image != "": // otherwise it is missing, which is already noted, or only known at run time
		d.host, err = d.site.Runtimes.place(c)
	}
	d.add(starting, startComponent, pool, "Start %s", d.node.Name)
	if err != nil {
		d.Problemf("%v", err)
	}
	for _, problem := range d.site.Runtimes.check(d.host, c) {
		d.Problemf("%s", problem)
	}
	if adviser, ok := d.host.(runtime.Adviser); ok {
		d.Warnings = append(d.Warnings, adviser.Warnings(c.Component)...)
	}
}

// finishComponent adds what follows from the relationships to and from a component.
func finishComponent(d *draft) {
	if len(d.byPhase[establishing]) > 0 && d.component.Config != nil {
		d.byPhase[publishing][0].Activity = publishFirstConfiguration
		d.add(finishing, publishConfiguration, WorkflowPool, "Complete the configuration of %s", d.node.Name)
	}
	if d.component.ForDocker || d.sought[d.node.Name] {
		d.add(finishing, registerComponent, WorkflowPool, "Register %s in the service catalog", d.node.Name)
	}
}

// addressKnownEarly reports whether step.address can answer before the component has started.
func (d *draft) addressKnownEarly() bool {
	_, named := d.host.(runtime.Namer)
	return named
}

// address returns the host:port that reaches the step's own component, or "" if there is none yet.
func (s *step) address(ctx context.Context) (string, error) {
	component, host, err := s.placedComponent(ctx)
	if err != nil {
		return "", err
	}
	if namer, ok := host.(runtime.Namer); ok {
		return namer.Address(component.Component), nil
	}
	var addresses []string
	if _, err := s.get(ctx, s.instance, store.AddressesAttribute, &addresses); err != nil || len(addresses) == 0 {
		return "", err
	}
	return addresses[0], nil
}

func (s *step) component(ctx context.Context) (nodes.Component, plan.Node, error) {
	c, node, err := decodeNode(ctx, s, func(node plan.Node) (nodes.Component, nodes.Findings) { return nodes.DecodeComponent(node, s.owner()) })
	c.SecretEnv = secretEnv(c.Env, s.secrets.In)
	if err == nil && c.Config != nil {
		err = s.admitToBinding(ctx, &c, node)
	}
	return c, node, err
}

// secretEnv returns the sorted names of the variables whose values hold a secret.
func secretEnv(env map[string]string, holdsSecret func(value string) bool) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(env)), func(name string) bool { return !holdsSecret(env[name]) })
}

func (s *step) placedComponent(ctx context.Context) (c nodes.Component, host runtime.Runtime, err error) {
	c, node, err := s.component(ctx)
	switch {
	case err != nil:
	case node.Machine != "":
		var on *session
		if on, err = s.connectToHost(ctx, node); err == nil {
			host, err = on.Docker()
		}
	case c.ForDocker:
		host, err = s.dockerHost(ctx, node)
	default:
		host, err = s.site.Runtimes.place(c)
	}
	return c, host, err
}

func (s *step) start(ctx context.Context) error {
	component, host, err := s.placedComponent(ctx)
	if err != nil {
		return err
	}
	// Admission could not see the values that came from run-time functions.
	if problems := s.site.Runtimes.check(host, component); len(problems) > 0 {
		return fault.Permanentf("%s", strings.Join(problems, "; "))
	}
	if preparer, ok := host.(runtime.Preparer); ok {
		if err := preparer.Prepare(ctx, component.Component); err != nil {
			return err
		}
	}
	resource, err := s.create(ctx, creation{kind: componentKind, name: s.instance.Node, target: host.Target(), handle: component.Owner},
		func(ctx context.Context) error { return host.Start(ctx, component.Component) })
	if err != nil {
		return err
	}
	addresses, err := s.awaitReady(ctx, host, component, resource.RecordedAt)
	if err != nil {
		return err
	}
	s.report(ctx, store.Info, fmt.Sprintf("%s is ready as %s", s.instance.Node, component.Name))
	return s.store.SetAttribute(ctx, s.operation.Incarnation, s.instance, store.AddressesAttribute, addresses)
}

func (s *step) stop(ctx context.Context, r store.Resource) error {
	host, err := s.runtimeAt(ctx, r)
	if err != nil {
		return err
	}
	owner, err := handleOf[runtime.Owner](s, r, host.Target())
	if err != nil {
		return err
	}
	return host.Remove(ctx, owner)
}
