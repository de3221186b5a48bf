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
	Docker   DockerHosts
	// HostPaths are the folders and files that blueprints may mount, with all below them.
	HostPaths []string
}

// place chooses where a component of a containerized type runs.
func (r Runtimes) place(c nodes.Component) (runtime.Runtime, error) {
	if r.Local != nil && r.Local.Serves(c.Image) {
		return r.Local, nil
	}
	if cluster, found := r.Clusters[c.Location]; found {
		return cluster, nil
	}
	if fallback, found := r.Docker.Named[r.Docker.Containerized]; found {
		if there := matchingHosts(r.Docker.locations(), "", c.Location); c.Location != "" && len(there) > 0 {
			return r.Docker.Named[there[0]].Runtime, nil
		}
		return fallback.Runtime, nil
	}
	if len(r.Clusters) > 0 {
		return nil, fault.Permanentf("no cluster is at location_id %s: add it under kubernetes.locations, or name it as kubernetes.default_location", c.Location)
	}
	return nil, fault.Permanentf("nothing here can run image %s: configure kubernetes, set docker.run_containerized_on, or map it to a program under process.images", c.Image)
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

// runtimeAt finds the runtime that a component was made on.
func (s *step) runtimeAt(ctx context.Context, r store.Resource) (runtime.Runtime, error) {
	if machineID, found := clouds.MachineOf(r.Target); found {
		on, err := s.connect(ctx, machineID)
		if err != nil {
			return nil, err
		}
		return on.Docker()
	}
	runtimes := s.site.Runtimes
	all := slices.Collect(maps.Values(runtimes.Clusters))
	for _, host := range runtimes.Docker.Named {
		all = append(all, host.Runtime)
	}
	if runtimes.Local != nil {
		all = append(all, runtimes.Local)
	}
	var targets []string
	for _, host := range all {
		if s.sameTarget(r.Target, host.Target()) {
			return host, nil
		}
		targets = append(targets, host.Target())
	}
	if runtimes.Docker.Discovered != nil {
		if host, found := runtimes.Docker.Discovered.Recall(cmp.Or(s.settings.Moved[r.Target], r.Target)); found {
			return host, nil
		}
	}
	return nil, movedError(r, slices.Compact(slices.Sorted(slices.Values(targets)))...)
}
