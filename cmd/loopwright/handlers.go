package main

import (
	"cmp"
	"context"
	"crypto/tls"
	"net"
	"net/http"
	"slices"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/machines"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workflows"
)

// handlers says what each listener serves.
func (s *server) handlers() (map[net.Listener]http.Handler, error) {
	l, handlers := s.listeners, map[net.Listener]http.Handler{}
	l.warnOfExposure(s.settings, s.log)
	front, err := s.newFront()
	if err != nil {
		return nil, err
	}
	if l.api != nil {
		api, err := s.api(front.gate)
		if err != nil {
			return nil, err
		}
		handlers[front.encrypt(l.api)] = front.guard(api)
	}
	if l.ui != nil {
		ui, err := s.temporal.ui()
		if err != nil {
			return nil, err
		}
		handlers[front.encrypt(l.ui)] = front.guard(front.gate.Protect(ui))
	}
	if l.cbsTLS != nil {
		certificate, err := s.bindingCertificate()
		if err != nil {
			return nil, err
		}
		cbs := apiserver.Guard(s.configBinding(), s.binding.hosts)
		handlers[tls.NewListener(l.cbsTLS, certificate)] = cbs
		if l.cbs != nil {
			handlers[l.cbs] = cbs
		}
	}
	return handlers, nil
}

func (s *server) bindingCertificate() (*tls.Config, error) {
	if given := s.settings.ConfigBinding; given.CertFile != "" {
		return certs.Serving("config_binding", given.CertFile, given.KeyFile, s.log)
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, Certificates: []tls.Certificate{s.binding.Certificate}}, nil
}

func (s *server) api(gate *apiserver.Gate) (http.Handler, error) {
	if s.flags.worker {
		return apiserver.OnlyParts(apiserver.Options{Log: s.log, Gate: gate, Observe: s.telemetry.middleware(), Parts: s.healthRoutes()}), nil
	}
	options := s.apiOptions()
	options.Gate = gate
	return apiserver.New(options)
}

func (s *server) newDesk() *admission.Desk {
	return &admission.Desk{
		Store: s.store, Inventory: s.site.Inventory, Secrets: s.site.Secrets, Reviewer: s.steps, Comparer: s.steps, Log: s.log, Settings: s.settings,
		Interrupt: func(ctx context.Context, o store.Operation) error {
			return workflows.Cancel(ctx, s.temporal.client, activities.Identify(o))
		},
		Start: func(ctx context.Context, o store.Operation) error {
			return workflows.Start(ctx, s.temporal.client, activities.Identify(o))
		},
	}
}

func (s *server) apiOptions() apiserver.Options {
	desk := s.newDesk()
	return apiserver.Options{
		Desk: desk, Planner: s.steps.Planner, Policies: s.site.Policies, Delivery: s.site.inbox, Catalog: s.site.catalog,
		Controllers: s.site.Controllers, PublicURL: s.settings.API.PublicURL, Log: s.log, Checks: s.checks(),
		PolicyAPI:   cmp.Or(s.settings.Policy.Engine, &config.Engine{}).API,
		DeliveryURL: s.temporal.workflowURL(workflows.PolicyUpdate),
		WorkflowURL: s.operationURL,
		Machines: machines.API{Fleet: fleet.New(s.db), Clouds: s.site.Clouds, WorkflowURL: func(o store.Operation, of store.Instance) string {
			return s.temporal.workflowURL(workflows.ChildID(activities.Identify(o), of.Node, of.Number))
		}},
		Observe: s.telemetry.middleware(),
		Parts: slices.Concat(s.healthRoutes(), s.poolRoutes(), s.restoreRoutes(), s.growthRoutes(desk),
			s.driftRoutes(desk), s.auditRoutes(), s.adoptionRoutes(desk), s.consoleRoutes()),
	}
}

// operationURL leads to an operation in Temporal's Web UI.
func (s *server) operationURL(o store.Operation) string {
	return s.temporal.workflowURL(workflows.ID(activities.Identify(o)))
}
