package main

import (
	"context"
	"errors"
	"net/http"

	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/embedded"
	"github.com/loopwright/loopwright/workers"
	"github.com/loopwright/loopwright/workflows"
)

// temporalLink is the connection to Temporal, and the embedded server if that is what it leads to.
type temporalLink struct {
	client    client.Client
	address   string
	namespace string
	// ui is nil unless the server is embedded.
	ui          func() (http.Handler, error)
	workflowURL func(id string) string
	stop        func() error
}

func (s *server) connectTemporal(ctx context.Context) (*temporalLink, error) {
	// Temporal binds its port by itself.
	if err := s.listeners.temporal.Close(); err != nil {
		return nil, err
	}
	server, err := embedded.Start(ctx, embedded.Options{
		File: s.dir.temporal(), Listen: addressOf(s.listeners.temporal), Keyword: workflows.DeploymentAttribute, Log: s.log,
	})
	if err != nil {
		return nil, err
	}
	link := &temporalLink{
		address: server.Address, namespace: embedded.Namespace, ui: server.UI, stop: server.Stop,
		workflowURL: func(id string) string { return s.listeners.url(s.listeners.ui) + embedded.WorkflowPath(id) },
	}
	options := client.Options{HostPort: link.address, Namespace: link.namespace, Logger: workers.Logger(s.log)}
	s.telemetry.instrument(&options)
	if link.client, err = client.DialContext(ctx, options); err != nil {
		return nil, errors.Join(err, server.Stop())
	}
	return link, nil
}

func (l *temporalLink) Close() error {
	l.client.Close()
	return l.stop()
}
