package v1

import (
	"errors"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/store"
)

type operationSummary struct {
	ID           string       `json:"id"`
	DeploymentID string       `json:"deployment_id"`
	Kind         store.Kind   `json:"kind"`
	Status       store.Status `json:"status"`
	Cause        string       `json:"cause,omitempty"`
	Warnings     []string     `json:"warnings,omitempty"`
	WaitingFor   []string     `json:"waiting_for_pools,omitempty"`
	RequestID    string       `json:"request_id"`
	RequestedBy  string       `json:"requested_by,omitempty"`
	CreatedAt    time.Time    `json:"created_at"`
	FinishedAt   time.Time    `json:"finished_at,omitzero"`
	WorkflowURL  string       `json:"workflow_url"`
}

type event struct {
	Time    time.Time   `json:"time"`
	Level   store.Level `json:"level"`
	Node    string      `json:"node,omitempty"`
	Message string      `json:"message"`
}

func (a *api) summarizeOperation(o store.Operation) operationSummary {
	return operationSummary{
		ID: o.ID, DeploymentID: o.DeploymentID, Kind: o.Kind, Status: o.Status, Cause: o.Cause, Warnings: o.AllWarnings(),
		RequestID: o.Request.ID, RequestedBy: o.Request.By, CreatedAt: o.CreatedAt, FinishedAt: o.FinishedAt, WorkflowURL: a.workflowURL(o),
	}
}

func (a *api) getOperation(c *gin.Context) error {
	ctx, id := c.Request.Context(), c.Param("id")
	o, err := a.store.Operation(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no operation %s", id)
	} else if err != nil {
		return err
	}
	events, err := a.store.Events(ctx, id)
	if err != nil {
		return err
	}
	decisions, err := a.store.Decisions(ctx, id)
	if err != nil {
		return err
	}
	waiting, err := a.store.Waiting(ctx, id)
	if err != nil {
		return err
	}
	summary := a.summarizeOperation(o)
	summary.Warnings, summary.WaitingFor = append(summary.Warnings, waiting.Warnings()...), waiting
	c.JSON(http.StatusOK, struct {
		Operation operationSummary  `json:"operation"`
		Events    []event           `json:"events"`
		Homing    []homing.Decision `json:"homing,omitempty"`
	}{summary, convert(events, func(e store.Event) event { return event(e) }), decisions})
	return nil
}
