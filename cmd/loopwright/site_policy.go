package main

import (
	builtinpolicy "github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/drivers/policy/decision"
	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/config"
)

func (s *site) addPolicies() error {
	engine := s.settings.Policy.Engine
	if engine == nil {
		s.Policies = builtinpolicy.New(s.db, nil)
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
