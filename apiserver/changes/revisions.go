package changes

import (
	"errors"
	"math"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

func (a API) listRevisions(c *gin.Context) error {
	ctx, id := c.Request.Context(), c.Param("id")
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	below, err := strconv.ParseInt(c.DefaultQuery("after", strconv.Itoa(math.MaxInt32)), 10, 32)
	if err != nil || below < 1 {
		return web.Errorf(http.StatusBadRequest, "after must be the next_after of the page before")
	}
	d, err := a.Desk.Store.Deployment(ctx, id)
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no deployment %s", id)
	} else if err != nil {
		return err
	}
	found, err := a.Desk.Store.Revisions(ctx, d.Incarnation, int(below), limit+1)
	if err != nil {
		return err
	}
	page := wire.RevisionPage{Revisions: []wire.Revision{}}
	if len(found) > limit {
		found, page.NextAfter = found[:limit], strconv.Itoa(found[limit-1].Number)
	}
	for _, r := range found {
		shown, err := a.showRevision(d, r)
		if err != nil {
			return err
		}
		page.Revisions = append(page.Revisions, shown)
	}
	c.JSON(http.StatusOK, page)
	return nil
}

func (a API) showRevision(d store.Deployment, r store.Revision) (shown wire.Revision, err error) {
	// The first revision is current from the start, and is only as far as its install.
	if r.Number == 1 && d.State == store.Installing {
		r.Standing = store.Proposed
	} else if d.State == store.Undone || d.State == store.Undoing {
		r.Standing = store.Rejected
	}
	shown = wire.Revision{
		Number: r.Number, Status: string(r.Standing), ServiceTypeID: r.ServiceTypeID, Summary: r.Summary,
		OperationID: r.OperationID, RequestedBy: r.RequestedBy, CreatedAt: r.CreatedAt, Nodes: map[string]wire.Override{},
	}
	for node, o := range r.Overrides {
		if override := (wire.Override{Replicas: o.Replicas, Image: o.Image}); override != (wire.Override{}) {
			shown.Nodes[node] = override
		}
	}
	shown.Inputs, err = a.Desk.ShowInputs(d.Incarnation, r.Inputs)
	return shown, err
}
