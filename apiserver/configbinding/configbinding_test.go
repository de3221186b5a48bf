package configbinding_test

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/configbinding"
	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

// service is config binding on a store, held to its description.
type service struct {
	*apitest.Client
	t     *testing.T
	store kv.Store
	db    *database.DB
	log   *bytes.Buffer
}

// anyName serves the keys that tests put by hand.
func anyName() configbinding.Access {
	return configbinding.Access{Others: []string{"*"}, Publisher: func(context.Context, string) (string, error) { return "", nil }}
}

func serveStore(t *testing.T, store kv.Store) service { return serveWith(t, store, anyName()) }

func serveWith(t *testing.T, store kv.Store, access configbinding.Access) service {
	description, err := os.ReadFile("openapi.yaml")
	require.NoError(t, err)
	log := &bytes.Buffer{}
	router := configbinding.New(store, access, slog.New(slog.NewTextHandler(log, nil))).(*gin.Engine)
	return service{Client: apitest.New(t, router, description), t: t, store: store, log: log}
}

// serveKeys serves a built-in store that holds these keys and values in turn.
func serveKeys(t *testing.T, keys ...string) service {
	db := databasetest.Open(t)
	s := serveStore(t, builtin.New(db))
	s.db = db
	for i := 0; i < len(keys); i += 2 {
		s.put(keys[i], keys[i+1])
	}
	return s
}

func (s service) put(key, value string) {
	component, _, _ := strings.Cut(key, ":")
	_, err := s.db.Exec(s.t.Context(), "INSERT INTO kv_entries VALUES ($1, $2, $3, 0, 1) ON CONFLICT (component, key) DO UPDATE SET value = $3, flags = 0, version = 1", component, key, value)
	require.NoError(s.t, err)
}

func (s service) get(path string, headers ...string) *httptest.ResponseRecorder {
	s.t.Helper()
	return s.Do(http.MethodGet, path, "", headers...)
}

func (s service) body(path string) string {
	s.t.Helper()
	reply := s.get(path)
	require.Equal(s.t, http.StatusOK, reply.Code, "%s: %s", path, reply.Body)
	require.Equal(s.t, "application/json", reply.Header().Get("Content-Type"))
	return reply.Body.String()
}

func publish(t testing.TB, store kv.Store, name, config string, policies map[string]json.RawMessage) {
	require.NoError(t, store.Publish(t.Context(), kv.Component{
		Claim:    kv.Claim{Name: name, Owner: strings.Repeat("a", 32)},
		Config:   []byte(config),
		Policies: policies,
		UpdateID: "u1",
		Time:     time.Date(2021, 1, 2, 3, 4, 5, 678e6, time.UTC),
	}))
}
