package consul

import (
	"cmp"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strconv"

	"github.com/loopwright/loopwright/internal/fault"
)

// Config binding is registered on a catalog node of its own rather than with an
// agent, so it does not matter which agent a load balancer picks. The name is
// fixed so that a restart at another address replaces the entry: clients take
// the first one that they find, dead or alive.
const node = "loopwright-config-binding"

type registration struct {
	Node     string
	Address  string
	NodeMeta map[string]string
	Service  service
}

type service struct {
	ID      string
	Service string
	Address string
	Port    int
	Tags    []string `json:",omitempty"`
}

// Announce registers config binding under both of the names that clients look
// up, in place of any earlier announcement.
func (s *Store) Announce(ctx context.Context, host string, port int) error {
	if host == "" || !isPort(strconv.Itoa(port)) {
		return fault.Permanentf("register config binding in Consul: %q and %d are not a host and a port", host, port)
	}
	for _, name := range []string{"config_binding_service", "config-binding-service"} {
		err := s.changeCatalog(ctx, "register", "config binding", registration{
			Node:     node,
			Address:  host,
			NodeMeta: map[string]string{"external-node": "true"},
			Service:  service{ID: "loopwright-" + name, Service: name, Address: host, Port: port},
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// Withdraw removes what Announce registered, if anything.
func (s *Store) Withdraw(ctx context.Context) error {
	return s.changeCatalog(ctx, "deregister", "config binding", struct{ Node string }{node})
}

func (s *Store) changeCatalog(ctx context.Context, action, what string, request any) error {
	answer, err := s.client.putJSON(ctx, "/v1/catalog/"+action, request)
	if err = cmp.Or(err, answer.err()); err != nil {
		return fmt.Errorf("%s %s in Consul: %w", action, what, err)
	}
	return nil
}

// Services implements kv.Catalog.
func (s *Store) Services(ctx context.Context) (services map[string][]string, err error) {
	answer, err := s.client.call(ctx, http.MethodGet, "/v1/catalog/services", nil)
	if err = cmp.Or(err, answer.err(), answer.decode(&services)); err != nil {
		return nil, fmt.Errorf("list the services: %w", err)
	}
	return services, nil
}

// Locate implements kv.Reader. It takes the first instance, whatever its health.
func (s *Store) Locate(ctx context.Context, name string) (string, error) {
	var instances []struct {
		Address        string
		ServiceAddress string
		ServicePort    int
	}
	answer, err := s.client.call(ctx, http.MethodGet, "/v1/catalog/service/"+url.PathEscape(name), nil)
	if err = cmp.Or(err, answer.err(), answer.decode(&instances)); err != nil {
		return "", fmt.Errorf("look up the service %q: %w", name, err)
	}
	if len(instances) == 0 {
		return "", nil
	}
	// A service registered with no address is at its node's.
	first := instances[0]
	return net.JoinHostPort(cmp.Or(first.ServiceAddress, first.Address), strconv.Itoa(first.ServicePort)), nil
}
