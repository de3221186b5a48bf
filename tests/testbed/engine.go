package testbed

import (
	"bytes"
	"context"
	"io"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/moby/moby/api/pkg/stdcopy"
	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// Engine is a real Docker engine. It pulls over plain HTTP from a registry on loopback, and reaches no other.
type Engine struct {
	// Socket is a unix:// address. TCP is a tcp:// one at HostIP, which demands a client certificate.
	Socket, TCP string
	// CAFile verifies the engine, which accepts the certificate in CertFile and KeyFile.
	CAFile, CertFile, KeyFile string
	Client                    *client.Client
	// HostIP is the box's own address: containers reach a test's listeners there.
	HostIP netip.Addr

	group
	daemon *server
	images sync.Map // name -> func() error
}

var sharedEngine = sync.OnceValues(startEngine)

// Docker returns the test binary's engine, which the first call starts.
// It skips the test where there can be none.
func Docker(t testing.TB) *Engine {
	t.Helper()
	requireBox(t)
	for _, program := range []string{"dockerd", "docker-proxy", "containerd", "containerd-shim-runc-v2", "runc", "iptables", "busybox"} {
		tools.Find(t, program)
	}
	e, err := sharedEngine()
	e.logOnFailure(t)
	require.NoError(t, err, "start the Docker engine")
	return e
}

// startEngine returns the Engine even with an error, for its logs.
func startEngine() (e *Engine, err error) {
	dir := filepath.Join(stateDir, "docker")
	in := func(name string) string { return filepath.Join(dir, name) }
	e = &Engine{
		Socket: "unix://" + in("docker.sock"), TCP: "tcp://" + nodeIP + ":2376", HostIP: netip.MustParseAddr(nodeIP),
		CAFile: in("engine.crt"), CertFile: in("client.crt"), KeyFile: in("client.key"),
	}
	if err := writeEngineFiles(dir); err != nil {
		return e, err
	}
	// If the engine has to turn forwarding on, it also drops all forwarded traffic but its own.
	if err := os.WriteFile("/proc/sys/net/ipv4/ip_forward", []byte("1"), 0o644); err != nil {
		return e, err
	}
	if e.Client, err = client.New(client.WithHost(e.Socket)); err != nil {
		return e, err
	}
	if err := e.start(&server{program: "containerd", args: []string{"--config=" + in("containerd.toml")}}); err != nil {
		return e, err
	}
	err = e.await("containerd", func(context.Context) error {
		_, err := os.Stat(in("containerd.sock"))
		return err
	})
	if err != nil {
		return e, err
	}
	e.daemon = &server{program: "dockerd", args: []string{
		"--config-file=" + in("daemon.json"), "--data-root=" + in("data"), "--exec-root=/run/docker", "--pidfile=" + in("pid"),
		"--containerd=" + in("containerd.sock"), "--bip=10.98.0.1/24", "--host=" + e.Socket, "--host=" + e.TCP,
		"--tlsverify", "--tlscacert=" + e.CertFile, "--tlscert=" + e.CAFile, "--tlskey=" + in("engine.key"),
	}}
	if err := e.start(e.daemon); err != nil {
		return e, err
	}
	return e, e.await("the Docker engine", e.answers)
}

func (e *Engine) answers(ctx context.Context) error {
	_, err := e.Client.Ping(ctx, client.PingOptions{})
	return err
}

// Restart shuts the engine down, which stops its containers, and returns once a
// new one answers. It disturbs every user of the engine, so the test must not be parallel.
func (e *Engine) Restart(t testing.TB) {
	t.Helper()
	require.NoError(t, e.daemon.process.Signal(syscall.SIGTERM))
	<-e.daemon.exited
	require.NoError(t, e.daemon.start())
	require.NoError(t, e.await("the Docker engine", e.answers))
}

// Image is busybox and something to run.
type Image struct {
	// Program is a Go program, named as for Cluster.LoadImage. Without one, the image runs Script.
	Program, Script string
	// Env holds NAME=value, Ports such as "8080/tcp", and Volumes the paths of anonymous volumes.
	Env, Ports, Volumes []string
}

// LoadImage gives the engine an image. Each name is loaded once.
func (e *Engine) LoadImage(t testing.TB, name string, image Image) {
	t.Helper()
	load, _ := e.images.LoadOrStore(name, sync.OnceValue(func() error { return e.load(context.WithoutCancel(t.Context()), name, image) }))
	require.NoError(t, load.(func() error)(), "load image %s", name)
}

func (e *Engine) load(ctx context.Context, name string, image Image) (err error) {
	config := imageConfig{Cmd: []string{"/bin/sh", "-c", image.Script}, Env: image.Env, ExposedPorts: set(image.Ports), Volumes: set(image.Volumes)}
	var app []byte
	if image.Program != "" {
		config.Cmd = []string{"/app"}
		if app, err = buildStatic(image.Program); err != nil {
			return err
		}
	}
	archive, err := imageArchive(name, app, config)
	if err != nil {
		return err
	}
	progress, err := e.Client.ImageLoad(ctx, bytes.NewReader(archive))
	if err != nil {
		return err
	}
	defer progress.Close()
	if _, err := io.Copy(io.Discard, progress); err != nil {
		return err
	}
	_, err = e.Client.ImageInspect(ctx, name)
	return err
}

func set(members []string) map[string]struct{} {
	all := map[string]struct{}{}
	for _, member := range members {
		all[member] = struct{}{}
	}
	return all
}

// Containers lists, running or not, those with all the labels, each given as name=value.
func (e *Engine) Containers(t testing.TB, labels ...string) []container.Summary {
	t.Helper()
	options := client.ContainerListOptions{All: true}
	if len(labels) > 0 {
		options.Filters = client.Filters{}.Add("label", labels...)
	}
	list, err := e.Client.ContainerList(context.WithoutCancel(t.Context()), options)
	require.NoError(t, err)
	return list.Items
}

// Inspect describes a container.
func (e *Engine) Inspect(t testing.TB, name string) container.InspectResponse {
	t.Helper()
	inspected, err := e.Client.ContainerInspect(t.Context(), name, client.ContainerInspectOptions{})
	require.NoError(t, err)
	return inspected.Container
}

// Exec runs a shell script in a container, and returns all that it printed.
func (e *Engine) Exec(t testing.TB, name, script string) string {
	t.Helper()
	created, err := e.Client.ExecCreate(t.Context(), name, client.ExecCreateOptions{Cmd: []string{"sh", "-c", script}, AttachStdout: true, AttachStderr: true})
	require.NoError(t, err)
	attached, err := e.Client.ExecAttach(t.Context(), created.ID, client.ExecAttachOptions{})
	require.NoError(t, err)
	defer attached.Close()
	var printed strings.Builder
	_, err = stdcopy.StdCopy(&printed, &printed, attached.Reader)
	require.NoError(t, err)
	return strings.TrimSpace(printed.String())
}

// WebServer is a Script that answers 200 at the paths, on a port, and ends when told to.
func WebServer(port string, paths ...string) string {
	return "trap exit TERM; mkdir -p /www; cd /www; touch " + strings.Join(paths, " ") + "; httpd -f -p " + port + " & wait"
}
