package nodes_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

func decodeCall(t *testing.T, operation, inputs string) (controller.Request, nodes.Findings) {
	return nodes.DecodeCall(plan.Call{Operation: operation, Inputs: node(t, "", `"a": 1`, `"call": {"url": "http://mux", `+inputs+`}`).OperationInputs["call"]})
}

func TestCallInputs(t *testing.T) {
	r, findings := decodeCall(t, "create", `"method": "put", "path": ["a/b", 7], "query": {"n": 1}, "headers": {"X": true}, "body": ["x"],
		"poll": {"field": "state", "done": "up", "failed": ["down", 5], "path": "/jobs/1", "interval": 2, "timeout": "1h"}`)
	assert.Zero(t, findings)
	assert.Equal(t, controller.Request{
		Method: http.MethodPut, URL: "http://mux", Path: []string{"a/b", "7"}, Query: map[string]string{"n": "1"}, Headers: map[string]string{"X": "true"}, Body: []any{"x"},
		Poll: controller.Poll{Field: "state", Done: []string{"up"}, Failed: []string{"down", "5"}, Path: []string{"jobs", "1"}, Interval: 2 * time.Second, Timeout: time.Hour},
	}, r)

	for operation, method := range map[string]string{"delete": http.MethodDelete, "stop": http.MethodPost} {
		r, findings = decodeCall(t, operation, `"path": "", "pol": {}`)
		require.NoError(t, findings.Err())
		assert.Equal(t, controller.Request{Method: method, URL: "http://mux", Poll: controller.Poll{Interval: time.Second, Timeout: 10 * time.Minute}}, r)
		assert.Regexp(t, operation+".pol has no effect", findings.Warnings)
	}
}

func TestCallThatCannotBeMade(t *testing.T) {
	for inputs, problem := range map[string]string{
		`"method": "TRACE"`:                 "delete.method must be GET,",
		`"url": null`:                       "delete has nowhere to go",
		`"path": ["tunnels", null]`:         "delete.path[1] must not be empty",
		`"path": ["tunnels", ""]`:           "delete.path[1] must not be empty",
		`"path": "tunnels/"`:                "delete.path must be without an empty segment",
		`"path": "tunnels//ports"`:          "delete.path must be without an empty segment",
		`"path": [{"get_secret": "a"}]`:     "cannot come from get_secret",
		`"headers": ["a"]`:                  "delete.headers must be a map",
		`"poll": {"field": "state"}`:        "both field and done",
		`"poll": {"interval": "sometimes"}`: "delete.poll.interval must be",
	} {
		_, findings := decodeCall(t, "delete", inputs)
		assert.ErrorContains(t, findings.Err(), problem, inputs)
	}
}

func TestCallGoesToTheProviderOfItsOwnNeed(t *testing.T) {
	n := plan.Node{Needs: []plan.Need{{Name: "first"}, {Name: "second"}}}
	for requirement, need := range map[string]string{"": "first", "second": "second"} {
		call := plan.Call{Requirement: requirement, Inputs: map[string]any{}}
		assert.Equal(t, map[string]any{plan.GetAttribute: []any{plan.Self, need, "controller"}}, nodes.WithDefaultURL(n, call).Inputs["url"])
		assert.Empty(t, call.Inputs, "the plan is not changed")
	}
	explicit := plan.Call{Inputs: map[string]any{"url": "http://other"}}
	assert.Equal(t, explicit, nodes.WithDefaultURL(n, explicit))
}
