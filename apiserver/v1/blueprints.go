package v1

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/preview"
)

// maxPreviewBytes leaves room for the largest blueprint once JSON has escaped it, and for inputs.
const maxPreviewBytes = 4 * blueprint.MaxBytes

func (a *api) validate(c *gin.Context) error {
	request, err := a.readPreviewRequest(c)
	if err != nil {
		return err
	}
	return a.sendVerdict(c, request)
}

func (a *api) listProblems(c *gin.Context) error {
	request, err := a.serviceType(c, c.Param("id"))
	if err != nil {
		return err
	}
	return a.sendVerdict(c, request)
}

func (a *api) sendVerdict(c *gin.Context, request preview.Request) error {
	verdict, err := a.site.Validate(c.Request.Context(), request)
	if err == nil {
		c.JSON(http.StatusOK, verdict)
	}
	return err
}

func (a *api) plan(c *gin.Context) error {
	request, err := a.readPreviewRequest(c)
	if err != nil {
		return err
	}
	shown, err := a.site.Plan(c.Request.Context(), request)
	switch {
	case err != nil:
		return err
	case shown.Valid:
		c.JSON(http.StatusOK, shown)
	default:
		c.JSON(http.StatusUnprocessableEntity, shown.Verdict)
	}
	return nil
}

func (a *api) readPreviewRequest(c *gin.Context) (request preview.Request, err error) {
	body, err := web.ReadJSON(c, maxPreviewBytes)
	if err != nil {
		return request, err
	}
	var sent struct {
		Blueprint     *string        `json:"blueprint"`
		ServiceTypeID string         `json:"service_type_id"`
		Inputs        map[string]any `json:"inputs"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	decoder.DisallowUnknownFields() // with "inputs" misspelt, the answer would be to another question
	if decoder.Decode(&sent) != nil || (sent.Blueprint == nil) == (sent.ServiceTypeID == "") {
		return request, web.Errorf(http.StatusBadRequest,
			"the request body must be a JSON object with either blueprint or service_type_id as text, optionally inputs as an object, and nothing else")
	}
	if sent.Blueprint != nil {
		request = preview.Request{File: "blueprint", Source: []byte(*sent.Blueprint)}
	} else if request, err = a.serviceType(c, sent.ServiceTypeID); err != nil {
		return request, err
	}
	if sent.Inputs != nil {
		request.Inputs = &blueprint.Inputs{Values: sent.Inputs}
	}
	return request, nil
}

func (a *api) serviceType(c *gin.Context, id string) (preview.Request, error) {
	source, err := a.inventory.Blueprint(c.Request.Context(), id)
	_, unreachable := errors.AsType[*outbound.UnreachableError](err)
	_, refused := errors.AsType[*outbound.StatusError](err)
	switch {
	case errors.Is(err, inventory.ErrNotFound):
		err = web.Errorf(http.StatusNotFound, "there is no service type %s", id)
	case unreachable:
		err = web.Errorf(http.StatusGatewayTimeout, "%v", err)
	case refused || fault.IsPermanent(err):
		err = web.Errorf(http.StatusBadGateway, "%v", err)
	}
	return preview.Request{File: source.TypeName, Source: []byte(source.Template)}, err
}
