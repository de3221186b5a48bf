package deployments

import (
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/store"
)

type statusReply struct {
	OperationType store.Kind     `json:"operationType"`
	Status        store.Status   `json:"status"`
	Error         string         `json:"error,omitempty"`
	Progress      string         `json:"progress,omitempty"`
	Warnings      []string       `json:"warnings,omitempty"`
	RequestID     string         `json:"requestId"`
	Links         operationLinks `json:"links"`
}

// status reads only the store, so it answers whatever became of Temporal or of the deployment.
func (a *api) status(c *gin.Context) error {
	ctx, deploymentID, id := c.Request.Context(), c.Param("deploymentId"), c.Param("operationId")
	o, err := a.store.Operation(ctx, id)
	if errors.Is(err, store.ErrNotFound) || err == nil && o.DeploymentID != deploymentID {
		return web.Errorf(http.StatusNotFound, "Deployment %s has no operation %s", deploymentID, id)
	} else if err != nil {
		return err
	}
	reply := statusReply{OperationType: o.Kind, Status: o.Status, Warnings: o.AllWarnings(), RequestID: web.RequestID(c), Links: a.linksOf(c, o)}
	switch o.Status {
	case store.Failed:
		reply.Error = o.Cause
	case store.Processing:
		last, err := a.store.LastEvent(ctx, o.ID)
		if err != nil {
			return err
		}
		waiting, err := a.store.Waiting(ctx, o.ID)
		if err != nil {
			return err
		}
		reply.Progress, reply.Warnings = last.Message, append(reply.Warnings, waiting.Warnings()...)
	}
	c.JSON(http.StatusOK, reply)
	return nil
}
