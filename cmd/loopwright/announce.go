package main

import (
	"context"
	"log/slog"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/internal/clock"
)

const (
	announceInterval = 30 * time.Second
	// takeoverInterval is how long the address of a server that has stopped stays listed, if there are others.
	takeoverInterval = 5 * time.Second
	announceRetry    = 2 * time.Second
	announceTimeout  = 3 * time.Second
)

// announce tells Consul and Kubernetes where config binding is, and returns once
// each was tried. It goes on in the group, since either may be down or may forget.
func announce(ctx context.Context, group *errgroup.Group, s *site, cbs binding, installation string, log *slog.Logger) {
	const remedy = "set --cbs-listen, and config_binding.advertise if that takes every address"
	if !cbs.announced {
		return
	}
	interval := announceInterval
	if cbs.shared {
		interval = takeoverInterval
	}
	// Clients that look in Consul speak plain HTTP.
	if s.consul != nil && cbs.httpPort != 0 {
		if !cbs.advertised.IsValid() {
			log.Warn("config binding is not registered in Consul, since its address is not known: set config_binding.advertise")
		} else {
			repeat(ctx, group, interval, "register config binding in Consul", log, func(ctx context.Context) error {
				return s.consul.Announce(ctx, cbs.advertised.String(), cbs.httpPort)
			})
		}
	}
	for _, cluster := range s.clusters {
		if !cbs.advertised.IsValid() || cbs.advertised.IsLoopback() {
			log.Warn("the Service config-binding-service is not kept, since pods cannot reach config binding at a known address: " + remedy)
		} else {
			repeat(ctx, group, interval, "keep the Service config-binding-service in "+cluster.Target(), log, func(ctx context.Context) error {
				return cluster.ExposeConfigBinding(ctx, installation, cbs.advertised, cbs.httpPort, cbs.tlsPort)
			})
		}
	}
}

// repeat calls once now and from then on in the group. It logs only changes for the worse or better.
func repeat(ctx context.Context, group *errgroup.Group, interval time.Duration, what string, log *slog.Logger, call func(context.Context) error) {
	failing := false
	try := func() (next time.Duration) {
		callCtx, cancel := context.WithTimeout(ctx, announceTimeout)
		defer cancel()
		err := call(callCtx)
		if err != nil && !failing && ctx.Err() == nil {
			log.Warn("cannot "+what+"; still trying", "error", err)
		} else if err == nil && failing {
			log.Info("can " + what + " again")
		}
		if failing = err != nil; failing {
			return announceRetry
		}
		return interval
	}
	next := try()
	group.Go(func() error {
		for clock.Sleep(ctx, next) == nil {
			next = try()
		}
		return nil
	})
}

// withdraw takes config binding out of Consul, unless other servers may still serve it.
// The Service stays, since running pods hold its IP address.
func withdraw(ctx context.Context, s *site, cbs binding, log *slog.Logger) {
	if s.consul == nil || !cbs.announced || cbs.shared || !cbs.advertised.IsValid() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), announceTimeout)
	defer cancel()
	if err := s.consul.Withdraw(ctx); err != nil {
		log.Warn("config binding is still registered in Consul", "error", err)
	}
}
