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
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

// decodeNode reads the step's own node.
func decodeNode[T any](ctx context.Context, s *step, decode func(plan.Node) (T, nodes.Findings)) (decoded T, node plan.Node, err error) {
	if node, err = s.node(ctx, s.instance.Node); err != nil {
		return decoded, node, err
	}
	decoded, findings := decode(node)
	return decoded, node, fault.Permanent(findings.Err())
}

// node returns any node of the deployment, with its run-time functions evaluated.
func (s *step) node(ctx context.Context, name string) (plan.Node, error) {
	node, err := s.store.Node(ctx, s.operation.Incarnation, name)
	if err == nil {
		err = s.resolve(ctx, &node)
	}
	return node, err
}

// resolve evaluates in place the functions that had to wait for run time.
func (s *step) resolve(ctx context.Context, node *plan.Node) error {
	settings := append(slices.Collect(maps.Values(node.OperationInputs)), node.Properties)
	for _, relationship := range node.Relationships {
		settings = slices.AppendSeq(append(settings, relationship.Properties), maps.Values(relationship.OperationInputs))
	}
	return s.evaluate(ctx, node.Name, settings...)
}

// evaluate is resolve for some of the settings of a node.
func (s *step) evaluate(ctx context.Context, self string, settings ...map[string]any) error {
	if !slices.ContainsFunc(settings, func(values map[string]any) bool { return plan.Deferred(values) }) {
		return nil
	}
	var err, storeErr error
	planned := &plan.Plan{}
	lookup := plan.Lookup{Plan: planned, Attribute: func(node string, path []any) (value any, _ error) {
		if storeErr = s.load(ctx, planned, s.instance.Node, node); storeErr == nil {
			value, storeErr = s.attribute(ctx, planned, node, plan.Text(path[0]))
		}
		value, _ = plan.At(value, path[1:])
		return value, storeErr
	}}
	lookup.Secret = func(name string) (string, error) {
		value, err := s.site.Secrets.Reveal(ctx, name)
		if !errors.Is(err, secrets.ErrNotFound) {
			storeErr = err
		}
		s.secrets.Add(value)
		return value, err
	}
	lookup.Input = func(reference string) (any, error) {
		return s.site.Secrets.RevealInput(s.operation.Incarnation, reference, &s.secrets)
	}
	lookup.Joined = s.keepSecret
	for _, values := range settings {
		for name, value := range values {
			if values[name], err = plan.Resolve(value, self, lookup); storeErr != nil {
				return storeErr
			} else if err != nil {
				return fault.Permanent(err)
			}
		}
	}
	return nil
}

// load adds nodes to the part of the plan that a step has read, which need not grow with the deployment.
func (s *step) load(ctx context.Context, part *plan.Plan, names ...string) error {
	for _, name := range names {
		if _, loaded := part.Node(name); loaded {
			continue
		}
		node, err := s.store.Node(ctx, s.operation.Incarnation, name)
		if err == nil {
			part.Nodes = append(part.Nodes, nodes.AsStarted([]plan.Node{node}).Nodes...)
		} else if !errors.Is(err, store.ErrNotFound) {
			return err
		}
	}
	return nil
}

// keepSecret makes a secret of a text in which a short one can no longer be made out.
func (s *step) keepSecret(parts []any, joined string) {
	if !s.secrets.In(joined) && slices.ContainsFunc(parts, func(part any) bool { return s.secrets.In(plan.Text(part)) }) {
		s.secrets.Add(joined)
	}
}

// learn has a secret or a secret input masked from now on.
func (s *step) learn(ctx context.Context, reference string) error {
	if strings.HasPrefix(reference, plan.InputPrefix) {
		_, err := s.site.Secrets.RevealInput(s.operation.Incarnation, reference, &s.secrets)
		return fault.Permanent(err)
	}
	value, err := s.site.Secrets.Reveal(ctx, reference)
	if errors.Is(err, secrets.ErrNotFound) {
		return nil
	}
	s.secrets.Add(value)
	return err
}
