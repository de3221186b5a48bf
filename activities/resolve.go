package activities

import (
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// decodeNode reads the step's node, with its run-time functions evaluated.
func decodeNode[T any](ctx context.Context, s *step, decode func(plan.Node) (T, nodes.Findings)) (decoded T, node plan.Node, err error) {
	if node, err = s.store.Node(ctx, s.operation.Incarnation, s.instance.Node); err != nil {
		return decoded, node, err
	}
	if err := s.resolve(ctx, &node); err != nil {
		return decoded, node, err
	}
	decoded, findings := decode(node)
	if len(findings.Problems) > 0 {
		return decoded, node, fault.Permanentf("%s", strings.Join(findings.Problems, "; "))
	}
	return decoded, node, nil
}

// resolve evaluates in place the functions that had to wait for run time.
func (s *step) resolve(ctx context.Context, node *plan.Node) error {
	settings := append(slices.Collect(maps.Values(node.OperationInputs)), node.Properties)
	if !slices.ContainsFunc(settings, func(values map[string]any) bool { return plan.Deferred(values) }) {
		return nil
	}
	all, err := s.store.Nodes(ctx, s.operation.Incarnation)
	if err != nil {
		return err
	}
	var storeErr error
	lookup := plan.Lookup{Plan: &plan.Plan{Nodes: all}, Attribute: func(node string, path []any) (any, error) {
		var value any
		value, storeErr = s.attribute(ctx, node, plan.Text(path[0]))
		value, _ = plan.At(value, path[1:])
		return value, storeErr
	}}
	for _, values := range settings {
		for name, value := range values {
			if values[name], err = plan.Resolve(value, node.Name, lookup); storeErr != nil {
				return storeErr
			} else if err != nil {
				return fault.Permanent(err)
			}
		}
	}
	return nil
}

// attribute returns a runtime property by its DCAE name, or nil. Of another
// node, it reads the first instance.
func (s *step) attribute(ctx context.Context, node, name string) (any, error) {
	instance := store.Instance{Node: node}
	if node == s.instance.Node {
		instance = s.instance
	}
	switch name {
	case "node_instance_id":
		return s.owner(s.operation.DeploymentID, s.operation.Incarnation, instance).Instance, nil
	case "service_component_name", "name":
		components, err := s.store.Components(ctx, s.operation.Incarnation)
		if i := slices.IndexFunc(components, func(c store.ComponentName) bool { return c.Instance == instance }); i >= 0 {
			return components[i].Name, nil
		}
		return nil, err
	case "policy_body":
		policies, err := s.attribute(ctx, node, policiesAttribute)
		bodies, _ := policies.(map[string]any)
		for _, body := range bodies {
			return body, nil
		}
		return nil, err
	}
	var value any
	if err := s.store.Attribute(ctx, s.operation.Incarnation, instance, name, &value); err != nil && !errors.Is(err, store.ErrNotFound) {
		return nil, err
	}
	return value, nil
}
