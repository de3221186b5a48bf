package main

import (
	"github.com/loopwright/loopwright/apiserver"
	auditapi "github.com/loopwright/loopwright/apiserver/audit"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/workflows"
)

func (s *server) auditRoutes() []apiserver.Part {
	return []apiserver.Part{auditapi.API{
		Desk: audit.Desk{Book: audit.New(s.db), Workflows: workflows.Audits{Temporal: s.temporal.client}, Log: s.log}, Fleet: fleet.New(s.db),
		PublicURL:   s.settings.API.PublicURL,
		WorkflowURL: func(id string) string { return s.temporal.workflowURL(workflows.AuditID(id)) },
	}}
}
