// Package inventory serves the DCAE Inventory API from the built-in Inventory.
package inventory

import (
	"bytes"
	"context"
	_ "embed" // for the description
	"errors"
	"fmt"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/database"
)

const (
	vendorJSON = "application/vnd.dcae.inventory.v1+json"

	typesPath    = "dcae-service-types"
	servicesPath = "dcae-services"
)

//go:embed openapi.yaml
var description []byte

// Description returns the OpenAPI description of the routes.
func Description() []byte { return bytes.Clone(description) }

// Register adds the routes to router.
func Register(router gin.IRouter, db *database.DB, links web.Links) {
	a := api{db: db, links: links}
	router.POST("/dcae-service-types", handle(a.postType))
	router.GET("/dcae-service-types", offerVendorType, handle(a.listTypes))
	router.GET("/dcae-service-types/:typeId", handle(a.getType))
	router.DELETE("/dcae-service-types/:typeId", handle(a.deleteType))
	router.GET("/dcae-services", offerVendorType, handle(a.listServices))
	router.PUT("/dcae-services/:serviceId", offerVendorType, handle(a.putService))
	router.GET("/dcae-services/:serviceId", offerVendorType, handle(a.getService))
	router.DELETE("/dcae-services/:serviceId", handle(a.deleteService))
	router.GET("/dcae-services-groupby/:propertyName", offerVendorType, handle(a.groupServices))
}

type api struct {
	db    *database.DB
	links web.Links
}

// within returns what run finds inside a transaction, which is DB.View or DB.Update.
func within[T any](c *gin.Context, transaction func(context.Context, func(database.Querier) error) error,
	run func(context.Context, database.Querier) (T, error),
) (result T, err error) {
	ctx := c.Request.Context()
	err = transaction(ctx, func(q database.Querier) (err error) {
		result, err = run(ctx, q)
		return err
	})
	return result, err
}

func offerVendorType(c *gin.Context) {
	c.Writer.Header().Add("Vary", "Accept")
	if c.NegotiateFormat(gin.MIMEJSON, vendorJSON) == vendorJSON {
		c.Header("Content-Type", vendorJSON)
	}
}

// refusalError is an error with its reply. Inventory has three error bodies, and
// for some errors none.
type refusalError struct {
	status int
	body   any
}

func (r refusalError) Error() string { return http.StatusText(r.status) }

// messageBody has the code 1 and a type if a route raises it, and otherwise the status as its code.
type messageBody struct {
	Code    int    `json:"code"`
	Type    string `json:"type,omitempty"`
	Message string `json:"message"`
}

type violationsBody struct {
	Errors []string `json:"errors"`
}

func refuse(status int, format string, args ...any) refusalError {
	return refusalError{status, messageBody{Code: 1, Type: "error", Message: fmt.Sprintf(format, args...)}}
}

func badRequest(status int, message string) refusalError {
	return refusalError{status, messageBody{Code: status, Message: message}}
}

// handle sends a handler's result under 200, the only status of success, or else its error.
func handle(handler func(*gin.Context) (any, error)) gin.HandlerFunc {
	return func(c *gin.Context) {
		status := http.StatusOK
		body, err := handler(c)
		if err != nil {
			refused, ok := errors.AsType[refusalError](err)
			if errors.Is(err, database.ErrTooLong) {
				refused = refuse(http.StatusBadRequest, "%v", database.ErrTooLong)
			} else if !ok {
				refused = refuse(http.StatusBadGateway, "There is a database issue. (%s)", web.Explain(c, err).Message)
			}
			status, body = refused.status, refused.body
			c.Header("Content-Type", "") // errors are plain JSON, whatever was negotiated
		}
		if body == nil {
			c.Status(status)
			return
		}
		c.PureJSON(status, body)
	}
}
