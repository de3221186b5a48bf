package web

import (
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

// Operations shows operations as /api/v1 does.
type Operations struct {
	// PublicURL, if set, is the base of every link.
	PublicURL string
	// WorkflowURL leads to an operation in Temporal's Web UI.
	WorkflowURL func(store.Operation) string
}

// Show leaves out which pools the operation waits for.
func (v Operations) Show(o store.Operation) wire.Operation {
	return wire.Operation{
		ID: o.ID, DeploymentID: o.DeploymentID, Kind: string(o.Kind), Status: string(o.Status), Cause: o.Cause, Revision: o.Revision,
		Warnings: o.AllWarnings(), RequestID: o.Request.ID, RequestedBy: o.Request.By,
		CreatedAt: o.CreatedAt, FinishedAt: o.FinishedAt, WorkflowURL: v.WorkflowURL(o),
	}
}

// Accepted answers with what the admission desk returned.
func (v Operations) Accepted(c *gin.Context, o store.Operation, err error) error {
	if err != nil {
		return Refusal(err)
	}
	status := Links{PublicURL: v.PublicURL}.To(c.Request, "api", "v1", "operations", o.ID)
	c.Header("Location", status)
	c.JSON(http.StatusAccepted, wire.Accepted{Operation: v.Show(o), Links: wire.Links{Status: status, Events: status + "/events"}})
	return nil
}
