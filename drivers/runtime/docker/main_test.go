package docker_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/moby/moby/client"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
	"github.com/loopwright/loopwright/tests/testbed"
)

const (
	webImage = "localhost/web:1"
	// patience only bounds a test that has already failed.
	patience = 2 * time.Minute
)

var discovery = runtime.Discovery{Host: "10.99.0.1", HTTPPort: 10000, HTTPSPort: 10443, ConsulHost: "10.99.0.2"}

func TestMain(m *testing.M) { os.Exit(testbed.Main(m)) }

func TestConformance(t *testing.T) {
	t.Parallel()
	const image = "localhost/probeapp:1"
	h := newHost(t)
	h.engine.LoadImage(t, image, testbed.Image{Program: "./tests/testbed/probeapp", Env: []string{"POD_IP=0.0.0.0"}})
	subject := conformance.RuntimeSubject{
		Image: image,
		New: func(t *testing.T) runtime.Runtime {
			return newDriver(t, docker.Options{Address: h.engine.Socket, Discovery: discovery})
		},
		Replicas: func(t *testing.T, owner runtime.Owner) int {
			return len(h.engine.Containers(t, "loopwright/owner="+owner.ID))
		},
	}
	conformance.Runtime(t, subject)
	conformance.Keeper(t, conformance.KeeperSubject{
		RuntimeSubject: subject,
		Destroy: func(t *testing.T, c runtime.Component) {
			_, err := h.engine.Client.ContainerRemove(t.Context(), c.Name, client.ContainerRemoveOptions{Force: true})
			require.NoError(t, err)
		},
		Runs: h.runs,
	})
}

// host is a driver on the real engine.
type host struct {
	*docker.Runtime
	t      *testing.T
	ctx    context.Context
	engine *testbed.Engine
}

func newHost(t *testing.T, changes ...func(*docker.Options)) host {
	engine := testbed.Docker(t)
	engine.LoadImage(t, webImage, testbed.Image{Script: testbed.WebServer("8080", "health"), Ports: []string{"53/udp", "9090/tcp", "8080/tcp"}})
	options := docker.Options{Address: engine.Socket, Discovery: discovery}
	for _, change := range changes {
		change(&options)
	}
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	t.Cleanup(cancel)
	return host{newDriver(t, options), t, ctx, engine}
}

func newDriver(t *testing.T, options docker.Options) *docker.Runtime {
	driver, err := docker.New(options)
	require.NoError(t, err)
	return driver
}

func newComponent() runtime.Component {
	id := strings.ReplaceAll(uuid.NewString(), "-", "")
	return runtime.Component{
		Owner: runtime.Owner{ID: id, Installation: strings.Repeat("d", 32), Deployment: "loop", Node: "web", Instance: "web_1"},
		Name:  id + "_web", Image: webImage, Replicas: 1,
		Ports:     []runtime.Port{{Container: 8080}},
		Readiness: &runtime.Probe{Path: "/health", Interval: time.Hour, Timeout: 10 * time.Second},
	}
}

// component returns a healthy one, which is removed when the test ends.
func (h host) component() runtime.Component {
	c := newComponent()
	direct := newDriver(h.t, docker.Options{Address: h.engine.Socket})
	h.t.Cleanup(func() { assert.NoError(h.t, direct.Remove(context.WithoutCancel(h.ctx), c.Owner)) })
	return c
}

// scripted returns a component whose image of its own runs a script.
func (h host) scripted(script string) runtime.Component {
	c := h.component()
	c.Image = "localhost/" + c.Name + ":1"
	h.engine.LoadImage(h.t, c.Image, testbed.Image{Script: script})
	return c
}

func (h host) run(c runtime.Component) (addresses []string) {
	h.t.Helper()
	require.NoError(h.t, h.Prepare(h.ctx, c))
	require.NoError(h.t, h.Start(h.ctx, c))
	addresses, err := h.Await(h.ctx, c, func(s runtime.Status) { assert.Empty(h.t, s.Problem) })
	require.NoError(h.t, err)
	return addresses
}

// awaitStatus returns the first Status that holds a text.
func (h host) awaitStatus(c runtime.Component, text string) (last runtime.Status) {
	h.t.Helper()
	ctx, cancel := context.WithCancel(h.ctx)
	defer cancel()
	_, err := h.Await(ctx, c, func(s runtime.Status) {
		if last = s; strings.Contains(s.Waiting+s.Problem, text) {
			cancel()
		}
	})
	require.ErrorIs(h.t, err, context.Canceled, "the last status was %+v", last)
	return last
}

func (h host) count(c runtime.Component) int {
	return len(h.engine.Containers(h.t, "loopwright/owner="+c.Owner.ID))
}

func (h host) hasImage(name string) bool {
	_, err := h.engine.Client.ImageInspect(h.ctx, name)
	return err == nil
}
