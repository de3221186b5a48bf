package docker

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

var _ runtime.Keeper = (*Runtime)(nil)

// recipe is all that a container is created with.
type recipe struct {
	Config *container.Config
	Host   *container.HostConfig
	CA     []byte
}

// recipe has its own digest among its labels.
func (r *Runtime) recipe(c runtime.Component) recipe {
	made := recipe{r.config(c), r.hostConfig(c), r.options.CACertificate}
	whole, _ := json.Marshal(made) // it is plain data, which is sent to the engine as JSON too
	made.Config.Labels[makeLabel] = fmt.Sprintf("%x", sha256.Sum256(whole))
	return made
}

// Apply deletes the containers that differ, all at once, and then starts those that are missing. The old
// ones must go first, since they hold the names and the host ports. Unlike Start, it takes nothing back.
func (r *Runtime) Apply(ctx context.Context, c runtime.Component) error {
	if err := errors.Join(r.Check(c)...); err != nil {
		return fault.Permanent(engineError{err})
	}
	existing, err := r.containers(ctx, c.Owner)
	if err != nil {
		return err
	}
	wanted := r.recipe(c)
	if c.RemoveImage {
		// An earlier make's image is needed for the way back, so it goes only with the component.
		wanted.Config.Labels[removeImageLabel] = strings.Join(imagesToRemove(existing, c.Image), " ")
	}
	if err := r.clearWay(ctx, c, existing); err != nil {
		return err
	}
	for replica := range c.Replicas {
		name := containerName(c, replica)
		if err := r.startReplica(ctx, c, wanted, name, existing[name]); err != nil {
			return err
		}
	}
	return nil
}

// clearWay leaves, on the engine and in existing, only the containers that run or need just be started.
func (r *Runtime) clearWay(ctx context.Context, c runtime.Component, existing map[string]container.Summary) error {
	deviations, err := r.deviations(ctx, c, existing)
	if err != nil {
		return err
	}
	doomed := map[string]container.Summary{}
	for _, d := range deviations {
		switch found := existing[d.name]; {
		case d.discard:
			doomed[d.name] = found
			delete(existing, d.name)
		case found.State == container.StatePaused:
			if _, err := r.engine.ContainerUnpause(ctx, found.ID, client.ContainerUnpauseOptions{}); err != nil {
				return r.failed("unpause "+d.name, err)
			}
		}
	}
	return r.removeContainers(ctx, doomed)
}
