package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"net/url"
	"slices"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/machines"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workflows"
)

// handlers says what each listener serves.
func (s *server) handlers() (map[net.Listener]http.Handler, error) {
	hosts := slices.Clone(s.settings.API.AllowedHosts)
	if public, err := url.Parse(s.settings.API.PublicURL); err == nil {
		hosts = append(hosts, public.Hostname())
	}
	l, handlers := s.listeners, map[net.Listener]http.Handler{}
	if l.api != nil {
		api, err := s.api()
		if err != nil {
			return nil, err
		}
		handlers[l.api] = apiserver.Guard(api, hosts)
	}
	if l.ui != nil {
		ui, err := s.temporal.ui()
		if err != nil {
			return nil, err
		}
		handlers[l.ui] = apiserver.Guard(ui, hosts)
	}
	if l.cbsTLS != nil {
		cbs := apiserver.Guard(s.configBinding(), s.binding.hosts)
		handlers[l.cbs] = cbs
		handlers[tls.NewListener(l.cbsTLS, &tls.Config{Certificates: []tls.Certificate{s.binding.Certificate}})] = cbs
	}
	return handlers, nil
}

func (s *server) api() (http.Handler, error) {
	if s.flags.worker {
		return apiserver.OnlyParts(apiserver.Options{Log: s.log, Observe: s.telemetry.middleware(), Parts: s.healthRoutes()}), nil
	}
	return apiserver.New(s.apiOptions())
}

func (s *server) apiOptions() apiserver.Options {
	desk := &admission.Desk{
		Store: s.store, Inventory: s.site.Inventory, Secrets: s.site.Secrets, Reviewer: s.steps, Log: s.log, Settings: s.settings,
		Start: func(ctx context.Context, o store.Operation) error {
			return workflows.Start(ctx, s.temporal.client, activities.Identify(o))
		},
	}
	return apiserver.Options{
		Desk: desk, Planner: s.steps.Planner, Policies: s.site.Policies, Delivery: s.site.inbox, Catalog: s.site.catalog,
		Controllers: s.site.Controllers, PublicURL: s.settings.API.PublicURL, Log: s.log, Checks: s.checks(),
		PolicyAPI:   cmp.Or(s.settings.Policy.Engine, &config.Engine{}).API,
		DeliveryURL: s.temporal.workflowURL(workflows.PolicyUpdate),
		WorkflowURL: func(o store.Operation) string { return s.temporal.workflowURL(workflows.ID(activities.Identify(o))) },
		Machines: machines.API{Fleet: fleet.New(s.db), Clouds: s.site.Clouds, WorkflowURL: func(o store.Operation, of store.Instance) string {
			return s.temporal.workflowURL(workflows.ChildID(activities.Identify(o), of.Node, of.Number))
		}},
		Observe: s.telemetry.middleware(),
		Parts:   slices.Concat(s.healthRoutes(), s.poolRoutes(), s.restoreRoutes(), s.growthRoutes(desk)),
	}
}
