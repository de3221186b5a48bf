package main

import (
	"context"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/adoption"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workflows"
)

func (s *server) adoptionRoutes(desk *admission.Desk) []apiserver.Part {
	search := func(ctx context.Context, survey store.Survey, pools []string) error {
		return workflows.Survey(ctx, s.temporal.client, survey.DeploymentID, survey.Incarnation, pools)
	}
	return []apiserver.Part{adoption.API{
		Handover:  admission.Handover{Desk: desk, Surveyor: s.steps, Search: search},
		PublicURL: s.settings.API.PublicURL, WorkflowURL: s.operationURL,
	}}
}
