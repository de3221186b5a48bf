//go:build !noembedded

package main

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/embedded"
	"github.com/loopwright/loopwright/workflows"
)

const (
	hasEmbeddedTemporal = true

	embeddedSetUpTimeout = 2 * time.Minute
)

// embedTemporal returns once the server is fit for use.
func (s *server) embedTemporal(ctx context.Context) (*temporalLink, error) {
	server, err := s.startEmbedded(ctx)
	if err != nil {
		return nil, err
	}
	host, _ := os.Hostname() // without it, the folder alone tells servers apart
	settings := config.Temporal{Address: server.Address, Namespace: embedded.Namespace, UIURL: s.listeners.url(s.listeners.ui)}
	link, err := s.linkTemporal(settings, s.dir.root+" on "+host)
	if err != nil {
		return nil, errors.Join(err, server.Stop())
	}
	link.address, link.ui, link.stop = localAddress(s.listeners.temporal).String(), server.UI, server.Stop
	ctx, cancel := context.WithTimeout(ctx, embeddedSetUpTimeout)
	defer cancel()
	if err := link.link.SetUp(ctx); err != nil {
		return nil, errors.Join(err, link.Close())
	}
	return link, nil
}

func (s *server) startEmbedded(ctx context.Context) (*embedded.Server, error) {
	listener, files := s.listeners.temporal, s.settings.TLS
	options := embedded.Options{File: s.dir.temporal(), Keyword: workflows.DeploymentAttribute, Log: s.log}
	if files == nil {
		// Temporal binds the port by itself.
		options.Listen = addressOf(listener)
		if err := listener.Close(); err != nil {
			return nil, err
		}
		return embedded.Start(ctx, options)
	}
	secure, err := s.embeddedTLS(*files)
	if err != nil {
		return nil, err
	}
	server, err := embedded.Start(ctx, options)
	if err == nil {
		go server.RelayTLS(ctx, listener, secure)
	}
	return server, err
}

func (s *server) embeddedTLS(files config.TLS) (*tls.Config, error) {
	secure, err := certs.Serving("tls", files.CertFile, files.KeyFile, s.log)
	if err != nil || files.ClientCAFile == "" {
		return secure, err
	}
	clients, err := certs.Trust("tls", files.ClientCAFile)
	if err != nil {
		return nil, fmt.Errorf("tls.client_ca_file: %s must be a readable file of PEM certificates", files.ClientCAFile)
	}
	secure.ClientAuth, secure.ClientCAs = tls.RequireAndVerifyClientCert, clients.RootCAs
	return secure, nil
}
