package docker

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/runtime"
)

// deviation is a container that is not as the component says.
type deviation struct {
	name    string
	problem drift.Problem
	detail  string
	// discard is set if starting or unpausing it would not help.
	discard bool
}

func object(name string) string { return "Container " + name }

// Inspect reports just what Apply would change. A container that keeps crashing is not among that, since the engine restarts it.
func (r *Runtime) Inspect(ctx context.Context, c runtime.Component) (findings []drift.Finding, err error) {
	existing, err := r.containers(ctx, c.Owner)
	if err != nil {
		return nil, err
	}
	deviations, err := r.deviations(ctx, c, existing)
	for _, d := range deviations {
		findings = append(findings, drift.Finding{Object: object(d.name), Problem: d.problem, Detail: d.detail})
	}
	return findings, err
}

func (r *Runtime) deviations(ctx context.Context, c runtime.Component, existing map[string]container.Summary) (all []deviation, err error) {
	wanted, surplus := r.recipe(c), maps.Clone(existing)
	for replica := range c.Replicas {
		name := containerName(c, replica)
		delete(surplus, name)
		d, err := r.compare(ctx, wanted, existing[name])
		if err != nil {
			return nil, r.failed("inspect "+name, err)
		}
		if d.name = name; d.problem != "" {
			all = append(all, d)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(surplus)) {
		all = append(all, deviation{name, drift.Edited, fmt.Sprintf("it is none of the %d replicas called for", c.Replicas), true})
	}
	return all, nil
}

// compare is given the zero Summary if there is no container. It returns the zero deviation if all is well.
func (r *Runtime) compare(ctx context.Context, wanted recipe, found container.Summary) (deviation, error) {
	const absent = "it does not exist"
	if found.ID == "" {
		return deviation{problem: drift.Missing, detail: absent}, nil
	}
	inspected, err := r.engine.ContainerInspect(ctx, found.ID, client.ContainerInspectOptions{})
	switch {
	case errdefs.IsNotFound(err), found.State == container.StateRemoving, found.State == container.StateDead:
		return deviation{problem: drift.Missing, detail: absent, discard: true}, nil
	case err != nil:
		return deviation{}, err
	case found.Labels[makeLabel] != wanted.Config.Labels[makeLabel]:
		return deviation{problem: drift.Edited, detail: "it was created with another image, environment or settings", discard: true}, nil
	}
	switch edits := updates(wanted.Host, inspected.Container.HostConfig); {
	case len(edits) > 0:
		return deviation{problem: drift.Edited, detail: strings.Join(edits, "; "), discard: true}, nil
	case found.State == container.StatePaused:
		return deviation{problem: drift.Edited, detail: "it is paused"}, nil
	case found.State == container.StateCreated, found.State == container.StateExited:
		return deviation{problem: drift.Missing, detail: "it is stopped"}, nil
	}
	return deviation{}, nil
}

// updates lists what `docker update` has changed. All else of a container is fixed when it is created.
func updates(wanted, seen *container.HostConfig) (edits []string) {
	if seen == nil {
		return nil
	}
	if seen.RestartPolicy.Name != wanted.RestartPolicy.Name {
		edits = append(edits, fmt.Sprintf("its restart policy is %s, not %s", seen.RestartPolicy.Name, wanted.RestartPolicy.Name))
	}
	if seen.CpusetCpus != "" {
		edits = append(edits, "it is confined to CPUs "+seen.CpusetCpus)
	}
	limit := func(name string, wanted, seen int64) {
		// An engine drops a limit that its kernel cannot enforce, while an update cannot set one to 0.
		if seen != wanted && seen != 0 {
			edits = append(edits, fmt.Sprintf("its %s is %d, not %d", name, seen, wanted))
		}
	}
	limit("Memory", wanted.Memory, seen.Memory)
	limit("MemoryReservation", wanted.MemoryReservation, seen.MemoryReservation)
	limit("CpuShares", wanted.CPUShares, seen.CPUShares)
	limit("CpuQuota", wanted.CPUQuota, seen.CPUQuota)
	limit("CpuPeriod", wanted.CPUPeriod, seen.CPUPeriod)
	limit("NanoCpus", wanted.NanoCPUs, seen.NanoCPUs)
	return edits
}

// Owned finds containers by their labels, whether or not they run.
func (r *Runtime) Owned(ctx context.Context, installation string) (all []runtime.Owned, err error) {
	listed, err := r.engine.ContainerList(ctx, client.ContainerListOptions{
		All: true, Filters: client.Filters{}.Add("label", ownerLabel, installationLabel+"="+installation),
	})
	if err != nil {
		return nil, r.failed("list containers", err)
	}
	byOwner := map[string]runtime.Owned{}
	for _, found := range listed.Items {
		labels := found.Labels
		owner := runtime.Owner{
			ID: labels[ownerLabel], Installation: installation,
			Deployment: labels["cfydeployment"], Node: labels["cfynode"], Instance: labels["cfynodeinstance"],
		}
		byOwner[owner.ID] = runtime.Owned{Owner: owner, Objects: append(byOwner[owner.ID].Objects, object(nameOf(found)))}
	}
	for _, id := range slices.Sorted(maps.Keys(byOwner)) {
		slices.Sort(byOwner[id].Objects)
		all = append(all, byOwner[id])
	}
	return all, nil
}
