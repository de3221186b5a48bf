package activities

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	startComponent = "StartComponent"
	applyComponent = "ApplyComponent"
	componentKind  = "component"
)

func componentDomain() domain {
	d := domain{
		nodeTypes: map[string]func(*draft){},
		steps:     map[string]stepFunc{startComponent: (*step).start, applyComponent: (*step).apply},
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
	var at placement
	switch {
	case d.node.Machine != "":
		at.pool = d.sshPool()
		at.host, err = d.site.Clouds.PlannedDocker(d.node.Machine)
	case c.ForDocker:
		at, err = d.plannedDockerHost()
	case c.Image != "": // otherwise it is missing, which is already noted, or only known at run time
		at, err = d.site.Runtimes.place(c)
	}
	d.host = at.host
	// Where the place is only known at run time, the step finds it and moves to its pool.
	d.add(starting, startComponent, cmp.Or(at.pool, RuntimePool), "Start %s", d.node.Name)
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
	component, node, err := s.component(ctx)
	var at placement
	if err == nil && node.Machine == "" {
		at, err = s.place(ctx, component, node)
	}
	if err != nil {
		return "", err
	}
	if namer, ok := at.host.(runtime.Namer); ok {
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

// place is for a component that is not on a machine. It needs no credentials.
func (s *step) place(ctx context.Context, c nodes.Component, node plan.Node) (placement, error) {
	if c.ForDocker {
		return s.dockerHost(ctx, node)
	}
	return s.site.Runtimes.place(c)
}

func (s *step) placedComponent(ctx context.Context) (nodes.Component, runtime.Runtime, error) {
	c, node, err := s.component(ctx)
	if err != nil {
		return c, nil, err
	}
	if node.Machine != "" {
		on, err := s.connectToHost(ctx, node)
		if err != nil {
			return c, nil, err
		}
		host, err := on.Docker()
		return c, host, err
	}
	at, err := s.place(ctx, c, node)
	if err != nil {
		return c, nil, err
	}
	return c, at.host, belongsTo(ctx, at.pool)
}

func (s *step) start(ctx context.Context) error {
	return s.launch(ctx, runtime.Runtime.Start)
}

// apply is start for a component that may be running already, in another make.
func (s *step) apply(ctx context.Context) error {
	return s.launch(ctx, func(host runtime.Runtime, ctx context.Context, c runtime.Component) error {
		keeper, ok := host.(runtime.Keeper)
		if !ok {
			return fault.Permanentf("%s cannot change a component in place", host.Target())
		}
		return keeper.Apply(ctx, c)
	})
}

func (s *step) launch(ctx context.Context, call func(runtime.Runtime, context.Context, runtime.Component) error) error {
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
		func(ctx context.Context) error { return call(host, ctx, component.Component) })
	if err != nil {
		return err
	}
	// In a change, the resource may be as old as the install, and max_wait counts from the step.
	began := resource.RecordedAt
	if s.operation.Kind.Revises() {
		began = activity.GetInfo(ctx).ScheduledTime
	}
	addresses, err := s.awaitReady(ctx, host, component, began)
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
