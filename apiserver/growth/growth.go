// Package growth serves the part of /api/v1 that puts pools of workers on cloud machines.
package growth

import (
	"bytes"
	_ "embed" // for the description
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/growth"
)

const maxBodyBytes = 64 << 10

//go:embed openapi.yaml
var description []byte

// API is an apiserver.Part.
type API struct{ Keeper growth.Keeper }

// Description returns the OpenAPI description of the routes.
func (API) Description() []byte { return bytes.Clone(description) }

// Register adds the routes.
func (a API) Register(router gin.IRouter) {
	router.GET(growth.PoolsRoute, web.Handle(a.list))
	router.PUT(growth.PoolsRoute+"/:name", web.Handle(a.scale))
}

func (a API) list(c *gin.Context) error {
	pools, err := a.Keeper.Pools(c.Request.Context())
	if err == nil {
		c.JSON(http.StatusOK, gin.H{"pools": pools})
	}
	return err
}

func (a API) scale(c *gin.Context) error {
	body, err := web.ReadJSON(c, maxBodyBytes)
	if err != nil {
		return err
	}
	// A count that is left out must not be taken for 0, which removes the pool.
	var request struct {
		growth.Wish
		Count *int `json:"count"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if decoder.Decode(&request) != nil || request.Count == nil {
		return web.Errorf(http.StatusBadRequest, `the request body must be {"count": N}, and for a new pool also have "cloud", "template" and a list of "pools"`)
	}
	wish := request.Wish
	wish.Count = *request.Count
	switch o, err := a.Keeper.Scale(c.Request.Context(), c.Param("name"), wish); {
	case errors.Is(err, admission.ErrNoChange):
		c.JSON(http.StatusOK, growth.Scaled{Count: wish.Count})
	case err != nil:
		return web.Refusal(err)
	default:
		c.JSON(http.StatusAccepted, growth.Scaled{Count: wish.Count, OperationID: o.ID})
	}
	return nil
}
