package byon_test

import (
	"context"
	"fmt"
	"io"
	"net"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

var small = cloud.Template{Name: "small"}

// site is a database and a configuration. Each call is made on a new driver, as after a restart.
type site struct {
	t  *testing.T
	db *database.DB
	byon.Options
}

func newSite(t *testing.T, addresses ...string) *site {
	s := &site{t: t, db: databasetest.Open(t), Options: byon.Options{Installation: "ours", Name: "lab"}}
	s.configure(addresses...)
	return s
}

func (s *site) configure(addresses ...string) {
	s.Templates = map[string][]byon.Entry{small.Name: {{Addresses: addresses}}}
}

func (s *site) driver() *byon.Driver {
	driver, err := byon.New(s.db, s.Options)
	require.NoError(s.t, err)
	return driver
}

func (s *site) try(id string) (string, error) {
	return s.driver().Start(s.t.Context(), cloud.Request{ID: id, Template: small})
}

func (s *site) start(id string) string {
	address, err := s.try(id)
	require.NoError(s.t, err)
	return address
}

func (s *site) find(id string) cloud.Machine {
	machine, err := s.driver().Find(s.t.Context(), cloud.Ref{ID: id})
	require.NoError(s.t, err)
	return machine
}

func (s *site) release(id string) {
	ended, err := s.driver().Release(s.t.Context(), cloud.Ref{ID: id})
	require.NoError(s.t, err)
	require.True(s.t, ended)
}

func (s *site) list() []string {
	ids, err := s.driver().List(s.t.Context())
	require.NoError(s.t, err)
	return ids
}

func (s *site) hosts() []byon.Host {
	hosts, err := s.driver().Hosts(s.t.Context())
	require.NoError(s.t, err)
	return hosts
}

func (s *site) states() (states []byon.State) {
	for _, host := range s.hosts() {
		states = append(states, host.State)
	}
	return states
}

func (s *site) exec(statement string) {
	_, err := s.db.Exec(s.t.Context(), statement)
	require.NoError(s.t, err)
}

// cleanWith sets a Clean that needs only the holder's ID.
func (s *site) cleanWith(clean func(ctx context.Context, id string) error) {
	s.Clean = func(ctx context.Context, _ string, _ cloud.Machine, id string) error { return clean(ctx, id) }
}

// greeter is a host that only greets, for the cases that sshd cannot play or that need no login.
type greeter struct {
	address  string
	greeting atomic.Value // a string; the empty one hangs
	knocks   atomic.Int32
}

const (
	sshGreeting  = "Authorised use only.\r\nSSH-2.0-greeter\r\n"
	httpGreeting = "HTTP/1.1 400 Bad Request\r\n\r\n"
)

func greet(t *testing.T, greeting string) *greeter {
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	t.Cleanup(func() { _ = listener.Close() })
	g := &greeter{address: listener.Addr().String()}
	g.greeting.Store(greeting)
	go func() {
		for {
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			go g.answer(conn.(*net.TCPConn))
		}
	}()
	return g
}

func (g *greeter) answer(conn *net.TCPConn) {
	defer conn.Close()
	g.knocks.Add(1)
	if greeting := g.greeting.Load(); greeting != "" {
		_, _ = fmt.Fprint(conn, greeting)
		_ = conn.CloseWrite()
	}
	_, _ = io.Copy(io.Discard, conn)
}
