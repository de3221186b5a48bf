package v1

import (
	"cmp"
	"errors"
	"net/http"
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/wire"
)

func showEvent(e store.Event) wire.Event {
	return wire.Event{Position: e.Position, Time: e.Time, Level: string(e.Level), Type: string(e.Type), Undo: e.Undo, Node: e.Node, Message: e.Message}
}

func (a *api) showProgress(p *store.Progress) wire.Progress {
	o := a.operations.Show(p.Operation)
	o.Warnings, o.WaitingFor = append(o.Warnings, p.Waiting.Warnings()...), p.Waiting
	return wire.Progress{Operation: o, Nodes: convert(p.Nodes(), func(n store.NodeProgress) wire.NodeProgress {
		return wire.NodeProgress{Node: n.Node, State: string(n.State), Message: n.Message}
	})}
}

func (a *api) listOperations(c *gin.Context) error {
	limit, limitErr := web.PageSize(c)
	status, statusErr := oneOf(c, "status", store.Processing, store.Succeeded, store.Failed)
	kind, kindErr := oneOf(c, "kind", store.Install, store.Uninstall, store.Cleanup, store.ScaleOut, store.ScaleIn, store.Retire, store.Replace,
		store.Update, store.Rollback, store.Heal, store.Adopt, store.Disown, store.Abandon)
	if err := cmp.Or(limitErr, statusErr, kindErr); err != nil {
		return err
	}
	filter := store.OperationFilter{DeploymentID: c.Query("deployment"), Kind: kind, Status: status, After: c.Query("after")}
	found, err := a.store.ListOperations(c.Request.Context(), filter, limit+1)
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusBadRequest, "after must be the next_after of the page before")
	} else if err != nil {
		return err
	}
	found, next := cut(found, limit, func(o store.Operation) string { return o.ID })
	c.JSON(http.StatusOK, wire.OperationPage{Operations: convert(found, a.operations.Show), NextAfter: next})
	return nil
}

func (a *api) getOperation(c *gin.Context) error {
	ctx, id := c.Request.Context(), c.Param("id")
	progress, events, err := a.store.Follow(ctx, id)
	if err != nil {
		return explainOperation(c, err)
	}
	decisions, decisionsErr := a.store.Decisions(ctx, id)
	abandoned, abandonedErr := a.store.Abandoned(ctx, id)
	if err := errors.Join(decisionsErr, abandonedErr); err != nil {
		return err
	}
	shown := a.showProgress(progress)
	c.JSON(http.StatusOK, wire.OperationDetail{
		Operation: shown.Operation, Nodes: shown.Nodes, Events: convert(events, showEvent), Homing: decisions, Abandoned: convert(abandoned, showResource),
	})
	return nil
}

func (a *api) getEvents(c *gin.Context) error {
	ctx, id, node := c.Request.Context(), c.Param("id"), c.Query("node")
	live, position := strings.Contains(strings.ToLower(c.GetHeader("Accept")), eventStream), c.Query("after")
	if live { // a browser that connects again repeats the URL, and adds the header
		position = cmp.Or(c.GetHeader("Last-Event-ID"), position)
	}
	after, err := strconv.Atoi(cmp.Or(position, "0"))
	if err != nil || after < 0 {
		return web.Errorf(http.StatusBadRequest, "after and Last-Event-ID must be the position of an event")
	}
	if live {
		return a.streamEvents(c, func(e store.Event) bool { return e.Position > after && (node == "" || e.Node == node) })
	}
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	if _, err := a.store.Operation(ctx, id); err != nil {
		return explainOperation(c, err)
	}
	found, err := a.store.ListEvents(ctx, id, node, after, limit+1)
	if err != nil {
		return err
	}
	found, next := cut(found, limit, func(e store.Event) string { return strconv.Itoa(e.Position) })
	c.JSON(http.StatusOK, wire.EventPage{Events: convert(found, showEvent), NextAfter: next})
	return nil
}

func explainOperation(c *gin.Context, err error) error {
	if errors.Is(err, store.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no operation %s", c.Param("id"))
	}
	return err
}
