package e2e_test

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestSecretReachesItsComponentAndNothingElse(t *testing.T) {
	t.Parallel()
	const secret = "planted-secret"
	s := serve(t, "")
	typeID := s.RegisterType(blueprint)
	reference := map[string]string{"get_secret": "db.password"}
	inputs := harness.Inputs{
		"name": "tca", "envs": map[string]any{"PASSWORD": reference},
		"password": map[string]any{"concat": []any{"db://me:", reference, "@host"}},
	}
	refusal := harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/loop"), harness.Order(t, typeID, inputs))
	assert.Equal(t, http.StatusBadRequest, refusal.Status)
	assert.Contains(t, refusal.Body, "PUT /api/v1/secrets/db.password")

	put := harness.Do(t, http.MethodPut, s.URL("/api/v1/secrets/db.password"), `{"value": "`+secret+`"}`)
	require.Equal(t, http.StatusOK, put.Status, put.Body)
	install := s.Succeeds(s.Install("loop", typeID, inputs))
	assert.Equal(t, secret, s.Processes()[0].Env["PASSWORD"])
	assert.Equal(t, "db://me:"+secret+"@host", harness.Get[map[string]string](t, "http://"+s.CBS+"/service_component/tca")["password"])

	// A secret may name nothing. One that gets into an error by a detour is masked there.
	refusal = harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/misused"), harness.Order(t, typeID, harness.Inputs{"image": reference}))
	assert.Contains(t, refusal.Body, "image cannot come from get_secret")
	detour := map[string]any{"get_attribute": []string{"tca", "application_config", "password"}}
	assert.Contains(t, s.Fails(s.Install("misused", typeID, harness.Inputs{"password": reference, "image": detour})), "image ********")

	assert.Equal(t, map[string]any{"name": "tca", "password": "db://me:********@host", "envs": map[string]any{"PASSWORD": "********"}},
		harness.Get[struct{ Outputs map[string]any }](t, s.URL("/api/v1/deployments/loop")).Outputs)

	assert.NotContains(t, put.Body+s.Output(), secret)
	for _, route := range []string{"/api/v1/secrets", "/api/v1/secrets/db.password", "/api/v1/deployments/loop", "/api/v1/operations/" + install.ID()} {
		assert.NotContains(t, harness.Do(t, http.MethodGet, s.URL(route), "").Body, secret)
	}
	databases, err := filepath.Glob(filepath.Join(filepath.Dir(s.DataDir()), "*", "*.db*"))
	require.NoError(t, err)
	require.NotEmpty(t, databases)
	for _, file := range databases {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		assert.False(t, strings.Contains(string(content), secret), file) //nolint:testifylint // NotContains would print the whole file
	}
}
