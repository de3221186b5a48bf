package v1

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/delivery"
)

const maxPolicyBytes = 8 << 20

func (p Policies) requireStore(*gin.Context) error {
	if p.Store == nil {
		return web.Errorf(http.StatusConflict, "policies come from the engine under policy.engine in the configuration: manage them there")
	}
	return nil
}

func (p Policies) put(c *gin.Context) error {
	body, err := web.ReadJSON(c, maxPolicyBytes)
	if err != nil {
		return err
	}
	var request struct {
		Config json.RawMessage `json:"config"`
	}
	if json.Unmarshal(body, &request) != nil || request.Config == nil {
		return web.Errorf(http.StatusBadRequest, `the request body must be {"config": {...}}`)
	}
	stored, err := p.Store.Put(c.Request.Context(), c.Param("id"), request.Config)
	if errors.Is(err, builtin.ErrInvalid) {
		return web.Errorf(http.StatusBadRequest, "%v", err)
	} else if err != nil {
		return err
	}
	c.JSON(http.StatusOK, stored)
	return nil
}

func (p Policies) delete(c *gin.Context) error {
	err := p.Store.Delete(c.Request.Context(), c.Param("id"))
	if errors.Is(err, policy.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no policy %s", c.Param("id"))
	} else if err != nil {
		return err
	}
	c.Status(http.StatusNoContent)
	return nil
}

func (p Policies) revisions(c *gin.Context) error {
	found, err := p.Store.Revisions(c.Request.Context(), c.Param("id"))
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return web.Errorf(http.StatusNotFound, "there is no policy %s", c.Param("id"))
	}
	type revision struct {
		builtin.Revision
		Name string `json:"revision,omitempty"`
	}
	c.PureJSON(http.StatusOK, struct {
		Revisions []revision `json:"revisions"`
	}{convert(found, func(r builtin.Revision) revision { return revision{r, delivery.ShortDigest(r.Digest)} })})
	return nil
}
