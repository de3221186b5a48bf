package main

import (
	"context"
	"net/http"

	"go.temporal.io/sdk/client"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/namespace"
	"github.com/loopwright/loopwright/workers"
	"github.com/loopwright/loopwright/workflows"
)

// temporalLink is the connection to Temporal, and the embedded server if that is what it leads to.
type temporalLink struct {
	// client fails at once, with the cause, until the namespace is set up.
	client    client.Client
	address   string
	namespace string
	// ui and stop are nil unless the server is embedded.
	ui   func() (http.Handler, error)
	stop func() error

	link  *namespace.Link
	uiURL string
}

// connectTemporal does not wait for a cluster to answer.
func (s *server) connectTemporal(ctx context.Context) (*temporalLink, error) {
	if s.settings.Temporal == nil {
		return s.embedTemporal(ctx)
	}
	return s.linkTemporal(*s.settings.Temporal, "")
}

func (s *server) linkTemporal(settings config.Temporal, embeddedIn string) (*temporalLink, error) {
	options, err := namespace.ClientOptions(settings)
	if err != nil {
		return nil, err
	}
	options.Logger = workers.Logger(s.log)
	s.telemetry.instrument(&options)
	tenant := namespace.Tenant{Installation: s.store.Installation(), Keyword: workflows.DeploymentAttribute, Embedded: embeddedIn}
	if s.settings.Database != nil {
		tenant.SharedStore = s.db
	}
	link, err := namespace.NewLink(options, tenant, s.log)
	if err != nil {
		return nil, err
	}
	return &temporalLink{client: link.Client, address: options.HostPort, namespace: options.Namespace, link: link, uiURL: settings.UIURL}, nil
}

// onceReady calls start as soon as the namespace is set up. The group fails if the namespace or the store turns out to be another's.
func (l *temporalLink) onceReady(ctx context.Context, group *errgroup.Group, start func()) {
	group.Go(func() error {
		if err := l.link.SetUp(ctx); ctx.Err() != nil {
			return nil //nolint:nilerr // being stopped while waiting is an orderly end
		} else if err != nil {
			return err
		}
		start()
		return l.link.Keep(ctx)
	})
}

// workflowURL is empty if there is no Web UI to lead to.
func (l *temporalLink) workflowURL(id string) string {
	return namespace.WorkflowURL(l.uiURL, l.namespace, id)
}

func (l *temporalLink) Close() error {
	l.link.Close()
	if l.stop == nil {
		return nil
	}
	return l.stop()
}
