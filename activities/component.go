package activities

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

func (a *Activities) prepareComponent(node plan.Node, owner runtime.Owner, instance store.Instance) preparation {
	component, findings := nodes.DecodeComponent(node, owner)
	p := preparation{Findings: findings, name: component.Name}
	if component.Config != nil {
		p.steps = append(p.steps, newStep(publishConfiguration, WorkflowPool, instance, "Publish the configuration and policies of %s", node.Name))
	}
	p.steps = append(p.steps, newStep(startComponent, RuntimePool, instance, "Start %s", node.Name))

	if component.Image == "" {
		return p // it is missing, which is already noted, or only known at run time
	}
	host, err := a.runtimeFor(component.Image)
	if err != nil {
		p.Problemf("%v", err)
		return p
	}
	for _, problem := range host.Check(component.Component) {
		p.Problemf("%v", problem)
	}
	return p
}

// selective is a runtime that serves only some images.
type selective interface {
	Serves(image string) bool
}

func (a *Activities) runtimeFor(image string) (runtime.Runtime, error) {
	for _, candidate := range a.site.Runtimes {
		if s, ok := candidate.(selective); !ok || s.Serves(image) {
			return candidate, nil
		}
	}
	return nil, fault.Permanentf("nothing here can run image %s: map it to a program under process.images, or configure kubernetes", image)
}

func (s *step) component(ctx context.Context) (nodes.Component, plan.Node, error) {
	owner := s.owner(s.operation.DeploymentID, s.operation.Incarnation, s.instance)
	return decodeNode(ctx, s, func(node plan.Node) (nodes.Component, nodes.Findings) { return nodes.DecodeComponent(node, owner) })
}

func (s *step) start(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	host, err := s.runtimeFor(component.Image)
	if err != nil {
		return err
	}
	resource, err := s.create(ctx, creation{kind: componentKind, name: node.Name, target: host.Target(), handle: component.Owner},
		func(ctx context.Context) error { return host.Start(ctx, component.Component) })
	if err != nil {
		return err
	}
	addresses, err := s.awaitReady(ctx, host, component, resource.RecordedAt)
	if err != nil {
		return err
	}
	s.report(ctx, store.Info, fmt.Sprintf("%s is ready as %s", node.Name, component.Name))
	return s.store.SetAttribute(ctx, s.operation.Incarnation, s.instance, store.AddressesAttribute, addresses)
}

func (a *Activities) stop(ctx context.Context, r store.Resource) error {
	i := slices.IndexFunc(a.site.Runtimes, func(host runtime.Runtime) bool { return a.sameTarget(r.Target, host.Target()) })
	if i < 0 {
		var configured []string
		for _, host := range a.site.Runtimes {
			configured = append(configured, host.Target())
		}
		return movedError(r, configured...)
	}
	host := a.site.Runtimes[i]
	owner, err := handleOf[runtime.Owner](a, r, host.Target())
	if err != nil {
		return err
	}
	return host.Remove(ctx, owner)
}
