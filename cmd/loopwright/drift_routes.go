package main

import (
	"context"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/drift"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/workflows"
)

func (s *server) driftRoutes(desk *admission.Desk) []apiserver.Part {
	return []apiserver.Part{drift.API{Store: desk.Store, Check: func(ctx context.Context, deploymentID string) error {
		return workflows.CheckDrift(ctx, s.temporal.client, deploymentID)
	}}}
}
