package machines

import (
	"bytes"
	"encoding/json"
	"errors"
	"net/http"
	"slices"
	"time"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/scaling"
	"github.com/loopwright/loopwright/internal/store"
)

const maxBodyBytes = 1 << 20

// read refuses a member that into does not have. form shows what is expected.
func read(c *gin.Context, into any, form string) error {
	body, err := web.ReadJSON(c, maxBodyBytes)
	if err != nil {
		return err
	}
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if decoder.Decode(into) != nil {
		return web.Errorf(http.StatusBadRequest, "the request body must be %s", form)
	}
	return nil
}

type scaled struct {
	Instances   int    `json:"instances"`
	OperationID string `json:"operation_id,omitempty"`
	StatusURL   string `json:"status_url,omitempty"`
}

func (a API) scale(c *gin.Context, links web.Links) error {
	const form = `{"instances": N}`
	var request struct {
		Instances *int `json:"instances"`
	}
	if err := read(c, &request, form); err != nil {
		return err
	} else if request.Instances == nil {
		return web.Errorf(http.StatusBadRequest, "the request body must be %s", form)
	}
	reply := scaled{Instances: *request.Instances}
	o, err := a.Desk.Resize(c.Request.Context(), admission.Resize{DeploymentID: c.Param("id"), Node: c.Param("node"), Machines: reply.Instances, Reason: "by request"})
	if errors.Is(err, admission.ErrNoChange) {
		c.JSON(http.StatusOK, reply)
		return nil
	} else if err != nil {
		return web.Refusal(err)
	}
	reply.OperationID, reply.StatusURL = o.ID, links.To(c.Request, "dcae-deployments", o.DeploymentID, "operation", o.ID)
	c.JSON(http.StatusAccepted, reply)
	return nil
}

func (a API) addSamples(c *gin.Context) error {
	const form, maxSamples = `{"samples": [{"metric": "name", "instance": 0, "value": 1.5}]}`, 10_000
	var request struct {
		Samples []struct {
			Metric   string   `json:"metric"`
			Instance int      `json:"instance"`
			Value    *float64 `json:"value"`
		} `json:"samples"`
	}
	if err := read(c, &request, form); err != nil {
		return err
	} else if len(request.Samples) == 0 || len(request.Samples) > maxSamples {
		return web.Errorf(http.StatusBadRequest, "the request body must be %s, with 1 to %d samples", form, maxSamples)
	}
	deployment, node, err := a.node(c)
	if err != nil {
		return err
	}
	machine, _ := nodes.DecodeMachine(node) // a node of another type has no rules
	samples := make([]scaling.Sample, len(request.Samples))
	for i, s := range request.Samples {
		switch {
		case !slices.ContainsFunc(machine.Scaling.Rules, func(rule scaling.Rule) bool { return rule.Metric == s.Metric }):
			return web.Errorf(http.StatusBadRequest, "samples[%d]: no scaling rule of node %s has the metric %.80q", i, node.Name, s.Metric)
		case s.Instance < 0 || s.Instance >= node.Instances:
			return web.Errorf(http.StatusBadRequest, "samples[%d]: node %s has %d instances, counted from 0", i, node.Name, node.Instances)
		case s.Value == nil:
			return web.Errorf(http.StatusBadRequest, "samples[%d] has no value", i)
		}
		samples[i] = scaling.Sample{Metric: s.Metric, Machine: s.Instance, Time: time.Now(), Value: *s.Value}
	}
	if err := a.Fleet.AddSamples(c.Request.Context(), deployment.Incarnation, node.Name, samples); err != nil {
		return err
	}
	c.Status(http.StatusNoContent)
	return nil
}

func (a API) node(c *gin.Context) (d store.Deployment, node plan.Node, err error) {
	ctx := c.Request.Context()
	if d, err = a.Desk.Store.Deployment(ctx, c.Param("id")); err == nil {
		node, err = a.Desk.Store.Node(ctx, d.Incarnation, c.Param("node"))
	}
	if errors.Is(err, store.ErrNotFound) {
		err = web.Errorf(http.StatusNotFound, "there is no deployment %s with a node %s", c.Param("id"), c.Param("node"))
	}
	return d, node, err
}
