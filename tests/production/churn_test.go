package production_test

import (
	"fmt"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"go.temporal.io/api/workflowservice/v1"

	"github.com/loopwright/loopwright/tests/harness"
)

const (
	deployments = 200
	policyRoute = "/api/v1/policies/production.Config_MS_limit"
)

func TestEveryInstallSucceedsOnceWhileWorkersComeAndGo(t *testing.T) {
	s := newSite(t)
	// They start together, on a database with no schema and a Temporal with no namespace.
	apis := []*harness.Node{s.NewAPI(), s.NewAPI()}
	workers := []*harness.Node{s.NewWorker(), s.NewWorker(), s.NewWorker()}
	first := []*harness.Node{apis[0], apis[1], workers[0]}
	for _, node := range first {
		node.Launch()
	}
	for _, node := range first {
		node.AwaitLive()
	}
	workers[0].AwaitReady()

	blueprint, err := os.ReadFile("testdata/component.yaml")
	require.NoError(t, err)
	registration := harness.JSON(t, map[string]any{"owner": "test", "typeName": "component", "blueprintTemplate": string(blueprint)})
	require.Equal(t, http.StatusForbidden, harness.Do(t, http.MethodPost, apis[0].URL("/dcae-service-types"), registration).Status)
	typeID := harness.Decode[struct{ TypeID string }](t, s.call(http.MethodPost, apis[0].URL("/dcae-service-types"), registration), http.StatusOK).TypeID
	require.Equal(t, http.StatusOK, s.call(http.MethodPut, apis[1].URL(policyRoute), `{"config": {"limit": "first"}}`).Status)

	var names []string
	for i := range deployments {
		names = append(names, fmt.Sprintf("component-%03d", i))
	}
	// Each request goes to one server, and is followed at the other.
	request := func(method string, body func(name string) string) (statusURLs []string) {
		for i, name := range names {
			o := harness.Decode[harness.Operation](t, s.call(method, apis[i%2].URL("/dcae-deployments/"+name), body(name)), http.StatusAccepted)
			statusURLs = append(statusURLs, strings.Replace(o.Links.Status, apis[i%2].API, apis[1-i%2].API, 1))
		}
		return statusURLs
	}

	installs := request(http.MethodPut, func(name string) string { return harness.Order(t, typeID, harness.Inputs{"name": name}) })
	s.follow(installs,
		workers[1].Start, workers[0].Kill, workers[2].Start, workers[0].Start, workers[1].Restart,
		func() { apis[1].Kill(); apis[1].Launch(); apis[1].AwaitLive() },
		func() { workers[2].Drain(); workers[2].Start() })

	assert.Equal(t, names, s.running(), "one process for each")
	assert.Subset(t, s.consulKeys(), names)
	assert.Equal(t, deployments, get[struct{ TotalCount int }](s, apis[0].URL("/dcae-services")).TotalCount)
	for _, name := range names {
		assert.Len(t, get[harness.Deployment](s, apis[0].URL("/api/v1/deployments/"+name)).Operations, 1, name)
	}
	harness.Until(t, "Temporal lists each install as completed", func() bool {
		return s.countWorkflows("WorkflowType = 'install' AND ExecutionStatus = 'Completed'") >= deployments
	})
	assert.Equal(t, deployments, s.countWorkflows("WorkflowType = 'install'"))

	require.Equal(t, http.StatusOK, s.call(http.MethodPut, apis[0].URL(policyRoute), `{"config": {"limit": "second"}}`).Status)
	for _, name := range names {
		harness.Until(t, name+" has the changed policy", func() bool {
			return strings.Contains(harness.Do(t, http.MethodGet, "http://"+apis[1].CBS+"/service_component_all/"+name, "").Body, "second")
		})
	}

	s.follow(request(http.MethodDelete, func(string) string { return "" }), workers[1].Restart)
	assert.Empty(t, s.running())
	assert.Empty(t, s.consulKeys())
	assert.Zero(t, get[struct{ TotalCount int }](s, apis[0].URL("/dcae-services")).TotalCount)
}

// follow requires that all operations succeed. It causes the upsets one by one, each after some more have ended.
func (s *site) follow(statusURLs []string, upsets ...func()) {
	const between = 5
	running := func() int {
		return s.countWorkflows("WorkflowType IN ('install', 'uninstall') AND ExecutionStatus = 'Running'")
	}
	for _, upset := range upsets {
		left := max(running()-between, 0)
		harness.Until(s.t, "some more operations have ended", func() bool { return running() <= left })
		s.t.Logf("an upset, with about %d operations under way", left)
		upset()
	}
	for _, url := range statusURLs {
		var o harness.Operation
		harness.Until(s.t, "the operation is over", func() bool {
			o = get[harness.Operation](s, url)
			return o.Status != "processing"
		})
		require.Equal(s.t, "succeeded", o.Status, o.Error)
	}
}

func (s *site) countWorkflows(query string) int {
	counted, err := s.temporal.CountWorkflow(s.t.Context(), &workflowservice.CountWorkflowExecutionsRequest{Query: query})
	require.NoError(s.t, err)
	return int(counted.GetCount())
}
