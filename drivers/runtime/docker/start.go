package docker

import (
	"archive/tar"
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// Start creates and starts each replica that is not running yet. If it is
// refused, it takes back what it has made.
func (r *Runtime) Start(ctx context.Context, c runtime.Component) error {
	if err := errors.Join(r.Check(c)...); err != nil {
		return fault.Permanent(engineError{err})
	}
	existing, err := r.containers(ctx, c.Owner)
	if err != nil {
		return err
	}
	for replica := range c.Replicas {
		name := containerName(c, replica)
		if err := r.startReplica(ctx, c, r.recipe(c), name, existing[name]); fault.IsPermanent(err) {
			return r.takeBack(ctx, c.Owner, existing, err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

// containers returns those of an owner, by name.
func (r *Runtime) containers(ctx context.Context, owner runtime.Owner) (map[string]container.Summary, error) {
	list, err := r.engine.ContainerList(ctx, ownedBy(owner))
	if err != nil {
		return nil, r.failed("list containers", err)
	}
	named := map[string]container.Summary{}
	for _, found := range list.Items {
		named[nameOf(found)] = found
	}
	return named, nil
}

func nameOf(found container.Summary) string {
	// A link from another container adds a name of the form /other/alias.
	if i := slices.IndexFunc(found.Names, func(name string) bool { return strings.LastIndex(name, "/") == 0 }); i >= 0 {
		return found.Names[i][1:]
	}
	return found.ID
}

// startReplica is given the zero Summary if there is no container yet.
func (r *Runtime) startReplica(ctx context.Context, c runtime.Component, wanted recipe, name string, found container.Summary) (err error) {
	switch found.State {
	case container.StateRunning, container.StateRestarting, container.StatePaused:
		return nil
	case "":
		if found.ID, err = r.create(ctx, c, wanted, name); err != nil {
			return err
		}
	default:
	}
	if file := r.caFile(c); file != "" {
		if err := r.copyFile(ctx, found.ID, file, r.options.CACertificate); err != nil {
			return r.failed("copy config binding's CA certificate into "+name, err)
		}
	}
	if _, err = r.engine.ContainerStart(ctx, found.ID, client.ContainerStartOptions{}); err == nil {
		return nil
	}
	failure := r.failed("start "+name, err)
	if mentions(err, "port is already allocated", "address already in use") &&
		slices.ContainsFunc(c.Ports, func(port runtime.Port) bool { return port.Host != 0 }) {
		return fault.Permanentf("%w; free that port, or choose another host port", failure)
	}
	return failure
}

func (r *Runtime) create(ctx context.Context, c runtime.Component, wanted recipe, name string) (id string, err error) {
	created, err := r.engine.ContainerCreate(ctx, client.ContainerCreateOptions{Name: name, Config: wanted.Config, HostConfig: wanted.Host})
	if err == nil {
		return created.ID, nil
	}
	if !errdefs.IsConflict(err) {
		return "", r.failed("create "+name, err)
	}
	// The holder may be the work of an earlier call that the engine was still busy with.
	inspected, err := r.engine.ContainerInspect(ctx, name, client.ContainerInspectOptions{})
	holder := inspected.Container
	// A name that is reserved but not yet in use matches nothing, or the start of some id.
	if errdefs.IsNotFound(err) || err == nil && (holder.Name != "/"+name || holder.Config == nil) {
		return "", fmt.Errorf("a container named %s is just being created or removed at %s", name, r.options.Name)
	} else if err != nil {
		return "", r.failed("inspect "+name, err)
	}
	if labels := holder.Config.Labels; labels[ownerLabel] != c.Owner.ID || labels[installationLabel] != c.Owner.Installation {
		whose := "that Loopwright did not create"
		if labels[ownerLabel] != "" {
			whose = fmt.Sprintf("of deployment %q", labels["cfydeployment"])
		}
		return "", fault.Permanentf("the name %s is taken at %s, by a container %s: remove that, or choose another name", name, r.options.Name, whose)
	}
	return holder.ID, nil
}

// copyFile sends no folders, so those that the image has keep their owner and mode.
func (r *Runtime) copyFile(ctx context.Context, id, file string, content []byte) error {
	var archive bytes.Buffer
	writer := tar.NewWriter(&archive)
	if err := writer.WriteHeader(&tar.Header{Name: file[1:], Mode: 0o644, Size: int64(len(content)), ModTime: time.Now()}); err != nil {
		return err
	}
	if _, err := writer.Write(content); err != nil {
		return err
	}
	if err := writer.Close(); err != nil {
		return err
	}
	_, err := r.engine.CopyToContainer(ctx, id, client.CopyToContainerOptions{DestinationPath: "/", Content: &archive})
	return err
}

// takeBack makes a refusal true to its word, which is that the call had no
// effect. It spares the containers that had been started before.
func (r *Runtime) takeBack(ctx context.Context, owner runtime.Owner, before map[string]container.Summary, refusal error) error {
	made, err := r.containers(ctx, owner)
	if err == nil {
		for name, earlier := range before {
			if earlier.State != container.StateCreated {
				delete(made, name)
			}
		}
		err = r.removeAll(ctx, made)
	}
	if err != nil {
		return fmt.Errorf("%s; and then: %s", refusal.Error(), err.Error()) // passing, whatever the two were
	}
	return refusal
}
