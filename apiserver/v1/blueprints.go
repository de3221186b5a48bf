package v1

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/preview"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// maxPreviewBytes leaves room for the largest package in base64, and for inputs.
	maxPreviewBytes = 2 * blueprint.MaxPackageBytes
	// unnamed labels positions in a blueprint that comes without a name.
	unnamed = "blueprint"
)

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
	return blameInventory(err)
}

func (a *api) plan(c *gin.Context) error {
	request, err := a.readPreviewRequest(c)
	if err != nil {
		return err
	}
	shown, err := a.site.Plan(c.Request.Context(), request)
	switch {
	case err != nil:
		return blameInventory(err)
	case shown.Valid:
		c.JSON(http.StatusOK, shown)
	default:
		c.JSON(http.StatusUnprocessableEntity, shown.Verdict)
	}
	return nil
}

func (a *api) readPreviewRequest(c *gin.Context) (request preview.Request, err error) {
	if isRaw(c) {
		request.File = unnamed
		request.Content, err = readRaw(c)
		return request, err
	}
	body, err := web.ReadJSON(c, maxPreviewBytes)
	if err != nil {
		return request, err
	}
	var sent struct {
		Blueprint     *string        `json:"blueprint"`
		File          string         `json:"file"`
		ServiceTypeID string         `json:"service_type_id"`
		Inputs        map[string]any `json:"inputs"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	decoder.DisallowUnknownFields() // with "inputs" misspelt, the answer would be to another question
	if decoder.Decode(&sent) != nil || (sent.Blueprint == nil) == (sent.ServiceTypeID == "") {
		return request, web.Errorf(http.StatusBadRequest,
			"the request body must be a JSON object with either blueprint or service_type_id as text, optionally file as text and inputs as an object, and nothing else")
	}
	if sent.Blueprint != nil {
		request.File, request.Content = cmp.Or(text.OneLine(sent.File, catalog.MaxTextBytes), unnamed), []byte(*sent.Blueprint)
	} else if request, err = a.serviceType(c, sent.ServiceTypeID); err != nil {
		return request, err
	}
	if sent.Inputs != nil {
		request.Inputs = &blueprint.Inputs{Values: sent.Inputs}
	}
	return request, nil
}

func (a *api) serviceType(c *gin.Context, id string) (preview.Request, error) {
	t, err := a.registered(c, id)
	return preview.Request{Source: sourceOf(t)}, err
}

// blameInventory gives the failures of an external Inventory a gateway's status.
func blameInventory(err error) error {
	if _, unreachable := errors.AsType[*outbound.UnreachableError](err); unreachable {
		return web.Errorf(http.StatusGatewayTimeout, "%v", err)
	}
	if _, refused := errors.AsType[*outbound.StatusError](err); refused || fault.IsPermanent(err) {
		return web.Errorf(http.StatusBadGateway, "%v", err)
	}
	return err
}
