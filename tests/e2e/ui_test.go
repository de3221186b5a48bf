package e2e_test

import (
	"encoding/json"
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

// workflowAPI is where the Web UI itself reads an operation's workflow.
func workflowAPI(s *harness.Server, deploymentID, kind string, o harness.Operation) string {
	return "http://" + s.UI + "/api/v1/namespaces/default/workflows/" + deploymentID + ":" + kind + ":" + o.ID()
}

func TestWebUIFindsOperationsByDeploymentID(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	typeID := s.RegisterType(blueprint)
	s.Succeeds(s.Install("other", typeID, nil))
	install := s.Succeeds(s.Install("loop-7", typeID, nil))

	type listed struct{ Execution struct{ WorkflowID string } }
	var found []listed
	harness.Until(t, "the workflow is listed", func() bool {
		query := url.QueryEscape(`DeploymentId = "loop-7"`)
		found = harness.Get[struct{ Executions []listed }](t, "http://"+s.UI+"/api/v1/namespaces/default/workflows?query="+query).Executions
		return len(found) > 0
	})
	require.Len(t, found, 1)
	assert.Equal(t, "loop-7:install:"+install.ID(), found[0].Execution.WorkflowID)

	var history struct {
		History struct {
			Events []struct {
				EventType    string
				UserMetadata struct{ Summary struct{ Data []byte } }
			}
		}
	}
	reply := harness.Do(t, http.MethodGet, workflowAPI(s, "loop-7", "install", install)+"/history", "")
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &history), reply.Body)
	var steps []string
	for _, event := range history.History.Events {
		if event.EventType == "EVENT_TYPE_ACTIVITY_TASK_SCHEDULED" {
			steps = append(steps, string(event.UserMetadata.Summary.Data))
		}
	}
	assert.Equal(t, []string{`"Register loop-7 in Inventory"`, `"Fetch policy cpu"`, `"Publish the configuration and policies of tca"`, `"Start tca"`}, steps)

	page := harness.Do(t, http.MethodGet, s.Deployment("loop-7").Operations[0].WorkflowURL, "")
	assert.Contains(t, page.Body, "<html")
}

func TestWebPagesCannotDriveAnyListener(t *testing.T) {
	t.Parallel()
	s := serve(t, "api: {allowed_hosts: [dh.example.org]}")
	for _, route := range []string{s.URL("/healthcheck"), "http://" + s.CBS + "/healthcheck", "http://" + s.UI + "/api/v1/settings"} {
		assert.Equal(t, http.StatusForbidden, harness.Do(t, http.MethodGet, route, "", "Host", "rebound.example.net").Status, route)
		assert.Equal(t, http.StatusOK, harness.Do(t, http.MethodGet, route, "", "Host", "dh.example.org:8443").Status, route)
		assert.Equal(t, http.StatusForbidden, harness.Do(t, http.MethodPost, route, "{}", "Origin", "http://page.example.net").Status, route)
		for _, method := range []string{http.MethodGet, http.MethodOptions} {
			reply := harness.Do(t, method, route, "", "Origin", "http://page.example.net", "Access-Control-Request-Method", "PUT")
			assert.Empty(t, reply.Header.Get("Access-Control-Allow-Origin"), route)
		}
	}
}
