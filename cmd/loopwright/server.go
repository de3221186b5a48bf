package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/http"
	"net/url"
	"slices"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/configbinding"
	"github.com/loopwright/loopwright/apiserver/machines"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/lastknown"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/embedded"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workers"
	"github.com/loopwright/loopwright/workflows"
)

// server is the parts of one running Loopwright.
type server struct {
	settings  config.Config
	log       *slog.Logger
	listeners *listeners
	dir       *dataDir
	store     *store.Store
	binding   binding
	site      *site
	embedded  *embedded.Server
	temporal  client.Client
	// served is the key-value store as config binding reads it.
	served kv.Reader
}

// runServer keeps a whole server up for as long as use runs. The end of ctx only
// tells use to finish, so that it still has the server to clean up with.
func runServer(ctx context.Context, flags serverFlags, settings config.Config, log *slog.Logger, use func(context.Context, *listeners) error) (err error) {
	s := &server{settings: settings, log: log}
	setup := context.WithoutCancel(ctx)
	if s.listeners, err = listen(setup, flags, settings.ConfigBinding.ComponentsUseTLS); err != nil {
		return err
	}
	defer s.listeners.Close()
	if s.dir, err = openDataDir(flags.dataDir); err != nil {
		return err
	}
	defer s.dir.Close()
	db, err := database.Open(setup, s.dir.database())
	if err != nil {
		return err
	}
	defer db.Close()
	if s.store, err = store.Open(setup, db); err != nil {
		return err
	}
	if s.binding, err = newBinding(settings, s.listeners, s.dir.certs()); err != nil {
		return err
	}
	vault, err := secrets.Open(setup, db, cmp.Or(settings.Secrets.KeyFile, s.dir.secretKey()))
	if err != nil {
		return err
	}
	machineClouds, err := newClouds(settings, s.store.Installation(), db, vault, s.dir)
	if err != nil {
		return err
	}
	if s.site, err = newSite(settings, db, newInbox(settings, db, log), vault, machineClouds, s.dir.processes(), s.binding); err != nil {
		return err
	}
	if s.served = s.site.KV; settings.Consul != nil {
		s.site.KV, s.served = lastknown.New(s.site.KV, log)
	}

	// Temporal binds its port by itself.
	if err := s.listeners.temporal.Close(); err != nil {
		return err
	}
	s.embedded, err = embedded.Start(setup, embedded.Options{
		File: s.dir.temporal(), Listen: addressOf(s.listeners.temporal), Keyword: workflows.DeploymentAttribute, Log: log,
	})
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.embedded.Stop()) }()
	s.temporal, err = client.DialContext(setup, client.Options{
		HostPort: s.embedded.Address, Namespace: embedded.Namespace, Logger: workers.Logger(log),
	})
	if err != nil {
		return err
	}
	defer s.temporal.Close()
	return s.run(ctx, use)
}

func (s *server) run(ctx context.Context, use func(context.Context, *listeners) error) error {
	steps := activities.New(activities.Records{Store: s.store, Policies: s.site.inbox.Ledger, Machines: fleet.New(s.site.db)}, s.site.Site, s.settings)
	handlers, err := s.handlers(steps)
	if err != nil {
		return err
	}
	source, err := s.site.policySource(s.store.Installation())
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, running := errgroup.WithContext(running)
	announce(running, group, s.site, s.binding, s.store.Installation(), s.log)
	defer withdraw(ctx, s.site, s.binding, s.log)
	for listener, handler := range handlers {
		group.Go(func() error { return serveHTTP(running, listener, handler, s.log) })
	}
	group.Go(func() error { return workers.Run(running, s.temporal, steps) })
	group.Go(func() error { workers.Sweep(running, s.temporal, s.store, s.log); return nil })
	group.Go(func() error { workers.DeliverPolicies(running, s.temporal, s.site.inbox, s.log); return nil })
	group.Go(func() error { workers.Schedule(running, s.temporal, s.settings, s.log); return nil })
	if source != nil {
		group.Go(func() error { s.site.inbox.Follow(running, source); return nil })
	} else if policies := s.settings.Policy; policies.Engine != nil && policies.Notifications == nil {
		s.site.inbox.Deaf(fmt.Sprintf("policy changes are only found by the catch-up every %s: set policy.notifications.url to the engine's DMaaP topic", policies.CatchUpInterval))
	}
	s.log.Info("ready", "api", s.listeners.api.Addr(), "config_binding", s.listeners.cbs.Addr(), "config_binding_tls", s.listeners.cbsTLS.Addr(),
		"ui", s.listeners.ui.Addr(), "temporal", s.embedded.Address, "data_dir", s.dir.root)

	// A part that fails ends the whole.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(running, cancel)
	err = use(ctx, s.listeners)
	stop()
	return errors.Join(group.Wait(), err)
}

func (s *server) handlers(steps *activities.Activities) (map[net.Listener]http.Handler, error) {
	api, apiErr := apiserver.New(apiserver.Options{
		Desk: &admission.Desk{
			Store: s.store, Inventory: s.site.Inventory, Secrets: s.site.Secrets, Reviewer: steps, Log: s.log,
			Start: func(ctx context.Context, o store.Operation) error {
				return workflows.Start(ctx, s.temporal, activities.Identify(o))
			},
		},
		Planner: steps.Planner, Policies: s.site.Policies, Delivery: s.site.inbox, Catalog: s.site.catalog, PublicURL: s.settings.API.PublicURL, Log: s.log,
		Controllers: s.site.Controllers,
		PolicyAPI:   cmp.Or(s.settings.Policy.Engine, &config.Engine{}).API,
		DeliveryURL: localURL(s.listeners.ui) + embedded.WorkflowPath(workflows.PolicyUpdate),
		Machines: machines.API{Fleet: fleet.New(s.site.db), Clouds: s.site.Clouds, WorkflowURL: func(o store.Operation, of store.Instance) string {
			return localURL(s.listeners.ui) + embedded.WorkflowPath(workflows.ChildID(activities.Identify(o), of.Node, of.Number))
		}},
		Checks: map[string]func(context.Context) error{
			"store": s.store.Ping, "inventory": s.site.Inventory.Ping, "key_value_store": s.site.KV.Ping,
			"temporal": func(ctx context.Context) error {
				_, err := s.temporal.CheckHealth(ctx, nil)
				return err
			},
		},
		WorkflowURL: func(o store.Operation) string {
			return localURL(s.listeners.ui) + embedded.WorkflowPath(workflows.ID(activities.Identify(o)))
		},
	})
	ui, uiErr := s.embedded.UI()

	hosts := slices.Clone(s.settings.API.AllowedHosts)
	if public, err := url.Parse(s.settings.API.PublicURL); err == nil {
		hosts = append(hosts, public.Hostname())
	}
	cbs := apiserver.Guard(configbinding.New(s.site.Secrets.Unsealing(s.served), s.log), s.binding.hosts)
	overTLS := tls.NewListener(s.listeners.cbsTLS, &tls.Config{Certificates: []tls.Certificate{s.binding.Certificate}})
	return map[net.Listener]http.Handler{
		s.listeners.api: apiserver.Guard(api, hosts),
		s.listeners.ui:  apiserver.Guard(ui, hosts),
		s.listeners.cbs: cbs,
		overTLS:         cbs,
	}, errors.Join(apiErr, uiErr)
}
