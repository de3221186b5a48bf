package apiclient_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/outbound"
)

func TestRefusalsNameTheVariableToSet(t *testing.T) {
	refuse := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusUnauthorized) })
	for variable, server := range map[string]*httptest.Server{"LOOPWRIGHT_TOKEN": httptest.NewServer(refuse), "LOOPWRIGHT_CA_FILE": httptest.NewTLSServer(refuse)} {
		t.Cleanup(server.Close)
		endpoint, err := apiclient.Endpoint(server.URL)
		require.NoError(t, err)
		reply, err := outbound.New("Loopwright", endpoint).Do(t.Context(), http.MethodGet, "/", nil)
		if err == nil {
			err = reply.Err()
		}
		assert.ErrorContains(t, err, variable)
	}
}
