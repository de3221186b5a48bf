package deployments

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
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
	// A map, so that every mistake is found, not just the first.
	var members map[string]any
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.UseNumber()
	if body != nil && decoder.Decode(&members) != nil {
		return admission.Order{}, web.Errorf(http.StatusBadRequest, "the request body must be a JSON object with serviceTypeId and inputs")
	}
	order := admission.Order{DeploymentID: id}
	var problems []string
	for _, name := range slices.Sorted(maps.Keys(members)) {
		var fits bool
		switch value := members[name]; name {
		case "serviceTypeId":
			if order.ServiceTypeID, fits = value.(string); !fits && value != nil {
				problems = append(problems, "serviceTypeId must be a string")
			}
		case "inputs":
			if order.Inputs, fits = value.(map[string]any); !fits && value != nil {
				problems = append(problems, "inputs must be an object")
			}
		default:
			order.Warnings = append(order.Warnings, fmt.Sprintf("the body's member %.60q is ignored: only serviceTypeId and inputs are read", name))
		}
	}
	if given := members["serviceTypeId"]; given == nil || given == "" {
		problems = append(problems, "Missing required parameter serviceTypeId")
	}
	if len(problems) == 0 {
		return order, nil
	}
	if problem := admission.CheckID(id); problem != "" {
		problems = append(problems, problem)
	}
	return order, web.Errorf(http.StatusBadRequest, "%s", strings.Join(problems, "; "))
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
	if err != nil {
		return web.Refusal(err)
	}
	c.JSON(http.StatusAccepted, struct {
		RequestID string         `json:"requestId"`
		Links     operationLinks `json:"links"`
		Warnings  []string       `json:"warnings,omitempty"`
	}{web.RequestID(c), a.linksOf(c, o), o.Warnings})
	return nil
}
