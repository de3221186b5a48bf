// Package postgrestest gives tests a real PostgreSQL of their own.
package postgrestest

import (
	"context"
	"crypto/rand"
	"fmt"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/testbed/tools"
)

const patience = time.Minute

// Server is a PostgreSQL on loopback that asks for passwords and logs every statement.
type Server struct {
	// Address is host:port.
	Address string
	// Password is that of the superuser, postgres.
	Password string
	dir      string
}

// Start returns an empty server that stops when the test ends. Settings are
// name=value. It skips the test if PostgreSQL is not installed.
func Start(t testing.TB, settings ...string) *Server {
	t.Helper()
	initdb, postgres := tools.Find(t, "initdb"), tools.Find(t, "postgres")
	s := &Server{Password: rand.Text(), dir: t.TempDir()}
	passwordFile := filepath.Join(s.dir, "password")
	require.NoError(t, os.WriteFile(passwordFile, []byte(s.Password), 0o600))
	<-s.run(t, initdb, "--username=postgres", "--pwfile="+passwordFile, "--auth=scram-sha-256", "--encoding=UTF8", "--no-locale", "--no-sync")
	require.FileExists(t, filepath.Join(s.dir, "data", "PG_VERSION"), s.Log())

	var flags []string
	for _, setting := range append([]string{
		"listen_addresses=127.0.0.1", "unix_socket_directories=", "log_statement=all",
		"fsync=off", "shared_buffers=16MB", "dynamic_shared_memory_type=mmap",
	}, settings...) {
		flags = append(flags, "-c", setting)
	}
	for range 3 { // another process may take the port before PostgreSQL does
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		require.NoError(t, err)
		require.NoError(t, listener.Close())
		s.Address = listener.Addr().String()
		_, port, _ := strings.Cut(s.Address, ":")
		if s.await(t, s.run(t, postgres, append(flags, "-p", port)...)) {
			return s
		}
	}
	require.FailNow(t, "PostgreSQL did not become ready", s.Log())
	return nil
}

// run starts a program on the data directory, and returns a channel that is closed once it has exited.
func (s *Server) run(t testing.TB, program string, args ...string) <-chan struct{} {
	log, err := os.OpenFile(filepath.Join(s.dir, "log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	require.NoError(t, err)
	// Not the test's own context, which ends before its other cleanups have used the server.
	ctx, stop := context.WithCancel(context.WithoutCancel(t.Context()))
	command := exec.CommandContext(ctx, program, append(args, "-D", filepath.Join(s.dir, "data"))...)
	command.Dir, command.Stdout, command.Stderr, command.SysProcAttr = s.dir, log, log, unprivilegedChild()
	// Unlike SIGKILL, this also ends its children and frees its shared memory.
	command.Cancel = func() error { return command.Process.Signal(syscall.SIGQUIT) }
	command.WaitDelay = patience
	exited := make(chan struct{})
	go func() {
		defer close(exited)
		defer log.Close()
		runtime.LockOSThread() // the parent that the kernel watches is this thread
		defer runtime.UnlockOSThread()
		_, _ = fmt.Fprintln(log, program, "exited:", command.Run())
	}()
	t.Cleanup(func() {
		stop()
		<-exited
	})
	return exited
}

func (s *Server) await(t testing.TB, exited <-chan struct{}) bool {
	for timeout := time.After(patience); !strings.Contains(s.Log(), "ready to accept connections"); {
		select {
		case <-exited:
			return false
		case <-timeout:
			require.FailNow(t, "PostgreSQL neither became ready nor ended", s.Log())
		case <-time.After(20 * time.Millisecond):
		}
	}
	return true
}

// Log is all that the server has logged.
func (s *Server) Log() string {
	log, _ := os.ReadFile(filepath.Join(s.dir, "log"))
	return string(log)
}

// Connect logs in. The connection is closed when the test ends, if not before.
func (s *Server) Connect(t testing.TB, database, user, password string) (*pgx.Conn, error) {
	target := url.URL{Scheme: "postgres", User: url.UserPassword(user, password), Host: s.Address, Path: database, RawQuery: "sslmode=disable"}
	conn, err := pgx.Connect(t.Context(), target.String())
	if err == nil {
		t.Cleanup(func() { _ = conn.Close(context.WithoutCancel(t.Context())) })
	}
	return conn, err
}

// Try logs in and runs statements, each on its own, up to the first that fails.
func (s *Server) Try(t testing.TB, database, user, password string, statements ...string) error {
	conn, err := s.Connect(t, database, user, password)
	if err != nil {
		return err
	}
	defer conn.Close(t.Context())
	for _, statement := range statements {
		if _, err := conn.Exec(t.Context(), statement); err != nil {
			return err
		}
	}
	return nil
}

// Exec runs statements as the superuser.
func (s *Server) Exec(t testing.TB, statements ...string) {
	t.Helper()
	require.NoError(t, s.Try(t, "postgres", "postgres", s.Password, statements...))
}

// Objects lists, sorted, the databases and roles that a new server does not have
// and whose names start with the prefix, as "database name" and "role name".
func (s *Server) Objects(t testing.TB, prefix string) []string {
	t.Helper()
	conn, err := s.Connect(t, "postgres", "postgres", s.Password)
	require.NoError(t, err)
	defer conn.Close(t.Context())
	rows, _ := conn.Query(t.Context(), `SELECT kind || ' ' || name FROM (
			SELECT 'database' AS kind, datname AS name, oid FROM pg_database UNION SELECT 'role', rolname, oid FROM pg_roles
		) objects WHERE oid >= 16384 AND starts_with(name, $1) ORDER BY 1`, prefix) // lower oids are initdb's
	objects, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	return objects
}
