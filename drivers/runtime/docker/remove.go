package docker

import (
	"context"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/clock"
)

// stopSeconds is how long a program has between its stop signal and SIGKILL.
const stopSeconds = 10

// Remove stops and deletes the owner's containers, with their anonymous
// volumes. An image that is to go with them stays if anything else uses it.
func (r *Runtime) Remove(ctx context.Context, owner runtime.Owner) error {
	containers, err := r.containers(ctx, owner)
	if err != nil {
		return err
	}
	return r.removeAll(ctx, containers)
}

// Purge removes every container that was started on the engine under its present Options.Name.
func (r *Runtime) Purge(ctx context.Context) error {
	listed, err := r.engine.ContainerList(ctx, client.ContainerListOptions{All: true, Filters: client.Filters{}.Add("label", engineLabel+"="+r.options.Name)})
	if err != nil {
		return r.failed("list containers", err)
	}
	containers := map[string]container.Summary{}
	for _, found := range listed.Items {
		containers[found.ID] = found
	}
	return r.removeAll(ctx, containers)
}

func (r *Runtime) removeAll(ctx context.Context, containers map[string]container.Summary) error {
	if err := r.removeContainers(ctx, containers); err != nil {
		return err
	}
	for _, image := range imagesToRemove(containers) {
		_, err := r.engine.ImageRemove(ctx, image, client.ImageRemoveOptions{PruneChildren: true})
		if err != nil && !errdefs.IsNotFound(err) && !errdefs.IsConflict(err) {
			return r.failed("remove image "+image, err)
		}
	}
	return nil
}

// imagesToRemove returns the given images and those that are to go with the containers, each once.
func imagesToRemove(containers map[string]container.Summary, images ...string) []string {
	for _, found := range containers {
		images = append(images, strings.Fields(found.Labels[removeImageLabel])...)
	}
	slices.Sort(images)
	return slices.Compact(images)
}

func (r *Runtime) removeContainers(ctx context.Context, containers map[string]container.Summary) error {
	var removals errgroup.Group
	for name, found := range containers {
		removals.Go(func() error {
			if err := r.removeContainer(ctx, found.ID); err != nil && !errdefs.IsNotFound(err) {
				return r.failed("remove "+name, err)
			}
			return nil
		})
	}
	return removals.Wait()
}

func (r *Runtime) removeContainer(ctx context.Context, id string) error {
	// Stopping is a courtesy. If it fails, so will the removal, or else it did not matter.
	_, _ = r.engine.ContainerStop(ctx, id, client.ContainerStopOptions{Timeout: new(stopSeconds)})
	for {
		_, err := r.engine.ContainerRemove(ctx, id, client.ContainerRemoveOptions{Force: true, RemoveVolumes: true})
		if !errdefs.IsConflict(err) || !mentions(err, "already in progress") {
			return err
		}
		if err := clock.Sleep(ctx, firstPoll); err != nil {
			return err
		}
	}
}
