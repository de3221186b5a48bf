package main

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/certs"
)

// front is what stands between the network and the API or the Web UI.
type front struct {
	// tls and gate are nil unless configured.
	tls   *tls.Config
	gate  *apiserver.Gate
	hosts []string
}

func (s *server) newFront() (f front, err error) {
	f.hosts = slices.Clone(s.settings.API.AllowedHosts)
	if public, err := url.Parse(s.settings.API.PublicURL); err == nil {
		f.hosts = append(f.hosts, public.Hostname())
	}
	if s.listeners.api == nil {
		return f, nil // a worker that serves nothing need not have the files
	}
	if s.settings.Auth != nil {
		authenticator, err := auth.New(*s.settings.Auth)
		if err != nil {
			return f, err
		}
		f.gate = apiserver.NewGate(authenticator, s.log)
	}
	if given := s.settings.TLS; given != nil {
		f.tls, err = certs.Serving("tls", given.CertFile, given.KeyFile, s.log)
	}
	return f, err
}

func (f front) encrypt(listener net.Listener) net.Listener {
	if f.tls == nil {
		return listener
	}
	return tls.NewListener(listener, f.tls)
}

func (f front) guard(handler http.Handler) http.Handler {
	if f.gate != nil {
		return apiserver.SameOrigin(handler)
	}
	return apiserver.Guard(handler, f.hosts)
}
