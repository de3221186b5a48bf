package crash_test

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/temporaltest"
)

const tunnelCapacity = 3

// upset is something that can go wrong. It lasts until end is called.
type upset struct {
	name  string
	begin func() (end func())
}

// plant is the real binary, and the outside systems that it is judged by.
type plant struct {
	t          *testing.T
	consul     string
	engine     *policytest.Engine
	inventory  *harness.Server
	controller *controllertest.Controller
	// config is the part that every topology has.
	config     string
	types      map[string]string
	apis, all  []*harness.Server
	temporal   client.Client
	disk       string
	processDir string
	// crashes and outages strike side by side.
	crashes, outages []upset
}

// newPlant has no Loopwright yet. Its Inventory is the built-in one of another, which is reached through a Rule if there is one.
func newPlant(t *testing.T, inventoryRule harness.Rule) *plant {
	p := &plant{t: t, consul: consultest.Start(t), engine: policytest.Legacy(t, ""), controller: controllertest.Start(t), types: map[string]string{}}
	p.inventory = harness.Serve(t, programs.Path(t, "./cmd/loopwright"), harness.Options{})
	registerTypes(t, p.inventory)
	for _, name := range []string{"loop", "consumer"} {
		p.types[name] = p.inventory.RegisterType(fixture(t, name))
	}
	for i := range policies {
		p.engine.Put(policyID(i), `{"limit":0}`)
	}
	engine, err := url.Parse(p.engine.URL)
	require.NoError(t, err)
	engine.Host = p.expose("Policy", engine.Host)
	inventory := harness.NewProxy(t, p.inventory.API)
	inventory.Set(inventoryRule)
	p.config = fmt.Sprintf(`consul: {address: %q}
inventory: {url: "http://%s"}
policy: {engine: {api: legacy, url: %q}}
controllers: [{url: %q}]
operations: {start_grace: 1s, call_timeout: 3s, visibility_lag: 3s}
process:
  images:
    test/probe:1: {command: [%q]}
    test/probe:broken: {command: [/bin/false]}
`, p.expose("Consul", p.consul), p.expose("Inventory", inventory.Address), engine, p.controller.URL, programs.Path(t, "./tests/testbed/probeapp"))
	return p
}

// expose returns an address at which a system can fail.
func (p *plant) expose(name, address string) string {
	r := newRelay(p.t, address)
	p.outages = append(p.outages, upset{name + " is down", r.outage}, upset{name + " hangs", r.hang})
	return r.address
}

// mountDisk puts a small disk on a folder.
func (p *plant) mountDisk(dir string) {
	t := p.t
	require.NoError(t, os.MkdirAll(dir, 0o700))
	if output, err := exec.CommandContext(t.Context(), "mount", "-t", "tmpfs", "-o", "size=512m,mode=0700", "tmpfs", dir).CombinedOutput(); err != nil {
		t.Skipf("it needs root on Linux, to mount a disk that it can fill: %v: %s", err, output)
	}
	t.Cleanup(func() {
		assert.NoError(t, exec.CommandContext(context.WithoutCancel(t.Context()), "umount", "--lazy", dir).Run())
	})
	p.disk, p.outages = dir, append(p.outages, upset{"The disk is full", p.fillDisk})
}

func (p *plant) fillDisk() (end func()) {
	filler, err := os.Create(filepath.Join(p.disk, "filler"))
	require.NoError(p.t, err)
	defer filler.Close()
	for block := make([]byte, 1<<20); err == nil; {
		_, err = filler.Write(block)
	}
	require.ErrorIs(p.t, err, syscall.ENOSPC)
	return func() { assert.NoError(p.t, os.Remove(filler.Name())) }
}

func (p *plant) mayKill(name string, s *harness.Server, command string) {
	p.all = append(p.all, s)
	p.crashes = append(p.crashes, upset{"kill -9 of " + name, func() func() {
		s.Kill()
		return func() { s.Revive(command) }
	}})
}

// embed runs the default: one process, on SQLite and its own Temporal.
func (p *plant) embed() {
	t := p.t
	s := harness.New(t, programs.Path(t, "./cmd/loopwright"), harness.Options{Config: p.config})
	p.mountDisk(s.DataDir())
	s.Start()
	p.apis, p.temporal, p.processDir = []*harness.Server{s}, s.DialTemporal(), s.DataDir()
	p.mayKill("the process", s, "serve")
	p.outages = append(p.outages, upset{"The database hangs", func() func() {
		db, err := database.OpenAsIs(filepath.Join(s.DataDir(), "loopwright.db"))
		require.NoError(t, err)
		locked, release := context.WithCancel(t.Context())
		go func() {
			defer db.Close()
			_ = db.Update(t.Context(), func(database.Querier) error { <-locked.Done(); return nil }) // it only holds the lock
		}()
		return release
	}})
	registerMux(t, s, p.controller.URL, tunnelCapacity)
}

// cluster runs two API servers and two workers, on PostgreSQL and Temporal's own server.
func (p *plant) cluster() {
	t, disk := p.t, p.t.TempDir()
	p.mountDisk(disk)
	p.processDir = filepath.Join(disk, "processes")
	t.Cleanup(func() {
		for _, process := range harness.ProcessesUnder(p.processDir) {
			_ = syscall.Kill(process.PID, syscall.SIGKILL)
		}
	})
	postgres := postgrestest.Start(t, "max_connections=300", "log_statement=none")
	temporal := temporaltest.Start(t, &programs, postgres, temporaltest.Options{})
	p.temporal = temporal.Client("loopwright")
	p.crashes = append(p.crashes, upset{"kill -9 of Temporal", func() func() {
		temporal.Kill()
		return temporal.Start
	}})

	c := harness.NewCluster(t, programs.Path(t, "./cmd/loopwright"), harness.ClusterOptions{
		Postgres: postgres, Temporal: temporal.Settings("loopwright"), Config: fmt.Sprintf("%s  dir: %q\n", p.config, p.processDir),
	})
	require.NoError(t, os.Mkdir(filepath.Join(disk, "tables"), 0o700))
	postgres.Exec(t, fmt.Sprintf("CREATE TABLESPACE small LOCATION '%s/tables'", disk), "ALTER DATABASE "+c.Database+" SET TABLESPACE small")
	c.Config = strings.Replace(c.Config, postgres.Address, p.expose("The database", postgres.Address), 1)
	for range 2 {
		api := c.AddAPI().Server
		p.apis = append(p.apis, api)
		p.mayKill("an API server", api, "serve")
		p.mayKill("a worker", c.AddWorker().Server, "worker")
	}
	registerMux(t, p.apis[0], p.controller.URL, tunnelCapacity)
}
