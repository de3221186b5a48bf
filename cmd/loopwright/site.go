package main

import (
	"cmp"
	"errors"
	"net/url"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/activities"
	builtininventory "github.com/loopwright/loopwright/drivers/inventory/builtin"
	"github.com/loopwright/loopwright/drivers/inventory/external"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/secrets"
)

// site is the drivers that the configuration asks for. Making them calls
// nothing, so the server starts while any outside system is down.
type site struct {
	activities.Site
	// These are empty unless in use.
	catalog  *database.DB
	consul   *consul.Store
	clusters []*kubernetes.Runtime

	settings config.Config
	db       *database.DB
	inbox    *delivery.Inbox
	cbs      binding
	// pools are those that the process works for. It needs the credentials of no others.
	pools []string
	// announcing is set for an API server, which keeps config binding's Service in the clusters that it can reach.
	announcing bool
}

func (s *site) worksFor(pool string) bool { return slices.Contains(s.pools, pool) }

func (s *server) newSite(vault *secrets.Vault) (_ *site, err error) {
	at := &site{settings: s.settings, db: s.db, inbox: newInbox(s.settings, s.db, s.log), cbs: s.binding, pools: s.pools(), announcing: !s.flags.worker}
	at.Secrets, at.Runtimes.HostPaths, at.SampleInterval = vault, s.settings.Volumes.AllowedHostPaths, s.settings.Machines.WatchInterval
	if at.Clouds, err = newClouds(s.settings, s.store.Installation(), s.db, vault, s.dir); err != nil {
		return nil, err
	}
	return at, errors.Join(at.addInventory(), at.addPolicies(), at.addKeys(),
		at.addProcesses(s.dir.processes()), at.addClusters(), at.addDocker(), at.addDMaaP(), at.addPostgres(), at.addAllotments())
}

func (s *site) addInventory() error {
	if s.settings.Inventory == nil {
		s.Inventory, s.catalog = builtininventory.New(s.db), s.db
		return nil
	}
	endpoint, err := s.endpoint("inventory", *s.settings.Inventory)
	s.Inventory = external.New(endpoint)
	return err
}

// consulHost is what components get as CONSUL_HOST.
func (s *site) consulHost() string {
	settings := s.settings.Consul
	if settings == nil {
		return ""
	}
	address := settings.Address
	if !strings.Contains(address, "://") {
		address = "//" + address
	}
	parsed, err := url.Parse(address)
	if err != nil {
		return settings.ComponentHost // addKeys reports the address
	}
	return cmp.Or(settings.ComponentHost, parsed.Hostname())
}
