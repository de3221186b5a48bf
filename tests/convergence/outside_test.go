package convergence_test

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/runtime"
)

// bodyMark is in every policy body, and nowhere else.
const bodyMark = "text-of-a-body"

// revision is one state of a policy in the engine.
type revision struct {
	id, group         string
	version, priority int
	// serial tells apart revisions that are otherwise alike, and marks sets their size.
	serial, marks int
}

func (r revision) policy() policy.Policy {
	return policy.Policy{ID: r.id, Body: fmt.Appendf(nil,
		`{"policyName":"%s.%d.xml","policyVersion":"%[2]d","matchingConditions":{"ONAPName":"DCAE","ConfigName":%q,"Priority":"%d"},"config":{"id":%[1]q,"serial":%[5]d,"text":"%s"}}`,
		r.id, r.version, r.group, r.priority, r.serial, strings.Repeat(bodyMark, 1+r.marks))}
}

func (r revision) notice(removed bool) policy.Notice {
	return policy.Notice{ID: r.id, Version: strconv.Itoa(r.version), Removed: removed}
}

// holding maps policy ids to fingerprints of the exact bytes of their bodies.
type holding map[string]string

func fingerprint(body []byte) string { return fmt.Sprintf("%.4x", sha256.Sum256(body)) }

// shared is a map for several goroutines.
type shared[V any] struct {
	mutex   sync.Mutex
	entries map[string]V
}

func (s *shared[V]) edit(change func(map[string]V)) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if s.entries == nil {
		s.entries = map[string]V{}
	}
	change(s.entries)
}

func (s *shared[V]) set(key string, value V) { s.edit(func(m map[string]V) { m[key] = value }) }
func (s *shared[V]) remove(key string)       { s.edit(func(m map[string]V) { delete(m, key) }) }

func (s *shared[V]) get(key string) (value V, found bool) {
	s.edit(func(m map[string]V) { value, found = m[key] })
	return value, found
}

func (s *shared[V]) all() (copied map[string]V) {
	s.edit(func(m map[string]V) { copied = maps.Clone(m) })
	return copied
}

// engine is a policy engine that never vouches for a removal.
type engine struct{ shared[revision] }

func (e *engine) Latest(_ context.Context, id string) (policy.Policy, error) {
	if r, found := e.get(id); found {
		return r.policy(), nil
	}
	return policy.Policy{}, policy.ErrNotFound
}

func (e *engine) Matching(_ context.Context, filter policy.Filter) ([]policy.Policy, error) {
	var policies []policy.Policy
	for _, r := range e.all() {
		policies = append(policies, r.policy())
	}
	return filter.Select(policies)
}

// blueprints is an Inventory that only serves blueprints.
type blueprints struct {
	inventory.Inventory // Cloudify blueprints need no listing of types.
	shared[string]
}

func (*blueprints) Target() string                                              { return "memory" }
func (*blueprints) Ping(context.Context) error                                  { return nil }
func (*blueprints) Taken(context.Context, inventory.Registration) (bool, error) { return false, nil }
func (*blueprints) Register(context.Context, inventory.Registration) error      { return nil }
func (*blueprints) Deregister(context.Context, inventory.Registration) error    { return nil }

func (b *blueprints) Blueprint(_ context.Context, id string) (inventory.Blueprint, error) {
	template, _ := b.get(id)
	return inventory.Blueprint{TypeName: id, Template: template}, nil
}

// cluster is a runtime whose replicas start at once.
type cluster struct {
	// read returns a component's policies, as its replicas read them when they start.
	read func(ctx context.Context, name string) (holding, error)
	// replicas are keyed by owner id, a slash and a number.
	replicas shared[replica]
}

type replica struct {
	component string
	// knows is what it read at its start, or was last told by its script.
	knows holding
	calls int
}

func (*cluster) Target() string                  { return "memory" }
func (*cluster) Check(runtime.Component) []error { return nil }

func (c *cluster) Start(ctx context.Context, component runtime.Component) error {
	knows, err := c.read(ctx, component.Name)
	if err != nil {
		return err
	}
	for i := range component.Replicas {
		c.replicas.set(fmt.Sprintf("%s/%d", component.Owner.ID, i), replica{component: component.Name, knows: knows})
	}
	return nil
}

func (*cluster) Await(context.Context, runtime.Component, func(runtime.Status)) ([]string, error) {
	return nil, nil
}

func (c *cluster) Remove(ctx context.Context, owner runtime.Owner) error {
	names, err := c.Replicas(ctx, owner)
	for _, name := range names {
		c.replicas.remove(name)
	}
	return err
}

func (c *cluster) Replicas(_ context.Context, owner runtime.Owner) (names []string, _ error) {
	c.replicas.edit(func(all map[string]replica) {
		for name := range all {
			if strings.HasPrefix(name, owner.ID) {
				names = append(names, name)
			}
		}
	})
	slices.Sort(names)
	return names, nil
}

func (c *cluster) Execute(_ context.Context, _ runtime.Owner, name string, command runtime.Command) (_ runtime.Exit, err error) {
	message := command.Input
	if len(message) == 0 {
		message = []byte(command.Arguments[2])
	}
	var news struct{ Policies []json.RawMessage }
	if err := json.Unmarshal(message, &news); err != nil {
		return runtime.Exit{}, err
	}
	told := holding{}
	for _, body := range news.Policies {
		var fields struct{ Config struct{ ID string } }
		if err := json.Unmarshal(body, &fields); err != nil {
			return runtime.Exit{}, err
		}
		told[fields.Config.ID] = fingerprint(body)
	}
	c.replicas.edit(func(all map[string]replica) {
		if r, running := all[name]; running {
			all[name] = replica{component: r.component, knows: told, calls: r.calls + 1}
		} else {
			err = runtime.ErrReplicaGone
		}
	})
	return runtime.Exit{}, err
}
