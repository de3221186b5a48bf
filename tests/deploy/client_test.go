package deploy_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

// api calls a server with credentials.
type api struct {
	t *testing.T
	// url has no path, and authorization is the value of that header.
	url, authorization string
}

func (a api) do(method, route, body string) harness.Reply {
	a.t.Helper()
	return harness.Do(a.t, method, a.url+route, body, "Authorization", a.authorization)
}

// await returns once the server answers. A Service takes a moment to lead to a pod that is ready.
func (a api) await() {
	harness.Until(a.t, a.url+" is ready", func() bool {
		reply, err := harness.Try(a.t, http.MethodGet, a.url+"/readyz", "")
		return err == nil && reply.Status == http.StatusOK
	})
}

func (a api) install(id, blueprint string, inputs harness.Inputs) {
	a.t.Helper()
	body := harness.JSON(a.t, map[string]any{"owner": "test", "typeName": id, "blueprintTemplate": blueprint})
	registered := harness.Decode[struct{ TypeID string }](a.t, a.do(http.MethodPost, "/dcae-service-types", body), http.StatusOK)
	a.operate(http.MethodPut, id, harness.Order(a.t, registered.TypeID, inputs))
}

func (a api) uninstall(id string) {
	a.t.Helper()
	a.operate(http.MethodDelete, id, "")
}

func (a api) operate(method, id, body string) {
	a.t.Helper()
	operation := harness.Decode[harness.Operation](a.t, a.do(method, "/dcae-deployments/"+id, body), http.StatusAccepted)
	status := "/dcae-deployments/" + id + "/operation/" + operation.ID()
	harness.Until(a.t, "the operation is over", func() bool {
		operation = harness.Decode[harness.Operation](a.t, a.do(http.MethodGet, status, ""), http.StatusOK)
		return operation.Status != "processing"
	})
	require.Equal(a.t, "succeeded", operation.Status, operation.Error)
}
