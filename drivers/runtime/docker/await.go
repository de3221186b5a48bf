package docker

import (
	"cmp"
	"context"
	"fmt"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/events"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/clock"
)

const (
	firstPoll, slowestPoll = 100 * time.Millisecond, time.Second
	// settleTime is how long a program without a health check must run to count as ready.
	settleTime = 2 * time.Second
)

// replica is what Await has learnt of one container.
type replica struct {
	name, id string
	// lastExit says how its latest run ended, if one has.
	lastExit string
	run
}

// run is what holds only until the container restarts.
type run struct {
	// startedAt is by the engine's clock, and seenAt by ours.
	startedAt string
	seenAt    time.Time
	ready     bool
	address   string
	// waiting and problem are those of runtime.Status.
	waiting, problem string
	// script is the id of the health check that is under way.
	script string
}

// Await polls, ten times a second at first and then once.
func (r *Runtime) Await(ctx context.Context, c runtime.Component, report func(runtime.Status)) ([]string, error) {
	replicas, err := r.replicas(ctx, c)
	if err != nil {
		return nil, cmp.Or(ctx.Err(), err)
	}
	var reported runtime.Status
	for interval := firstPoll; ; interval = min(interval*5/4, slowestPoll) {
		var status runtime.Status
		var addresses []string
		for _, one := range replicas {
			if err := r.observe(ctx, c, one); err != nil || ctx.Err() != nil {
				return nil, cmp.Or(ctx.Err(), err)
			}
			if !one.ready {
				status.Waiting, status.Problem = cmp.Or(status.Waiting, one.waiting), cmp.Or(status.Problem, one.problem, one.lastExit)
				continue
			}
			status.Ready++
			if one.address != "" {
				addresses = append(addresses, one.address)
			}
		}
		if status.Ready == len(replicas) {
			return addresses, nil
		}
		if status.Problem != "" {
			status.Waiting = ""
		}
		if status != reported {
			reported = status
			report(status)
		}
		if err := clock.Sleep(ctx, interval); err != nil {
			return nil, err
		}
	}
}

func (r *Runtime) replicas(ctx context.Context, c runtime.Component) (replicas []*replica, err error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	containers, err := r.containers(ctx, c.Owner)
	if err != nil {
		return nil, err
	}
	for i := range c.Replicas {
		name := containerName(c, i)
		found, exists := containers[name]
		if !exists {
			return nil, fmt.Errorf("container %s is gone from the Docker engine at %s", name, r.options.Name)
		}
		replicas = append(replicas, &replica{name: name, id: found.ID})
	}
	return replicas, nil
}

// observe brings a replica up to date.
func (r *Runtime) observe(ctx context.Context, c runtime.Component, one *replica) error {
	callCtx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	inspected, err := r.engine.ContainerInspect(callCtx, one.id, client.ContainerInspectOptions{})
	if err != nil {
		return r.failed("inspect "+one.name, err)
	}
	seen, state := inspected.Container, inspected.Container.State
	switch {
	case state == nil || seen.NetworkSettings == nil:
		return fmt.Errorf("the Docker engine at %s does not say what state %s is in", r.options.Name, one.name)
	case state.Restarting:
		one.run, one.lastExit = run{}, describeExit(one.name, fmt.Sprint(state.ExitCode), state.OOMKilled)
		return nil
	case state.Paused:
		one.run = run{problem: "container " + one.name + " is paused"}
		return nil
	case !state.Running: // The engine will not start it again, but Start will.
		return fmt.Errorf("container %s is %s, with exit code %d", one.name, state.Status, state.ExitCode)
	case state.StartedAt != one.startedAt:
		one.run = run{startedAt: state.StartedAt, seenAt: time.Now()}
		if seen.RestartCount > 0 {
			one.lastExit = cmp.Or(r.pastExit(callCtx, one.name, seen), one.lastExit, "container "+one.name+" has exited and been restarted")
		}
	}
	published := seen.NetworkSettings.Ports
	ports := orderedPorts(c.Ports, published)
	if len(ports) > 0 {
		one.address = r.address(published[ports[0]])
	}

	switch check := healthCheck(c); {
	case check == nil:
		one.ready, one.waiting = time.Since(one.seenAt) >= settleTime, "waiting to see that it keeps running"
	case len(check.Command) > 0:
		return r.checkScript(callCtx, check, one, state.Health)
	case !one.ready:
		return r.checkHTTP(ctx, check, one, ports, published)
	}
	return nil
}

// pastExit finds how the previous run ended among the engine's recent events,
// since a restart wipes that from the container's state. It returns "" if they do not tell.
func (r *Runtime) pastExit(ctx context.Context, name string, seen container.InspectResponse) (exit string) {
	past := r.engine.Events(ctx, client.EventsListOptions{
		Since: seen.Created, Until: seen.State.StartedAt,
		Filters: client.Filters{}.Add("container", seen.ID).Add("event", string(events.ActionOOM), string(events.ActionDie)),
	})
	for outOfMemory := false; ; {
		select {
		case event := <-past.Messages:
			if event.Action == events.ActionDie {
				exit = describeExit(name, event.Actor.Attributes["exitCode"], outOfMemory)
			}
			outOfMemory = event.Action == events.ActionOOM
		case <-past.Err:
			return exit
		}
	}
}

func describeExit(name, code string, outOfMemory bool) string {
	if outOfMemory {
		return fmt.Sprintf("container %s ran out of memory and exited with code %s; raise its memory limit", name, code)
	}
	return fmt.Sprintf("container %s exited with code %s", name, code)
}
