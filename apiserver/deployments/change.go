package deployments

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/store"
)

const maxBodyBytes = 1 << 20

func (a *api) install(c *gin.Context) error {
	body, err := web.ReadJSON(c, maxBodyBytes)
	if err != nil {
		return err
	}
	order, err := readOrder(c.Param("deploymentId"), body)
	if err != nil {
		return err
	}
	o, err := a.desk.Install(c.Request.Context(), order)
	return a.answer(c, o, err)
}

func readOrder(id string, body []byte) (admission.Order, error) {
	// The members are loosely typed so that every mistake is found, not just the first.
	var request struct {
		ServiceTypeID any `json:"serviceTypeId"`
		Inputs        any `json:"inputs"`
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if body != nil && decoder.Decode(&request) != nil {
		return admission.Order{}, web.Errorf(http.StatusBadRequest, "the request body must be a JSON object with serviceTypeId and inputs")
	}

	problems := []string{admission.CheckID(id)}
	typeID, isText := request.ServiceTypeID.(string)
	if request.ServiceTypeID == nil || request.ServiceTypeID == "" {
		problems = append(problems, "Missing required parameter serviceTypeId")
	} else if !isText {
		problems = append(problems, "serviceTypeId must be a string")
	}
	inputs, isObject := request.Inputs.(map[string]any)
	if request.Inputs != nil && !isObject {
		problems = append(problems, "inputs must be an object")
	}
	if problems = slices.DeleteFunc(problems, func(p string) bool { return p == "" }); len(problems) > 0 {
		return admission.Order{}, web.Errorf(http.StatusBadRequest, "%s", strings.Join(problems, "; "))
	}
	return admission.Order{DeploymentID: id, ServiceTypeID: typeID, Inputs: inputs}, nil
}

func (a *api) uninstall(c *gin.Context) error {
	// CLAMP sends a body, which says nothing that we need.
	if strings.EqualFold(c.ContentType(), gin.MIMEJSON) {
		if _, err := web.ReadJSON(c, maxBodyBytes); err != nil {
			return err
		}
	}
	o, err := a.desk.Uninstall(c.Request.Context(), c.Param("deploymentId"))
	return a.answer(c, o, err)
}

func (a *api) answer(c *gin.Context, o store.Operation, err error) error {
	if refusal, ok := errors.AsType[*admission.RefusalError](err); ok {
		return web.Errorf(statusOf(refusal.Reason), "%s", refusal.Message)
	} else if err != nil {
		return err
	}
	c.JSON(http.StatusAccepted, struct {
		RequestID string         `json:"requestId"`
		Links     operationLinks `json:"links"`
		Warnings  []string       `json:"warnings,omitempty"`
	}{web.RequestID(c), a.linksOf(c, o), o.Warnings})
	return nil
}

func statusOf(reason admission.Reason) int {
	return map[admission.Reason]int{
		admission.Invalid:              http.StatusBadRequest,
		admission.Unknown:              http.StatusNotFound,
		admission.Conflict:             http.StatusConflict,
		admission.Deactivated:          http.StatusUnprocessableEntity,
		admission.InventoryFailed:      http.StatusBadGateway,
		admission.InventoryUnreachable: http.StatusGatewayTimeout,
	}[reason]
}
