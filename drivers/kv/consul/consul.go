// Package consul keeps components' configuration in Consul, where DCAE
// components and tools expect it.
package consul

import (
	"context"
	"crypto/tls"
	"errors"
	"net/http"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/internal/layout"
	"github.com/loopwright/loopwright/drivers/kv/internal/watch"
)

// Options say where Consul is and how to be let in.
type Options struct {
	// Address is a URL, a host:port or a host, whose port is then 8500. Without a
	// scheme it means HTTPS if TLS is set, and HTTP if not.
	Address string
	// Token is the ACL token, if Consul asks for one.
	Token string
	TLS   *tls.Config
	// Timeout bounds each call. The default is 15 seconds.
	Timeout time.Duration
}

// keys gives Store the layout's methods without an exported field.
type keys = layout.Keys

// Store is a kv.Store in Consul.
type Store struct {
	keys
	client                       *client
	keyWatchers, catalogWatchers *watch.Hub
}

var _ kv.Store = (*Store)(nil)

// New checks the options. It makes no call and reads no CONSUL_* variable.
func New(options Options) (*Store, error) {
	client, err := newClient(options)
	if err != nil {
		return nil, err
	}
	return &Store{
		keys: layout.New(backend{client}), client: client,
		keyWatchers: watch.NewHub(client.followKeys), catalogWatchers: watch.NewHub(client.followCatalog),
	}, nil
}

// Target implements kv.Writer.
func (s *Store) Target() string { return "consul " + s.client.base }

// absentKey is one that Loopwright never writes.
const absentKey = "loopwright-ping"

// Version is the index of the last write or deletion of any key, which is what Consul gives for one that is missing. It is 0 if unknown.
func (s *Store) Version(ctx context.Context) uint64 {
	answer, err := s.client.call(ctx, http.MethodGet, "/v1/kv/"+absentKey, nil)
	if err != nil || answer.status != http.StatusNotFound {
		return 0
	}
	return answer.index
}

// Ping implements kv.Reader. It fails without a leader, and with a token that Consul refuses.
func (s *Store) Ping(ctx context.Context) error {
	_, err := backend{s.client}.transact(ctx, []operation{{Verb: verbCheckAbsent, Key: absentKey}})
	if errors.Is(err, layout.ErrConflict) {
		return nil
	}
	return err
}
