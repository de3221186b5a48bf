package rig

import (
	"context"
	"maps"
	"reflect"
	"slices"
	"sync"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// Cluster is a runtime in memory that returns at once. It refuses no name, so a component that is made twice shows twice.
type Cluster struct {
	mutex sync.Mutex
	// running is by the owner's id, or by name for what has no owner.
	running map[string]Running
}

// Running is a component in a Cluster.
type Running struct {
	runtime.Component
	// Told is the last argument of the last command that was run in it.
	Told string
}

func (c *Cluster) edit(change func()) error {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.running == nil {
		c.running = map[string]Running{}
	}
	change()
	return nil
}

// All returns what runs.
func (c *Cluster) All() []Running {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	return slices.Collect(maps.Values(c.running))
}

// Plant adds a component as Cloudify would. Its Owner has no ID.
func (c *Cluster) Plant(component runtime.Component) {
	_ = c.edit(func() { c.running[component.Name] = Running{Component: component} })
}

// Target passes for Kubernetes, since only that can adopt.
func (*Cluster) Target() string { return "kubernetes:memory" }

// Check implements runtime.Runtime.
func (*Cluster) Check(runtime.Component) []error { return nil }

// Start implements runtime.Runtime.
func (c *Cluster) Start(_ context.Context, component runtime.Component) error {
	return c.edit(func() {
		if _, there := c.running[component.Owner.ID]; !there {
			c.running[component.Owner.ID] = Running{Component: component}
		}
	})
}

// Await implements runtime.Runtime.
func (*Cluster) Await(context.Context, runtime.Component, func(runtime.Status)) ([]string, error) {
	return []string{"127.0.0.1:1"}, nil
}

// Remove implements runtime.Runtime.
func (c *Cluster) Remove(_ context.Context, owner runtime.Owner) error {
	return c.edit(func() { delete(c.running, owner.ID) })
}

// Apply implements runtime.Keeper.
func (c *Cluster) Apply(_ context.Context, component runtime.Component) error {
	return c.edit(func() { c.running[component.Owner.ID] = Running{component, c.running[component.Owner.ID].Told} })
}

// Inspect implements runtime.Keeper.
func (c *Cluster) Inspect(_ context.Context, component runtime.Component) (found []drift.Finding, _ error) {
	err := c.edit(func() {
		if has, there := c.running[component.Owner.ID]; !there {
			found = []drift.Finding{{Object: component.Name, Problem: drift.Missing}}
		} else if !reflect.DeepEqual(has.Component, component) {
			found = []drift.Finding{{Object: component.Name, Problem: drift.Edited}}
		}
	})
	return found, err
}

// Owned implements runtime.Keeper.
func (c *Cluster) Owned(_ context.Context, installation string) (owned []runtime.Owned, _ error) {
	for _, r := range c.All() {
		if r.Owner.Installation == installation {
			owned = append(owned, runtime.Owned{Owner: r.Owner, Objects: []string{r.Name}})
		}
	}
	return owned, nil
}

// Discover implements runtime.Adopter.
func (c *Cluster) Discover(_ context.Context, deploymentID string) (found []runtime.Foreign, _ error) {
	for _, r := range c.All() {
		if r.Owner.Deployment == deploymentID {
			found = append(found, runtime.Foreign{Node: r.Owner.Node, Name: r.Name, Image: r.Image, Replicas: r.Replicas, OwnerID: r.Owner.ID})
		}
	}
	return found, nil
}

// Compare implements runtime.Adopter.
func (*Cluster) Compare(context.Context, runtime.Component) ([]string, error) { return nil, nil }

// Adopt implements runtime.Adopter.
func (c *Cluster) Adopt(_ context.Context, component runtime.Component) (err error) {
	_ = c.edit(func() {
		_, foreign := c.running[component.Name]
		if _, adopted := c.running[component.Owner.ID]; !foreign && !adopted {
			err = fault.Permanentf("there is no %s to adopt", component.Name)
			return
		}
		delete(c.running, component.Name)
		c.running[component.Owner.ID] = Running{Component: component}
	})
	return err
}

// Disown implements runtime.Adopter.
func (c *Cluster) Disown(_ context.Context, owner runtime.Owner) error {
	return c.edit(func() {
		if r, there := c.running[owner.ID]; there {
			delete(c.running, owner.ID)
			r.Owner.ID, r.Owner.Installation = "", ""
			c.running[r.Name] = r
		}
	})
}

// Replicas implements runtime.Executor.
func (*Cluster) Replicas(context.Context, runtime.Owner) ([]string, error) {
	return []string{"only"}, nil
}

// Execute implements runtime.Executor.
func (c *Cluster) Execute(_ context.Context, owner runtime.Owner, _ string, command runtime.Command) (runtime.Exit, error) {
	return runtime.Exit{}, c.edit(func() {
		if r, there := c.running[owner.ID]; there {
			r.Told = command.Arguments[len(command.Arguments)-1]
			c.running[owner.ID] = r
		}
	})
}
