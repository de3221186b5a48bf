package activities

import (
	"context"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	registerComponent = "RegisterComponent"
	registerService   = "RegisterService"
	catalogEntryKind  = "catalog entry"
)

// catalogDomain lets components find each other: config binding fills a {{...}}
// template from the catalog entries of the names in the component's rels key.
func catalogDomain() domain {
	return domain{
		relationships: map[string]func(*draft, plan.Relationship){nodes.ConnectedToType: draftConnection, nodes.RegisteredToType: draftRegistration},
		steps:         map[string]stepFunc{registerComponent: (*step).registerComponent, registerService: (*step).registerService},
		resources: map[string]resourceKind{
			catalogEntryKind: {"RemoveFromCatalog", WorkflowPool, "Remove %s from the service catalog", (*step).deregisterService},
		},
	}
}

func draftConnection(d *draft, relationship plan.Relationship) {
	override, findings := nodes.DecodeConnection(relationship)
	d.Add(findings)
	target := d.nodes[relationship.Target]
	named := nodes.IsComponent(target) || target.Is(nodes.DockerHostType)
	if d.component == nil || d.component.Config == nil {
		d.Warningf("its connection to %s only orders the two, since it has no configuration to fill in", target.Name)
	} else if !named && override == "" && !plan.Deferred(relationship.OperationInputs["preconfigure"]) {
		d.Warningf("its connection to %s only orders the two, since that is no component and no target_name_override is given", target.Name)
	}
}

func draftRegistration(d *draft, relationship plan.Relationship) {
	service, findings := nodes.DecodeRegistration(relationship)
	d.Add(findings)
	d.add(linking, registerService, WorkflowPool, "Register %s in the service catalog", service.Name)
}

// connectedNames returns the names of all instances that a node is connected to, in the order of its relationships.
func (s *step) connectedNames(ctx context.Context, node plan.Node) (names []string, err error) {
	for _, relationship := range node.Relationships {
		if !relationship.Is(nodes.ConnectedToType) {
			continue
		}
		targets, err := s.namesOf(ctx, relationship)
		if err != nil {
			return nil, err
		}
		for _, name := range targets {
			if !slices.Contains(names, name) {
				names = append(names, name)
			}
		}
	}
	return names, nil
}

func (s *step) namesOf(ctx context.Context, connection plan.Relationship) (names []string, err error) {
	if override, _ := nodes.DecodeConnection(connection); override != "" {
		return []string{override}, nil
	}
	var selected string
	if found, err := s.get(ctx, store.Instance{Node: connection.Target}, selectedAttribute, &selected); found || err != nil {
		return []string{selected}, err
	}
	components, err := s.store.ComponentsOf(ctx, s.operation.Incarnation, connection.Target)
	for _, component := range components {
		if leaving := s.operation.Kind.Revises() && s.operation.Scope.Covers(component.Instance); !leaving {
			names = append(names, component.Name)
		}
	}
	return names, err
}

func (s *step) registerComponent(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	service := kv.Service{Owner: component.Owner.ID, Name: component.Name, Tags: component.Tags}
	if _, err := s.get(ctx, s.instance, store.AddressesAttribute, &service.Addresses); err != nil {
		return err
	}
	if len(service.Addresses) == 0 {
		if err := s.warn(ctx, "it is not in the service catalog, since it has no port to be reached at"); err != nil {
			return err
		}
		// An update may have taken away the port that it was listed with.
		if listed, err := s.made(ctx, catalogEntryKind, s.site.KV.Target()); !listed || err != nil {
			return err
		}
	}
	return s.list(ctx, node.Name, service)
}

func (s *step) registerService(ctx context.Context) error {
	node, err := s.node(ctx, s.instance.Node)
	if err != nil {
		return err
	}
	service, findings := nodes.DecodeRegistration(node.Relationships[s.subject.Relationship])
	if err := findings.Err(); err != nil {
		return fault.Permanent(err)
	}
	service.Owner = fmt.Sprintf("%s-%d", s.owner().ID, s.subject.Relationship)
	return s.list(ctx, fmt.Sprintf("relationship %d of %s", s.subject.Relationship+1, node.Name), service)
}

func (s *step) list(ctx context.Context, name string, service kv.Service) error {
	_, err := s.create(ctx, creation{kind: catalogEntryKind, name: name, target: s.site.KV.Target(), handle: service.Owner},
		func(ctx context.Context) error { return s.site.KV.Register(ctx, service) })
	return err
}

func (s *step) deregisterService(ctx context.Context, r store.Resource) error {
	owner, err := handleOf[string](s, r, s.site.KV.Target())
	if err != nil {
		return err
	}
	return s.site.KV.Deregister(ctx, owner)
}
