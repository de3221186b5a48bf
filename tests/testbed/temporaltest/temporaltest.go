// Package temporaltest gives tests a real Temporal server of their own: Temporal's
// server command, as a separate process on PostgreSQL, on loopback only.
package temporaltest

import (
	"context"
	_ "embed"
	"fmt"
	"log/slog"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"text/template"
	"time"

	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/namespace"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

var (
	//go:embed server.yaml.tmpl
	serverConfig string
	//go:embed tuning.yaml
	tuning []byte
)

// Options say what the server asks of its clients. Each implies TLS.
type Options struct {
	TLS       bool
	MutualTLS bool
	// APIKeys turns on Temporal's own authorizer, which takes the keys that Server.APIKey signs.
	APIKeys bool
}

// Server is a Temporal server that starts with no namespace but its own.
type Server struct {
	// Address is host:port, and stays the same over restarts.
	Address string
	// Certificates is nil without TLS.
	Certificates *Certificates

	t            testing.TB
	options      Options
	program, dir string
	kill         func()
}

// Start returns a server that answers.
func Start(t testing.TB, programs *harness.Programs, postgres *postgrestest.Server, options Options) *Server {
	t.Helper()
	s := New(t, programs, postgres, options)
	s.Start()
	return s
}

// New makes a server's databases without starting it. It takes up to 35 connections, and is killed when the test ends.
func New(t testing.TB, programs *harness.Programs, postgres *postgrestest.Server, options Options) *Server {
	t.Helper()
	s := &Server{
		Address: harness.FreeAddress(t, "127.0.0.1"), t: t, options: options, dir: t.TempDir(), kill: func() {},
		program: programs.Path(t, "go.temporal.io/server/cmd/server"),
	}
	if options != (Options{}) {
		s.Certificates = NewCertificates(t)
	}
	prefix := "temporal_" + port(s.Address)
	for _, schema := range []string{"temporal", "visibility"} {
		createDatabase(t, programs.Path(t, "go.temporal.io/server/cmd/tools/sql"), postgres, prefix+"_"+schema, schema)
	}
	var rendered strings.Builder
	functions := template.FuncMap{"port": port, "freePort": func() string { return port(harness.FreeAddress(t, "127.0.0.1")) }}
	require.NoError(t, template.Must(template.New("").Funcs(functions).Parse(serverConfig)).Execute(&rendered, map[string]any{
		"Server": s, "Options": options, "Postgres": postgres, "Prefix": prefix,
		"Stores": []string{"temporal", "visibility"}, "Services": []string{"internal-frontend", "history", "matching", "worker"},
	}))
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "server.yaml"), []byte(rendered.String()), 0o600))
	require.NoError(t, os.WriteFile(filepath.Join(s.dir, "tuning.yaml"), tuning, 0o600))
	t.Cleanup(func() {
		s.Kill()
		if output := s.Log(); t.Failed() {
			t.Logf("the end of Temporal's output:\n%s", output[max(0, len(output)-4000):])
		}
	})
	return s
}

func port(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

func createDatabase(t testing.TB, tool string, postgres *postgrestest.Server, name, schema string) {
	postgres.Exec(t, "CREATE DATABASE "+name)
	login := []string{"--plugin", "postgres12", "--endpoint", "127.0.0.1", "--port", port(postgres.Address), "--user", "postgres", "--database", name}
	for _, step := range [][]string{{"setup-schema", "--version", "0.0"}, {"update-schema", "--schema-name", "postgresql/v12/" + schema}} {
		command := exec.CommandContext(t.Context(), tool, append(login, step...)...)
		command.Env = []string{"SQL_PASSWORD=" + postgres.Password}
		output, err := command.CombinedOutput()
		require.NoError(t, err, "%s", output)
	}
}

// Start runs the server, on the data that it had, and waits until it answers.
func (s *Server) Start() {
	s.t.Helper()
	output, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(s.t, err)
	running, stop := context.WithCancel(context.WithoutCancel(s.t.Context()))
	command := exec.CommandContext(running, s.program, "--config-file", "server.yaml", "--allow-no-auth", "start")
	command.Env = []string{"TEMPORAL_SERVICES=frontend,internal-frontend,history,matching,worker", "TEMPORAL_VERSION_CHECK_DISABLED=true"}
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = s.dir, output, output, diesWithParent()
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		defer output.Close()
		defer stop()
		runtime.LockOSThread() // the parent that the kernel watches is this thread
		defer runtime.UnlockOSThread()
		_, _ = fmt.Fprintln(output, "exited:", command.Run())
	}()
	s.kill = func() {
		stop()
		<-exited
	}
	const own = "temporal-system"
	service := s.Client(own).WorkflowService()
	harness.Until(s.t, "Temporal answers", func() bool {
		require.NoError(s.t, running.Err(), "Temporal ended at its start")
		ctx, cancel := context.WithTimeout(running, 5*time.Second)
		defer cancel()
		_, err := service.DescribeNamespace(ctx, &workflowservice.DescribeNamespaceRequest{Namespace: own})
		return err == nil
	})
}

// Kill is kill -9.
func (s *Server) Kill() { s.kill() }

// Log is all that the server has printed.
func (s *Server) Log() string {
	output, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(output)
}

// Settings reach a namespace, with leave to do anything.
func (s *Server) Settings(name string) config.Temporal {
	settings := config.Temporal{Address: s.Address, Namespace: name}
	if s.Certificates != nil {
		settings.TLS = &config.TemporalTLS{CAFile: s.Certificates.CA}
	}
	if s.options.MutualTLS {
		settings.TLS.CertFile, settings.TLS.KeyFile = s.Certificates.ClientCert, s.Certificates.ClientKey
	}
	if s.options.APIKeys {
		settings.APIKey = s.APIKey("temporal-system:admin")
	}
	return settings
}

// Client has those Settings, and is closed when the test ends.
func (s *Server) Client(name string) client.Client {
	s.t.Helper()
	options, err := namespace.ClientOptions(s.Settings(name))
	require.NoError(s.t, err)
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	temporal, err := client.NewLazyClient(options)
	require.NoError(s.t, err)
	s.t.Cleanup(temporal.Close)
	return temporal
}
