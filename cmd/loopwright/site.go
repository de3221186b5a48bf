package main

import (
	"cmp"
	"errors"
	"net/url"
	"strings"

	"github.com/loopwright/loopwright/activities"
	builtininventory "github.com/loopwright/loopwright/drivers/inventory/builtin"
	"github.com/loopwright/loopwright/drivers/inventory/external"
	builtinkv "github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/drivers/runtime/kubernetes"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/outbound"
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
}

func newSite(settings config.Config, db *database.DB, inbox *delivery.Inbox, vault *secrets.Vault, machineClouds clouds.Clouds, processDir string, cbs binding) (*site, error) {
	s := &site{settings: settings, db: db, inbox: inbox, cbs: cbs}
	s.Secrets, s.Runtimes.HostPaths = vault, settings.Volumes.AllowedHostPaths
	s.Clouds, s.SampleInterval = machineClouds, settings.Machines.WatchInterval
	return s, errors.Join(s.addInventory(), s.addPolicies(), s.addKeys(),
		s.addProcesses(processDir), s.addClusters(), s.addDocker(), s.addDMaaP(), s.addPostgres(), s.addAllotments())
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

func (s *site) addKeys() error {
	settings := s.settings.Consul
	if settings == nil {
		s.KV = builtinkv.New(s.db)
		return nil
	}
	trusted, err := certs.Trust("consul", settings.CAFile)
	if err != nil {
		return err
	}
	s.consul, err = consul.New(consul.Options{Address: settings.Address, Token: settings.Token, TLS: trusted, Timeout: s.settings.Operations.CallTimeout})
	s.KV = s.consul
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

func (s *site) endpoint(key string, e config.Endpoint) (outbound.Endpoint, error) {
	trusted, err := certs.Trust(key, e.CAFile)
	return outbound.Endpoint{
		URL: e.URL, Username: e.Username, Password: e.Password, Headers: e.Headers,
		TLS: trusted, Timeout: s.settings.Operations.CallTimeout,
	}, err
}
