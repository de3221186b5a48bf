package main

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/workers"
)

func workerCommands() []*cobra.Command { return nil }

// work starts the worker pools, and all that keeps them supplied.
func (s *server) work(ctx context.Context, group *errgroup.Group) error {
	source, err := s.site.policySource(s.store.Installation())
	if err != nil {
		return err
	}
	temporal := s.temporal.client
	group.Go(func() error { return workers.Run(ctx, temporal, s.steps) })
	group.Go(func() error { workers.Sweep(ctx, temporal, s.store, s.log); return nil })
	group.Go(func() error { workers.DeliverPolicies(ctx, temporal, s.site.inbox, s.log); return nil })
	group.Go(func() error { workers.Schedule(ctx, temporal, s.settings, s.log); return nil })
	if source != nil {
		group.Go(func() error { s.site.inbox.Follow(ctx, source); return nil })
	} else if policies := s.settings.Policy; policies.Engine != nil && policies.Notifications == nil {
		s.site.inbox.Deaf(fmt.Sprintf("policy changes are only found by the catch-up every %s: set policy.notifications.url to the engine's DMaaP topic", policies.CatchUpInterval))
	}
	return nil
}

func (s *server) poolRoutes() []apiserver.Part { return nil }
