package activities

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

// Runtimes is the places where a site runs components.
type Runtimes struct {
	// Local, unless nil, runs the images that it serves, ahead of any cluster.
	Local interface {
		runtime.Runtime
		Serves(image string) bool
	}
	// Clusters holds the Kubernetes clusters by location id. The default one is also under "".
	Clusters map[string]runtime.Runtime
	// ClusterPools holds their pools by the same ids. RuntimePool has any other cluster, and Local.
	ClusterPools map[string]string
	Docker       DockerHosts
	// HostPaths are the folders and files that blueprints may mount, with all below them.
	HostPaths []string
}

// placement is a runtime, and the pool whose workers can call it. In any other process it only plans.
type placement struct {
	host runtime.Runtime
	pool string
}

func placed(host runtime.Runtime, pool string) placement {
	return placement{host, cmp.Or(pool, RuntimePool)}
}

// place chooses where a component of a containerized type runs.
func (r Runtimes) place(c nodes.Component) (placement, error) {
	if r.Local != nil && r.Local.Serves(c.Image) {
		return placed(r.Local, RuntimePool), nil
	}
	if cluster, found := r.Clusters[c.Location]; found {
		return placed(cluster, r.ClusterPools[c.Location]), nil
	}
	if fallback, found := r.Docker.Named[r.Docker.Containerized]; found {
		if there := matchingHosts(r.Docker.locations(), "", c.Location); c.Location != "" && len(there) > 0 {
			return r.Docker.Named[there[0]].placement(), nil
		}
		return fallback.placement(), nil
	}
	if len(r.Clusters) > 0 {
		return placement{}, fault.Permanentf("no cluster is at location_id %s: add it under kubernetes.locations, or name it as kubernetes.default_location", c.Location)
	}
	return placement{}, fault.Permanentf("nothing here can run image %s: configure kubernetes, set docker.run_containerized_on, or map it to a program under process.images", c.Image)
}

// check lists why a component cannot run. host is nil while it is not known.
func (r Runtimes) check(host runtime.Runtime, c nodes.Component) (problems []string) {
	for _, volume := range c.Volumes {
		if volume.HostPath != "" && !slices.ContainsFunc(r.HostPaths, func(allowed string) bool { return within(volume.HostPath, allowed) }) {
			problems = append(problems, fmt.Sprintf("the host path %s may not be mounted: add it to volumes.allowed_host_paths", volume.HostPath))
		}
	}
	if host != nil && c.Image != "" {
		for _, problem := range host.Check(c.Component) {
			problems = append(problems, problem.Error())
		}
	}
	return problems
}

func within(file, folder string) bool {
	return strings.HasPrefix(path.Clean(file)+"/", strings.TrimSuffix(path.Clean(folder), "/")+"/")
}

// all lists the configured runtimes, always in the same order.
func (r Runtimes) all() (all []placement) {
	for _, location := range slices.Sorted(maps.Keys(r.Clusters)) {
		all = append(all, placed(r.Clusters[location], r.ClusterPools[location]))
	}
	for _, name := range slices.Sorted(maps.Keys(r.Docker.Named)) {
		all = append(all, r.Docker.Named[name].placement())
	}
	if r.Local != nil {
		all = append(all, placed(r.Local, RuntimePool))
	}
	return all
}

// runtimeAt finds the runtime that a component was made on. If the configuration
// has given that to another pool since, the record and the step follow it there.
func (s *step) runtimeAt(ctx context.Context, r store.Resource) (runtime.Runtime, error) {
	machineID, onMachine := clouds.MachineOf(r.Target)
	var at placement
	var err error
	if onMachine {
		at.pool, err = s.undoPool(ctx, r)
	} else {
		at, err = s.placementOf(r, ownPool(ctx))
	}
	switch {
	case err != nil:
		return nil, err
	case at.pool != ownPool(ctx):
		return nil, cmp.Or(s.store.Reassign(ctx, s.operation.Incarnation, r.Position, at.pool), belongsTo(ctx, at.pool))
	case !onMachine:
		return at.host, nil
	}
	on, err := s.connect(ctx, machineID)
	if err != nil {
		return nil, err
	}
	return on.Docker()
}

// placementOf prefers the given pool, should several have the runtime.
func (s *step) placementOf(r store.Resource, pool string) (placement, error) {
	var elsewhere []placement
	var targets []string
	for _, at := range s.site.Runtimes.all() {
		switch same := s.sameTarget(r.Target, at.host.Target()); {
		case same && at.pool == pool:
			return at, nil
		case same:
			elsewhere = append(elsewhere, at)
		case at.pool == pool:
			targets = append(targets, at.host.Target())
		}
	}
	if len(elsewhere) > 0 {
		return elsewhere[0], nil
	}
	if discovered := s.site.Runtimes.Docker.Discovered; discovered != nil {
		if host, found := discovered.Recall(cmp.Or(s.settings.Moved[r.Target], r.Target)); found {
			return placed(host, RuntimePool), nil
		}
	}
	return placement{}, movedError(r, slices.Compact(slices.Sorted(slices.Values(targets)))...)
}
