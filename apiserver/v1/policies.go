package v1

import (
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
)

const maxPolicyBytes = 8 << 20

func (a *api) requireBuiltInPolicies(*gin.Context) error {
	if a.policies == nil {
		return web.Errorf(http.StatusConflict, "policies come from the engine under policy.engine in the configuration: change them there")
	}
	return nil
}

func (a *api) putPolicy(c *gin.Context) error {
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
	stored, err := a.policies.Put(c.Request.Context(), c.Param("id"), request.Config)
	if errors.Is(err, builtin.ErrInvalid) {
		return web.Errorf(http.StatusBadRequest, "%v", err)
	} else if err != nil {
		return err
	}
	c.JSON(http.StatusOK, stored)
	return nil
}

func (a *api) deletePolicy(c *gin.Context) error {
	err := a.policies.Delete(c.Request.Context(), c.Param("id"))
	if errors.Is(err, policy.ErrNotFound) {
		return web.Errorf(http.StatusNotFound, "there is no policy %s", c.Param("id"))
	} else if err != nil {
		return err
	}
	c.Status(http.StatusNoContent)
	return nil
}
