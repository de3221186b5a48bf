package main

import (
	"cmp"
	"fmt"
	"log/slog"

	"github.com/loopwright/loopwright/drivers/policy"
	builtinpolicy "github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/drivers/policy/decision"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
)

func newInbox(settings config.Config, db *database.DB, log *slog.Logger) *delivery.Inbox {
	return delivery.NewInbox(delivery.New(db, delivery.Settings{
		Grace: settings.Policy.RemovalGrace, NeverLags: settings.Policy.Engine == nil, ScriptAttempts: settings.Policy.ScriptAttempts,
		LateWrite: settings.Operations.CallTimeout + settings.Operations.VisibilityLag,
	}), log)
}

func (s *site) addPolicies() error {
	engine := s.settings.Policy.Engine
	if engine == nil {
		s.Policies = builtinpolicy.New(s.db, s.inbox.Heard)
		return nil
	}
	endpoint, err := s.endpoint("policy.engine", engine.Endpoint)
	if engine.API == config.LegacyAPI {
		s.Policies = legacy.New(endpoint)
	} else {
		s.Policies = decision.New(endpoint)
	}
	return err
}

// policySource returns where the engine announces changes, or nil if there is nothing to listen to.
func (s *site) policySource(installation string) (policy.Source, error) {
	engine, settings := s.settings.Policy.Engine, cmp.Or(s.settings.Policy.Notifications, &config.Notifications{})
	switch {
	case engine == nil || settings.Disabled:
		return nil, nil
	case engine.API == config.LegacyAPI:
		return s.legacySource(engine.Endpoint, settings.Endpoint)
	case settings.URL == "":
		return nil, nil
	}
	endpoint, err := s.endpoint("policy.notifications", settings.Endpoint)
	if err != nil {
		return nil, err
	}
	return decision.NewSource(endpoint, cmp.Or(settings.ConsumerGroup, fmt.Sprintf("loopwright-%.12s", installation))), nil
}

// legacySource lends the engine's settings only to a websocket at the engine's own address.
func (s *site) legacySource(engine, socket config.Endpoint) (_ policy.Source, err error) {
	if socket.URL == "" {
		if socket.URL, err = legacy.NotificationsURL(engine.URL); err != nil {
			return nil, err
		}
		socket.CAFile, socket.Timeout = cmp.Or(socket.CAFile, engine.CAFile), cmp.Or(socket.Timeout, engine.Timeout)
		if socket.CertFile == "" {
			socket.CertFile, socket.KeyFile = engine.CertFile, engine.KeyFile
		}
		if socket.Username == "" {
			socket.Username, socket.Password = engine.Username, engine.Password
		}
		if socket.Headers == nil {
			socket.Headers = engine.Headers
		}
	}
	endpoint, err := s.endpoint("policy.notifications", socket)
	if err != nil {
		return nil, err
	}
	return legacy.NewSource(endpoint), nil
}
