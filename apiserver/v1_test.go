package apiserver

import (
	"net/http"
	"path"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/store"
)

func TestDeploymentAndOperationDetails(t *testing.T) {
	f := newFixture(t)
	id := path.Base(f.expect(http.StatusAccepted, http.MethodPut, loop, f.order()).Links.Status)
	_, err := f.store.BeginCreate(t.Context(), store.Operation{ID: id}, store.Resource{Kind: "component", Name: "tca", Target: "here", Handle: []byte("{}")})
	require.NoError(t, err)
	require.NoError(t, f.store.AddEvent(t.Context(), id, store.Info, "tca", "Start tca"))

	assert.Regexp(t, `-sample-tca.*"target":"here".*http://ui/`+id, f.Do(http.MethodGet, "/api/v1/deployments/loop", "").Body.String())
	assert.Contains(t, f.Do(http.MethodGet, "/api/v1/operations/"+id, "").Body.String(), `"message":"Start tca"`)
	f.expect(http.StatusNotFound, http.MethodGet, "/api/v1/deployments/other", "")
	f.expect(http.StatusNotFound, http.MethodGet, "/api/v1/operations/other", "")
}

func TestBuiltInPoliciesAreEdited(t *testing.T) {
	f := newFixture(t)
	const id = "a+b%2Fc"
	stored := f.Do(http.MethodPut, "/api/v1/policies/"+id, `{"config": {"limit": 80}}`)
	assert.Contains(t, stored.Body.String(), `"policy_id":"a+b/c"`)
	assert.JSONEq(t, stored.Body.String(), f.Do(http.MethodGet, "/policy_latest/"+id, "").Body.String())
	for _, body := range []string{`{"limit": 80}`, `{"config": []}`, `{"config": {}}`, `7`} {
		f.expect(http.StatusBadRequest, http.MethodPut, "/api/v1/policies/"+id, body)
	}
	assert.Equal(t, http.StatusNoContent, f.Do(http.MethodDelete, "/api/v1/policies/"+id, "").Code)
	f.expect(http.StatusNotFound, http.MethodDelete, "/api/v1/policies/"+id, "")

	external := newFixture(t, func(o *Options) { o.Policies = legacy.New(outbound.Endpoint{URL: "http://127.0.0.1:1"}) })
	external.expect(http.StatusConflict, http.MethodPut, "/api/v1/policies/a", `{"config": {"limit": 80}}`)
}

func TestInternalErrorsStayInTheLog(t *testing.T) {
	f := newFixture(t, func(o *Options) { o.WorkflowURL = func(store.Operation) string { panic("a secret") } })
	f.expect(http.StatusAccepted, http.MethodPut, loop, f.order())
	assert.Equal(t, "internal error; the server's log has the cause under request id r-1",
		f.expect(http.StatusInternalServerError, http.MethodGet, "/api/v1/deployments/loop", "", "X-ONAP-RequestID", "r-1").Message)
}
