package main

import (
	"cmp"

	builtinkv "github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/outbound"
)

func (s *site) addKeys() error {
	s.BindingTokens = s.settings.ConfigBinding.RequireToken
	settings := s.settings.Consul
	if settings == nil {
		s.KV = builtinkv.New(s.db)
		return nil
	}
	trusted, err := certs.Client("consul", settings.CAFile, settings.CertFile, settings.KeyFile)
	if err != nil {
		return err
	}
	s.consul, err = consul.New(consul.Options{
		Address: settings.Address, Token: settings.Token, TLS: trusted, Timeout: cmp.Or(settings.Timeout, s.settings.Operations.CallTimeout),
	})
	s.KV = s.consul
	return err
}

func (s *site) endpoint(key string, e config.Endpoint) (outbound.Endpoint, error) {
	trusted, err := certs.Client(key, e.CAFile, e.CertFile, e.KeyFile)
	return outbound.Endpoint{
		URL: e.URL, Username: e.Username, Password: e.Password, Headers: e.Headers,
		TLS: trusted, Timeout: cmp.Or(e.Timeout, s.settings.Operations.CallTimeout),
	}, err
}
