package external_test

// The conformance suite runs in apiserver/inventory, against our own Inventory API.

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/external"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

const ourRow = `{"serviceId": "loop", "typeLink": {"href": "http://inv/dcae-service-types/t"},
	"components": [{"componentId": "/components/loopwright-0123"}]}`

var ours = inventory.Registration{ServiceID: "loop", TypeID: "t", Owner: "0123"}

func answer(status int, body string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func connect(t *testing.T, routes map[string]http.HandlerFunc) inventory.Inventory {
	mux := http.NewServeMux()
	for pattern, handler := range routes {
		mux.Handle(pattern, handler)
	}
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)
	return external.New(outbound.Endpoint{URL: server.URL, Username: "dcae", Password: "hunter2"})
}

func TestNoCallSucceedsWithoutAnInventory(t *testing.T) {
	for name, test := range map[string]struct {
		handler   http.HandlerFunc
		permanent bool
		message   string
	}{
		"a proxy's 404":     {answer(404, "<html>Not Found</html>"), true, "check its url"},
		"an empty 404":      {answer(404, ""), true, "check its url"},
		"a wrong base path": {answer(404, `{"code": 404, "message": "HTTP 404 Not Found"}`), true, "check its url"},
		"another JSON API":  {answer(200, `{"status": "ok"}`), true, "check its url"},
		"a login page":      {answer(200, "<html>Sign in</html>"), true, "check its URL"},
		"wrong credentials": {answer(401, "bad password hunter2"), true, "check its credentials"},
		"its database down": {answer(502, `{"code": 1, "type": "error", "message": "There is a database issue."}`), false, "database issue"},
		"no answer":         {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, false, "did not answer"},
	} {
		t.Run(name, func(t *testing.T) {
			driver := connect(t, map[string]http.HandlerFunc{"/": test.handler})
			_, blueprintErr := driver.Blueprint(t.Context(), "t")
			_, takenErr := driver.Taken(t.Context(), ours)
			_, addErr := driver.AddType(t.Context(), "t", 1, "text")
			var listErr error
			for _, err := range driver.ActiveTypes(t.Context(), "") {
				listErr = err
			}
			for _, err := range []error{
				addErr, listErr, blueprintErr, takenErr, driver.Register(t.Context(), ours), driver.Deregister(t.Context(), ours), driver.Ping(t.Context()),
			} {
				require.ErrorContains(t, err, test.message)
				assert.NotErrorIs(t, err, inventory.ErrNotFound)
				assert.NotContains(t, err.Error(), "hunter2")
				assert.Equal(t, test.permanent, fault.IsPermanent(err))
			}
		})
	}
}

func TestBare404IsBelievedOfAnInventory(t *testing.T) {
	driver := connect(t, map[string]http.HandlerFunc{"GET /dcae-service-types": answer(200, `{"totalCount": 0, "items": []}`)})
	_, err := driver.Blueprint(t.Context(), "t")
	assert.ErrorIs(t, err, inventory.ErrNotFound)
	assert.NoError(t, driver.Deregister(t.Context(), ours))
}

func TestDeregisterFailsWhileTheRowRemains(t *testing.T) {
	for _, status := range []int{404, 405, 503} {
		driver := connect(t, map[string]http.HandlerFunc{
			"GET /dcae-service-types":    answer(200, `{"totalCount": 0}`),
			"GET /dcae-services/loop":    answer(200, ourRow),
			"DELETE /dcae-services/loop": answer(status, ""),
		})
		assert.Error(t, driver.Deregister(t.Context(), ours), status)
	}
}

func TestRegisterSendsTheHandlersRowWithCredentials(t *testing.T) {
	sent := make(chan json.RawMessage, 1)
	driver := connect(t, map[string]http.HandlerFunc{
		"GET /dcae-services/loop": answer(404, `{"code": 1, "type": "error", "message": "DCAEService not found: loop"}`),
		"PUT /dcae-services/loop": func(_ http.ResponseWriter, r *http.Request) {
			username, password, _ := r.BasicAuth()
			assert.Equal(t, "dcae:hunter2", username+":"+password)
			body, _ := io.ReadAll(r.Body)
			sent <- body
		},
	})
	require.NoError(t, driver.Register(t.Context(), ours))
	assert.JSONEq(t, `{"typeId": "t", "deploymentRef": "loop", "vnfId": "dummyVnfId", "vnfType": "dummyVnfType", "vnfLocation": "dummyLocation",
		"components": [{"componentId": "/components/loopwright-0123", "componentType": "dummy_component",
			"componentSource": "DCAEController", "shareable": 0}]}`, string(<-sent))
}
