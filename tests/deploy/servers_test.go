package deploy_test

import (
	"io"
	"net"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// startServers runs PostgreSQL, Temporal and Consul as processes, since their images cannot be pulled.
// They have the Compose file's scripts and settings, and their usual ports at host, an address of the box.
func (p project) startServers(host string) *postgrestest.Server {
	t, services := p.t, p.services()
	as := func(name string, overrides ...string) shell {
		s := shell{t: t, dir: filepath.Join(p.dir, "deploy/compose")}
		for variable, value := range services[name].Environment {
			s.env = append(s.env, variable+"="+value)
		}
		s.env = append(s.env, overrides...)
		return s
	}
	healthy := func(name, program string) {
		harness.Until(t, name+" is healthy", func() bool {
			_, err := as(name).try(tools.Find(t, program), services[name].Healthcheck.Test[2:]...)
			return err == nil
		})
	}

	as("consul").start(tools.Find(t, "consul"),
		slices.Concat(services["consul"].Command, []string{"-data-dir=" + t.TempDir(), "-hcl=disable_update_check=true"})...)

	postgres := postgrestest.Start(t, services["postgres"].Command[2], "log_statement=none")
	forward(t, ":5432", postgres.Address)
	healthy("postgres", "pg_isready")
	as("postgres", "PGPASSWORD="+postgres.Password).run(tools.Find(t, "psql"),
		"--host=127.0.0.1", "--username=postgres", "--no-psqlrc", "--set=ON_ERROR_STOP=1", "--file=databases.sql")

	module, bin := shell{t: t, dir: harness.Root()}, t.TempDir()
	require.NoError(t, os.Symlink(module.run("go", "tool", "-n", "sql"), filepath.Join(bin, "temporal-sql-tool")))
	for range 2 { // as at a second start
		as("temporal-schema", "SQL_HOST="+host, "PATH="+bin).run("sh", "temporal-schema.sh")
	}
	as("temporal", "POSTGRES_SEEDS="+host, "TEMPORAL_BROADCAST_ADDRESS="+host, "DYNAMIC_CONFIG_FILE_PATH=temporal.yaml").
		start(module.run("go", "tool", "-n", "server"), "start")

	harness.Until(t, "Temporal listens", func() bool {
		conn, err := new(net.Dialer).DialContext(t.Context(), "tcp", net.JoinHostPort(host, "7233"))
		return err == nil && conn.Close() == nil
	})
	healthy("consul", "consul")
	return postgres
}

func forward(t *testing.T, from, to string) {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", from)
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	relay := func(to, from net.Conn) {
		_, _ = io.Copy(to, from)
		_ = to.Close()
	}
	go func() {
		for {
			caller, err := listener.Accept()
			if err != nil {
				return
			}
			if server, err := new(net.Dialer).DialContext(t.Context(), "tcp", to); err == nil {
				go relay(caller, server)
				go relay(server, caller)
			} else {
				_ = caller.Close()
			}
		}
	}()
}
