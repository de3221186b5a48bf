package main

import (
	"context"
	"fmt"
	"os"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/pools"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/workers"
)

// embeddedDrain keeps Ctrl-C quick where Temporal stops along with its workers.
const embeddedDrain = time.Second

// pools returns the names of those that this process works for.
func (s *server) pools() []string { return s.flags.chosenPools(s.settings) }

func (s *server) workerOptions() workers.Options {
	options := workers.Options{Identity: s.flags.identity, Pools: s.pools(), Settings: s.settings.Workers}
	if options.Identity == "" {
		host, _ := os.Hostname() // it is only a label
		options.Identity = fmt.Sprintf("%d@%s", os.Getpid(), host)
	}
	if s.settings.Temporal == nil {
		options.Settings.DrainTimeout = min(options.Settings.DrainTimeout, embeddedDrain)
	}
	return options
}

// work starts the worker pools, and all that keeps them supplied. Every process does
// the latter, so that it goes on while any is left; no part of it minds being done twice.
func (s *server) work(ctx context.Context, group *errgroup.Group) error {
	if err := s.checkClouds(ctx); err != nil {
		return err
	}
	if err := s.followPolicies(ctx, group); err != nil {
		return err
	}
	temporal, options := s.temporal.client, s.workerOptions()
	if s.flags.worker && s.settings.ConfigBinding.Advertise != "" {
		// The API servers may have no credentials for this worker's clusters.
		announce(ctx, group, &site{clusters: s.site.clusters}, s.binding, s.store.Installation(), s.log)
	}
	group.Go(func() error { workers.Expire(ctx, s.store, s.settings.Operations.Retention, s.log); return nil })
	s.temporal.onceReady(ctx, group, func() {
		group.Go(func() error { return workers.Run(ctx, temporal, s.steps, options, s.log) })
		group.Go(func() error { workers.Attend(ctx, temporal, s.store, options, s.log); return nil })
		group.Go(func() error { workers.Sweep(ctx, temporal, s.store, options.Pools, s.log); return nil })
		group.Go(func() error { workers.DeliverPolicies(ctx, temporal, s.site.inbox, s.log); return nil })
		group.Go(func() error { workers.Schedule(ctx, temporal, s.settings, s.log); return nil })
	})
	return nil
}

// followPolicies has the workers of the policy pool listen to the engine, and every process know how that is going.
func (s *server) followPolicies(ctx context.Context, group *errgroup.Group) error {
	source, err := s.site.policySource(s.store.Installation())
	if source != nil {
		listens := s.site.worksFor(config.PolicyPool)
		if listens {
			group.Go(func() error { s.site.inbox.Follow(ctx, source); return nil })
		}
		if !listens || s.settings.Database != nil {
			group.Go(func() error { s.site.inbox.Share(ctx, source.Name()); return nil })
		}
	} else if policies := s.settings.Policy; policies.Engine != nil && policies.Notifications == nil {
		s.site.inbox.Deaf(fmt.Sprintf("policy changes are only found by the catch-up every %s: set policy.notifications.url to the engine's DMaaP topic", policies.CatchUpInterval))
	}
	return err
}

func (s *server) poolRoutes() []apiserver.Part {
	return []apiserver.Part{pools.API{Store: s.store, Settings: s.settings.Workers, Survey: func(ctx context.Context) ([]workers.PoolStatus, error) {
		return workers.Survey(ctx, s.temporal.client, s.settings.Pools())
	}}}
}
