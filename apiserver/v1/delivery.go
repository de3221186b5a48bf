package v1

import (
	"context"
	"errors"
	"net/http"
	"strconv"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/delivery"
)

// Policies is what the policy routes serve from.
type Policies struct {
	// Engine is builtin, legacy or decision.
	Engine string
	// Store is nil when an external engine holds the policies.
	Store *builtin.Store
	Inbox *delivery.Inbox
	// WorkflowURL leads to the workflow that delivers them, in Temporal's Web UI.
	WorkflowURL string
}

func (p Policies) list(c *gin.Context) error {
	ctx := c.Request.Context()
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	var stored []string
	if p.Store != nil {
		if stored, err = p.Store.IDs(ctx); err != nil {
			return err
		}
	}
	summaries, next, err := p.Inbox.Ledger.Summaries(ctx, stored, delivery.Page{After: c.Query("after"), Limit: limit})
	if err != nil {
		return err
	}
	for i := range summaries {
		if err := p.completeUnused(ctx, &summaries[i]); err != nil {
			return err
		}
	}
	c.JSON(http.StatusOK, struct {
		Policies []delivery.Summary `json:"policies"`
		Next     string             `json:"next_after,omitempty"`
	}{summaries, next})
	return nil
}

// completeUnused asks the built-in store about a policy that no component uses, since the ledger does not keep up with those.
func (p Policies) completeUnused(ctx context.Context, s *delivery.Summary) error {
	if p.Store == nil || s.ComponentCount > 0 {
		return nil
	}
	*s = delivery.Summary{ID: s.ID, State: delivery.Absent, CheckedAt: s.CheckedAt}
	stored, err := p.Store.Latest(ctx, s.ID)
	if errors.Is(err, policy.ErrNotFound) {
		return nil
	} else if err != nil {
		return err
	}
	s.State, s.Version, s.Revision = delivery.Current, stored.Version(), delivery.ShortDigest(stored.Digest())
	return nil
}

func (p Policies) get(c *gin.Context) error {
	ctx, id := c.Request.Context(), c.Param("id")
	limit, err := web.PageSize(c)
	if err != nil {
		return err
	}
	onlyBehind, err := strconv.ParseBool(c.DefaultQuery("behind", "false"))
	if err != nil {
		return web.Errorf(http.StatusBadRequest, "behind must be true or false")
	}
	detail, err := p.Inbox.Ledger.Detail(ctx, id, delivery.Page{After: c.Query("after"), Limit: limit}, onlyBehind)
	if err != nil {
		return err
	}
	if err := p.completeUnused(ctx, &detail.Summary); err != nil {
		return err
	}
	if detail.ComponentCount == 0 && detail.Revision == "" && detail.CheckedAt.IsZero() {
		return web.Errorf(http.StatusNotFound, "no policy %s is stored here or used by a component", id)
	}
	c.JSON(http.StatusOK, detail)
	return nil
}

func (p Policies) overview(c *gin.Context) error {
	overview, err := p.Inbox.Ledger.Overview(c.Request.Context())
	if err != nil {
		return err
	}
	c.JSON(http.StatusOK, struct {
		Engine        string               `json:"engine"`
		Notifications *delivery.Connection `json:"notifications,omitempty"`
		delivery.Overview
		WorkflowURL string `json:"workflow_url"`
	}{p.Engine, p.Inbox.Connection(), overview, p.WorkflowURL})
	return nil
}

func (p Policies) catchUp(c *gin.Context) error {
	if err := p.Inbox.CatchUp(c.Request.Context()); err != nil {
		return err
	}
	c.JSON(http.StatusAccepted, struct{}{})
	return nil
}

type confirmation struct {
	Confirmed []string `json:"confirmed"`
}

func (p Policies) confirmRemoval(c *gin.Context) error {
	id := c.Param("id")
	err := p.Inbox.ConfirmRemoval(c.Request.Context(), id)
	if errors.Is(err, delivery.ErrNotMissing) {
		return web.Errorf(http.StatusConflict, "%v", delivery.ErrNotMissing)
	} else if err != nil {
		return err
	}
	c.JSON(http.StatusAccepted, confirmation{[]string{id}})
	return nil
}

func (p Policies) confirmRemovals(c *gin.Context) error {
	ctx := c.Request.Context()
	overview, err := p.Inbox.Ledger.Overview(ctx)
	if err != nil {
		return err
	}
	confirmed := []string{}
	for _, id := range overview.UnconfirmedRemovals {
		if err := p.Inbox.ConfirmRemoval(ctx, id); err == nil {
			confirmed = append(confirmed, id)
		} else if !errors.Is(err, delivery.ErrNotMissing) { // it may have come back just now
			return err
		}
	}
	c.JSON(http.StatusAccepted, confirmation{confirmed})
	return nil
}
