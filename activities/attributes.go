package activities

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

// owner is the identity of the step's own instance.
func (s *step) owner() runtime.Owner {
	return s.ownerOf(s.operation.DeploymentID, s.operation.Incarnation, s.instance)
}

// set records a runtime property of the step's instance, which later steps and get_attribute can read.
func (s *step) set(ctx context.Context, name string, value any) error {
	sealed, err := s.sealed(s.operation.Incarnation, value)
	if err != nil {
		return err
	}
	return s.store.SetAttribute(ctx, s.operation.Incarnation, s.instance, name, sealed)
}

// get reads a runtime property of any instance. The secrets in it become the step's.
func (s *step) get(ctx context.Context, of store.Instance, name string, into any) (found bool, err error) {
	return s.properties().get(ctx, of, name, into)
}

// once returns the same value to every attempt: that of the first whose compute succeeded.
func once[T any](ctx context.Context, s *step, name string, compute func() (T, error)) (value T, err error) {
	if found, err := s.get(ctx, s.instance, name, &value); found || err != nil {
		return value, err
	}
	candidate, err := compute()
	if err != nil {
		return value, err
	}
	sealed, err := s.sealed(s.operation.Incarnation, candidate)
	if err == nil {
		err = s.store.InitAttribute(ctx, s.operation.Incarnation, s.instance, name, sealed)
	}
	if err == nil {
		_, err = s.get(ctx, s.instance, name, &value)
	}
	return value, err
}

func (s *step) sealed(scope string, value any) (json.RawMessage, error) {
	encoded, err := json.Marshal(value)
	return s.site.Secrets.SealJSON(scope, encoded, &s.secrets), err
}

// holdsSecret reports whether any of the values would be sealed if it were stored.
func (s *step) holdsSecret(values ...any) bool {
	sealed, _ := s.sealed(s.operation.Incarnation, values)
	return !bytes.Equal(sealed, secrets.MaskJSON(sealed))
}

// attribute answers get_attribute for a step. Of another node, it reads the first
// instance on the same machine if there is one, and else the first of all.
func (s *step) attribute(ctx context.Context, planned *plan.Plan, node, name string) (any, error) {
	instance := s.instance
	if node != instance.Node {
		reader, _ := planned.Node(instance.Node)
		other, _ := planned.Node(node)
		instance = store.Instance{Node: node}
		if reader.Machine != "" && reader.Machine == other.Machine {
			instance.Number = s.instance.Number / reader.PerMachine * other.PerMachine
		}
	}
	return s.properties().lookUp(ctx, instance, name)
}

// properties reads the runtime properties of a deployment.
type properties struct {
	*Planner
	store        *store.Store
	deploymentID string
	incarnation  string
	// open reveals or masks what is sealed in a stored value.
	open func(incarnation string, sealed []byte) []byte
}

func (s *step) properties() properties {
	o := s.operation
	return properties{s.Planner, s.store, o.DeploymentID, o.Incarnation, func(incarnation string, sealed []byte) []byte {
		return s.site.Secrets.UnsealJSON(incarnation, sealed, &s.secrets)
	}}
}

func (p properties) get(ctx context.Context, of store.Instance, name string, into any) (found bool, err error) {
	var sealed json.RawMessage
	if err := p.store.Attribute(ctx, p.incarnation, of, name, &sealed); errors.Is(err, store.ErrNotFound) {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return true, decodeExactly(p.open(p.incarnation, sealed), into)
}

// decodeExactly keeps numbers as they were written.
func decodeExactly(document []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(document))
	decoder.UseNumber()
	return decoder.Decode(into)
}

// lookUp finds a runtime property by its DCAE or TOSCA name. It returns nil if there is none.
func (p properties) lookUp(ctx context.Context, instance store.Instance, name string) (value any, err error) {
	if found, err := p.get(ctx, instance, name, &value); found || err != nil {
		return value, err
	}
	switch name {
	case "node_instance_id":
		return p.ownerOf(p.deploymentID, p.incarnation, instance).Instance, nil
	case "tosca_id":
		return p.ownerOf(p.deploymentID, p.incarnation, instance).ID, nil
	case "tosca_name":
		return instance.Node, nil
	case "service_component_name", "name":
		components, err := p.store.ComponentsOf(ctx, p.incarnation, instance.Node)
		if i := slices.IndexFunc(components, func(c store.ComponentName) bool { return c.Instance == instance }); i >= 0 {
			return components[i].Name, nil
		}
		return nil, err
	case "policy_body":
		var bodies map[string]any
		_, err = p.get(ctx, instance, policiesAttribute, &bodies)
		for _, body := range bodies {
			value = body
		}
	default:
		return p.provider(ctx, instance, name)
	}
	return value, err
}
