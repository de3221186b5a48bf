package consul

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	// Each owner has a catalog node of its own, so that one call removes exactly its entries.
	ownerNodePrefix = "loopwright-"
	// serviceMeta names the service on such a node, so that one call lists them all.
	serviceMeta = "loopwright-service"
)

// Register implements kv.Catalog.
func (s *Store) Register(ctx context.Context, wanted kv.Service) error {
	if len(wanted.Addresses) == 0 {
		return s.Deregister(ctx, wanted.Owner)
	}
	instances := make([]service, len(wanted.Addresses))
	for i, address := range wanted.Addresses {
		host, port, err := net.SplitHostPort(address)
		if err != nil || host == "" || !isPort(port) {
			return fault.Permanentf("register %s in Consul: %q is not a host and a port", wanted.Name, address)
		}
		number, _ := strconv.Atoi(port)
		instances[i] = service{ID: strconv.Itoa(i), Service: wanted.Name, Address: host, Port: number, Tags: wanted.Tags}
	}
	listed, err := s.instancesOf(ctx, wanted.Owner)
	if err != nil || entryOf(wanted.Owner, listed).Equal(wanted) {
		return err
	}
	for _, instance := range instances {
		delete(listed, instance.ID)
		if err := s.changeCatalog(ctx, "register", wanted.Name, registration{
			Node:     ownerNodePrefix + wanted.Owner,
			Address:  instances[0].Address,
			NodeMeta: map[string]string{"external-node": "true", serviceMeta: wanted.Name},
			Service:  instance,
		}); err != nil {
			return err
		}
	}
	for id := range listed {
		if err := s.changeCatalog(ctx, "deregister", wanted.Name, struct{ Node, ServiceID string }{ownerNodePrefix + wanted.Owner, id}); err != nil {
			return err
		}
	}
	return nil
}

// Deregister implements kv.Catalog.
func (s *Store) Deregister(ctx context.Context, owner string) error {
	return s.changeCatalog(ctx, "deregister", "the service", struct{ Node string }{ownerNodePrefix + owner})
}

// Entry implements kv.Catalog.
func (s *Store) Entry(ctx context.Context, owner string) (kv.Service, error) {
	listed, err := s.instancesOf(ctx, owner)
	return entryOf(owner, listed), err
}

// instancesOf returns the services on an owner's node, by id.
func (s *Store) instancesOf(ctx context.Context, owner string) (map[string]service, error) {
	var found struct{ Services map[string]service }
	answer, err := s.client.call(ctx, http.MethodGet, "/v1/catalog/node/"+url.PathEscape(ownerNodePrefix+owner), nil)
	if err = cmp.Or(err, answer.err(), answer.decode(&found)); err != nil {
		return nil, fmt.Errorf("read the service catalog: %w", err)
	}
	return found.Services, nil
}

// entryOf has no name if the instances disagree about it, or about their tags.
func entryOf(owner string, listed map[string]service) kv.Service {
	entry := kv.Service{Owner: owner}
	byNumber := func(a, b service) int { return cmp.Or(len(a.ID)-len(b.ID), strings.Compare(a.ID, b.ID)) }
	for i, instance := range slices.SortedFunc(maps.Values(listed), byNumber) {
		if i == 0 {
			entry.Name, entry.Tags = instance.Service, instance.Tags
		} else if instance.Service != entry.Name || !slices.Equal(instance.Tags, entry.Tags) {
			entry.Name = ""
		}
		entry.Addresses = append(entry.Addresses, net.JoinHostPort(instance.Address, strconv.Itoa(instance.Port)))
	}
	return entry
}

// Owners implements kv.Catalog.
func (s *Store) Owners(ctx context.Context) (entries []kv.Service, err error) {
	var nodes []struct {
		Node string
		Meta map[string]string
	}
	answer, err := s.client.call(ctx, http.MethodGet, "/v1/catalog/nodes?node-meta=external-node:true", nil)
	if err = cmp.Or(err, answer.err(), answer.decode(&nodes)); err != nil {
		return nil, fmt.Errorf("list the service catalog: %w", err)
	}
	for _, n := range nodes {
		if owner, ours := strings.CutPrefix(n.Node, ownerNodePrefix); ours && n.Meta[serviceMeta] != "" {
			entries = append(entries, kv.Service{Owner: owner, Name: n.Meta[serviceMeta]})
		}
	}
	slices.SortFunc(entries, func(a, b kv.Service) int { return strings.Compare(a.Owner, b.Owner) })
	return entries, nil
}
