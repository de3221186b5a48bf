package docker

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/containerd/errdefs"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/api/types/network"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	awaitingCheck = "waiting for a first passing health check"
	// These exit codes mean that a command could not be run at all.
	notExecutable, notFound = 126, 127
)

var errNothingToCheck = errors.New("the health check uses HTTP, but the container has no TCP port; add one, or check with a script")

// checkHTTP asks the first TCP port where it is published, which also proves that others can reach it.
func (r *Runtime) checkHTTP(ctx context.Context, check *runtime.Probe, one *replica, ports []network.Port, published network.PortMap) error {
	i := slices.IndexFunc(ports, func(port network.Port) bool { return port.Proto() == network.TCP })
	if i < 0 {
		return fault.Permanent(errNothingToCheck)
	}
	address := r.address(published[ports[i]])
	if address == "" {
		one.problem = fmt.Sprintf("the engine has not published port %s of container %s", ports[i], one.name)
		return nil
	}
	scheme := "http://"
	if check.HTTPS {
		scheme = "https://"
	}
	url := scheme + address + "/" + strings.TrimPrefix(check.Path, "/")

	ctx, cancel := context.WithTimeout(ctx, cmp.Or(check.Timeout, defaultTimeout))
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return fault.Permanentf("the health check's endpoint is not a URL path: %w", err)
	}
	// As on Kubernetes, any certificate will do: nothing secret is sent, and none names a published port's host.
	transport := http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}
	one.problem, one.waiting = "", awaitingCheck+": no answer at "+address
	if response, err := transport.RoundTrip(request); err == nil {
		defer response.Body.Close()
		one.ready = response.StatusCode >= http.StatusOK && response.StatusCode < http.StatusBadRequest
		one.waiting = fmt.Sprintf("%s: %s answers %d", awaitingCheck, address, response.StatusCode)
	}
	return nil
}

// checkScript goes by the engine's verdict. Until there is one, which takes a
// whole interval, it runs the same command itself, one at a time.
func (r *Runtime) checkScript(ctx context.Context, check *runtime.Probe, one *replica, health *container.Health) error {
	if health != nil && health.Status != container.Starting {
		one.ready, one.problem = health.Status == container.Healthy, "container "+one.name+" is unhealthy"
		if len(health.Log) > 0 {
			one.problem += fmt.Sprintf(": its health check exited with code %d", health.Log[len(health.Log)-1].ExitCode)
		}
		return nil
	}
	if one.ready {
		return nil
	}
	one.waiting = cmp.Or(one.waiting, awaitingCheck)
	var err error
	if one.script == "" {
		one.script, err = r.startScript(ctx, one.id, check.Command)
	} else {
		err = r.collectScript(ctx, one)
	}
	// The container has just ended, which the next look will show.
	if errdefs.IsConflict(err) || errdefs.IsNotFound(err) {
		one.script = ""
	} else if err != nil {
		return r.failed("run the health check of "+one.name, err)
	}
	return nil
}

func (r *Runtime) startScript(ctx context.Context, id string, command []string) (script string, err error) {
	created, err := r.engine.ExecCreate(ctx, id, client.ExecCreateOptions{Cmd: command})
	if err != nil {
		return "", err
	}
	// A command that cannot start is an error here, and also has an exit code to collect.
	_, err = r.engine.ExecStart(ctx, created.ID, client.ExecStartOptions{Detach: true})
	if client.IsErrConnectionFailed(err) || errdefs.IsConflict(err) || ctx.Err() != nil {
		return "", cmp.Or(err, ctx.Err())
	}
	return created.ID, nil
}

func (r *Runtime) collectScript(ctx context.Context, one *replica) error {
	result, err := r.engine.ExecInspect(ctx, one.script, client.ExecInspectOptions{})
	if err != nil || result.Running {
		return err
	}
	// One that never ran has no process, and its missing exit code reads as 0.
	one.script, one.problem, one.ready = "", "", result.ExitCode == 0 && result.PID != 0
	one.waiting = fmt.Sprintf("%s: the last one exited with code %d", awaitingCheck, result.ExitCode)
	if result.ExitCode == notExecutable || result.ExitCode == notFound {
		one.problem = fmt.Sprintf("the health check of container %s cannot be run (exit code %d); check the script's path and mode", one.name, result.ExitCode)
	}
	return nil
}
