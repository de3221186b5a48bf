package main

import (
	"cmp"
	"context"
	"errors"
	"log/slog"

	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/lastknown"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/growth"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

// server is the parts of one running Loopwright.
type server struct {
	flags     serverFlags
	settings  config.Config
	log       *slog.Logger
	telemetry instruments
	listeners *listeners
	dir       *dataDir
	db        *database.DB
	store     *store.Store
	binding   binding
	site      *site
	temporal  *temporalLink
	steps     *activities.Activities
	// served is the key-value store as config binding reads it.
	served kv.Reader
	// seed is set in the temporary server that bootstraps a controller, and is what that gets.
	seed *growth.Source
}

// runServer keeps a server or a worker up for as long as use runs. The end of ctx
// only tells use to finish, so that it still has the server to clean up with.
func runServer(ctx context.Context, flags serverFlags, settings config.Config, log *slog.Logger, use func(context.Context, *listeners) error) error {
	return (&server{flags: flags, settings: settings, log: log}).serve(ctx, use)
}

func (s *server) serve(ctx context.Context, use func(context.Context, *listeners) error) (err error) {
	setup := context.WithoutCancel(ctx)
	if s.listeners, err = listen(setup, s.flags, s.settings); err != nil {
		return err
	}
	defer s.listeners.Close()
	if s.dir, err = openDataDir(s.flags.dataDir); err != nil {
		return err
	}
	defer s.dir.Close()
	if s.db, err = openDatabase(ctx, s.settings, s.dir, s.log); err != nil {
		return err
	}
	defer s.db.Close()
	if s.store, err = store.Open(setup, s.db); err != nil {
		return err
	}
	if s.telemetry, err = s.startTelemetry(setup); err != nil {
		return err
	}
	defer s.telemetry.Close()
	if err := s.equip(setup); err != nil {
		return err
	}
	if s.temporal, err = s.connectTemporal(setup); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, s.temporal.Close()) }()
	return s.run(ctx, use)
}

// equip makes the drivers, and the steps that use them.
func (s *server) equip(ctx context.Context) error {
	vault, err := secrets.Open(ctx, s.db, cmp.Or(s.settings.Secrets.KeyFile, s.dir.secretKey()))
	if err != nil {
		return err
	}
	if s.binding, err = s.newBinding(vault); err != nil {
		return err
	}
	if s.site, err = s.newSite(vault); err != nil {
		return err
	}
	if s.served = s.site.KV; s.settings.Consul != nil {
		s.site.KV, s.served = lastknown.New(s.site.KV, s.log)
	}
	s.site.Growth = s.growthSource()
	s.steps = activities.New(activities.Records{Store: s.store, Policies: s.site.inbox.Ledger, Machines: fleet.New(s.db), Audits: audit.New(s.db)}, s.site.Site, s.settings)
	return nil
}

func (s *server) run(ctx context.Context, use func(context.Context, *listeners) error) error {
	handlers, err := s.handlers()
	if err != nil {
		return err
	}
	running, stop := context.WithCancel(context.WithoutCancel(ctx))
	defer stop()
	group, running := errgroup.WithContext(running)
	if err := s.work(running, group); err != nil {
		return err
	}
	if !s.flags.worker {
		announce(running, group, s.site, s.binding, s.store.Installation(), s.log)
		defer withdraw(ctx, s.site, s.binding, s.log)
	}
	for listener, handler := range handlers {
		group.Go(func() error { return serveHTTP(running, listener, handler, s.log) })
	}
	if !s.flags.worker {
		s.log.Info("the console is at " + s.consoleURL())
	}
	s.log.Info("ready", append(s.listeners.attributes(), "temporal", s.temporal.address, "data_dir", s.dir.root)...)

	// A part that fails ends the whole.
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	context.AfterFunc(running, cancel)
	err = use(ctx, s.listeners)
	stop()
	return errors.Join(group.Wait(), err)
}
