package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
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
	api, apiErr := apiserver.New(s.apiOptions())
	ui, uiErr := s.temporal.ui()

	hosts := slices.Clone(s.settings.API.AllowedHosts)
	if public, err := url.Parse(s.settings.API.PublicURL); err == nil {
		hosts = append(hosts, public.Hostname())
	}
	cbs := apiserver.Guard(s.configBinding(), s.binding.hosts)
	overTLS := tls.NewListener(s.listeners.cbsTLS, &tls.Config{Certificates: []tls.Certificate{s.binding.Certificate}})
	return map[net.Listener]http.Handler{
		s.listeners.api: apiserver.Guard(api, hosts),
		s.listeners.ui:  apiserver.Guard(ui, hosts),
		s.listeners.cbs: cbs,
		overTLS:         cbs,
	}, errors.Join(apiErr, uiErr)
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
