// Package consultest gives tests a real Consul of their own.
package consultest

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

const patience = time.Minute

// Start returns the host:port of an empty Consul that is ready for use and stops
// when the test ends. It skips the test if Consul is not installed.
func Start(t testing.TB) string {
	t.Helper()
	return start(t, "", "")
}

// StartWithACL is Start for a Consul that denies everything without the token.
func StartWithACL(t testing.TB, token string) string {
	t.Helper()
	return start(t, token, "")
}

// StartWithTLS is StartWithACL for HTTPS. The file holds a key and a self-signed certificate, which clients must show too.
func StartWithTLS(t testing.TB, token, pemFile string) string {
	t.Helper()
	return start(t, token, pemFile)
}

func start(t testing.TB, token, pemFile string) string {
	t.Helper()
	program := tools.Find(t, "consul")
	var log []byte
	for range 3 { // another process may take a port before Consul does
		a := newAgent(t, token)
		if a.pemFile = pemFile; pemFile == "" {
			a.ports["https"] = -1
		}
		if ready := a.await(t, a.run(t, program)); ready && pemFile != "" {
			return fmt.Sprintf("127.0.0.1:%d", a.ports["https"])
		} else if ready {
			return a.address()
		}
		log, _ = os.ReadFile(a.logFile)
	}
	require.FailNow(t, "Consul did not become ready", "%s", log)
	return ""
}

type agent struct {
	node    string
	token   string
	pemFile string
	logFile string
	ports   map[string]int
}

func newAgent(t testing.TB, token string) agent {
	a := agent{
		node:    "test-" + rand.Text(),
		token:   token,
		logFile: filepath.Join(t.TempDir(), "consul.log"),
		ports:   map[string]int{"dns": -1, "grpc": -1, "serf_wan": -1},
	}
	for _, name := range []string{"http", "https", "serf_lan", "server"} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		defer listener.Close() // held until all are chosen, so that they differ
		a.ports[name] = listener.Addr().(*net.TCPAddr).Port
	}
	return a
}

func (a agent) address() string { return fmt.Sprintf("127.0.0.1:%d", a.ports["http"]) }

// run starts the agent and returns a channel that is closed once it has exited.
func (a agent) run(t testing.TB, program string) <-chan struct{} {
	config := map[string]any{
		"node_name":            a.node,
		"bind_addr":            "127.0.0.1",
		"client_addr":          "127.0.0.1",
		"ports":                a.ports,
		"log_level":            "warn",
		"disable_update_check": true,
		"connect":              map[string]bool{"enabled": false},
	}
	if a.token != "" {
		config["primary_datacenter"] = "dc1"
		config["acl"] = map[string]any{"enabled": true, "default_policy": "deny", "tokens": map[string]string{"master": a.token}}
	}
	if a.pemFile != "" {
		config["ca_file"], config["cert_file"], config["key_file"], config["verify_incoming_https"] = a.pemFile, a.pemFile, a.pemFile, true
	}
	encoded, err := json.Marshal(config)
	require.NoError(t, err)
	configFile := filepath.Join(filepath.Dir(a.logFile), "consul.json")
	require.NoError(t, os.WriteFile(configFile, encoded, 0o600))
	log, err := os.Create(a.logFile)
	require.NoError(t, err)

	// Not the test's own context, which ends before its other cleanups have used Consul.
	ctx, kill := context.WithCancel(context.WithoutCancel(t.Context()))
	command := exec.CommandContext(ctx, program, "agent", "-dev", "-config-file", configFile)
	command.Stdout, command.Stderr, command.SysProcAttr = log, log, dieWithParent()
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		defer log.Close()
		runtime.LockOSThread() // the parent that the kernel watches is this thread
		defer runtime.UnlockOSThread()
		_, _ = fmt.Fprintln(log, "exited:", command.Run())
	}()
	t.Cleanup(func() {
		kill()
		<-exited
	})
	return exited
}

func (a agent) await(t testing.TB, exited <-chan struct{}) bool {
	ctx, cancel := context.WithTimeout(t.Context(), patience)
	defer cancel()
	for !a.ready(ctx) {
		select {
		case <-exited:
			return false
		case <-ctx.Done():
			return false
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}

// ready looks for our own node in the catalog, where only an elected leader can have put it.
func (a agent) ready(ctx context.Context) bool {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+a.address()+"/v1/catalog/service/consul", nil)
	if err != nil {
		return false
	}
	request.Close = true
	request.Header.Set("X-Consul-Token", a.token)
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return false
	}
	defer response.Body.Close()
	var servers []struct{ Node string }
	return json.NewDecoder(response.Body).Decode(&servers) == nil && len(servers) == 1 && servers[0].Node == a.node
}
