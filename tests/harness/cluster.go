package harness

import (
	"crypto/rand"
	"fmt"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

// ClusterOptions set an installation of several processes up.
type ClusterOptions struct {
	// Postgres gets a new database for the store. Each process takes up to 5 connections.
	Postgres *postgrestest.Server
	// Temporal is best had from temporaltest's Settings. Each cluster needs a namespace of its own.
	Temporal config.Temporal
	// Config is the rest of the configuration: all but database, temporal, secrets and config_binding.
	// Workers that run local processes find each other's only if it sets process.dir.
	Config string
}

// Cluster is API servers and workers that share one configuration, store and Temporal namespace.
type Cluster struct {
	// Database is the name of the store's.
	Database string
	// Config is the text of the configuration that the next node gets.
	Config string

	t       testing.TB
	program string
	// first is the first API server, whose config binding every component is told of.
	first *Server
}

// NewCluster prepares a cluster that has no process yet.
func NewCluster(t testing.TB, program string, options ClusterOptions) *Cluster {
	t.Helper()
	c := &Cluster{Database: "store_" + strings.ToLower(rand.Text()), t: t, program: program, first: New(t, program, Options{})}
	options.Postgres.Exec(t, "CREATE DATABASE "+c.Database)
	key, keyFile := make([]byte, 32), filepath.Join(t.TempDir(), "secret.key")
	_, _ = rand.Read(key) // it never fails
	require.NoError(t, os.WriteFile(keyFile, fmt.Appendf(nil, "%x\n", key), 0o600))
	_, httpPort, _ := net.SplitHostPort(c.first.CBS)
	_, httpsPort, _ := net.SplitHostPort(c.first.CBSTLS)
	c.Config = fmt.Sprintf(`database: {url: "postgres://postgres@%s/%s?sslmode=disable", password: %q, max_connections: 5}
secrets: {key_file: %q}
config_binding: {advertise: 127.0.0.1, http_port: %s, https_port: %s}
`, options.Postgres.Address, c.Database, options.Postgres.Password, keyFile, httpPort, httpsPort) + TemporalConfig(options.Temporal) + options.Config
	return c
}

// TemporalConfig is the configuration's temporal section, as one line. For no address, there is none.
func TemporalConfig(t config.Temporal) string {
	if t.Address == "" {
		return ""
	}
	section := fmt.Sprintf("temporal: {address: %q, namespace: %q, api_key: %q, ui_url: %q", t.Address, t.Namespace, t.APIKey, t.UIURL)
	if s := t.TLS; s != nil {
		section += fmt.Sprintf(", tls: {ca_file: %q, cert_file: %q, key_file: %q, server_name: %q}", s.CAFile, s.CertFile, s.KeyFile, s.ServerName)
	}
	return section + "}\n"
}

// Node is one process of a cluster, with its own data directory and ports. An API server has all of Server's client methods.
type Node struct {
	*Server
	command string
}

// NewAPI prepares a server that works for no pool, without starting it.
func (c *Cluster) NewAPI(flags ...string) *Node {
	c.t.Helper()
	s := c.first
	if c.first = nil; s == nil {
		s = New(c.t, c.program, Options{})
	}
	s.Configure(c.Config)
	s.flags = append(append(s.flags, "--pools", "none"), flags...)
	return &Node{Server: s, command: "serve"}
}

// NewWorker prepares a worker without starting it. It works for all pools unless the flags have --pools.
func (c *Cluster) NewWorker(flags ...string) *Node {
	c.t.Helper()
	s := New(c.t, c.program, Options{Config: c.Config})
	s.flags = append([]string{"--config", filepath.Join(s.dir, "config.yaml"), "--data-dir", s.DataDir(), "--listen", s.API}, flags...)
	return &Node{Server: s, command: "worker"}
}

// AddAPI is NewAPI and Start.
func (c *Cluster) AddAPI(flags ...string) *Node {
	c.t.Helper()
	n := c.NewAPI(flags...)
	n.Start()
	return n
}

// AddWorker is NewWorker and Start.
func (c *Cluster) AddWorker(flags ...string) *Node {
	c.t.Helper()
	n := c.NewWorker(flags...)
	n.Start()
	return n
}

// Launch starts the process, for the first time or again, and does not wait.
func (n *Node) Launch() {
	n.t.Helper()
	n.Server.Launch(n.command)
}

// Start is Launch and AwaitReady.
func (n *Node) Start() {
	n.t.Helper()
	n.Launch()
	n.AwaitReady()
}

// AwaitReady waits until the process has reached the store and set Temporal up.
func (n *Node) AwaitReady() {
	n.t.Helper()
	if n.command == "worker" {
		n.await("/readyz")
	} else {
		n.await("/servicehealth") // its /readyz does not wait for Temporal
	}
}

// AwaitLive waits only until the process answers.
func (n *Node) AwaitLive() {
	n.t.Helper()
	n.await("/livez")
}

func (n *Node) await(route string) {
	n.t.Helper()
	Until(n.t, n.command+" answers "+route, func() bool {
		select {
		case <-n.exited:
			require.FailNow(n.t, n.command+" ended at its start")
		default:
		}
		reply, err := Try(n.t, http.MethodGet, n.URL(route), "")
		return err == nil && reply.Status == http.StatusOK
	})
}

// Terminate sends SIGTERM, and does not wait.
func (n *Node) Terminate() {
	n.t.Helper()
	require.NoError(n.t, n.process.Process.Signal(syscall.SIGTERM))
}

// Drain is Terminate, and expects an orderly end.
func (n *Node) Drain() {
	n.t.Helper()
	n.Terminate()
	assert.Zero(n.t, n.Wait(), "exit code after SIGTERM")
}

// Restart is Kill and Start.
func (n *Node) Restart() {
	n.t.Helper()
	n.Kill()
	n.Start()
}
