package policyengine_test

import (
	"context"
	"log/slog"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/apiserver/policyengine"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

type fixture struct {
	t       *testing.T
	client  *apitest.Client
	handler http.Handler
	store   *builtin.Store
	// announced collects ids until heard takes them, and failure is what announcing returns.
	announced []string
	failure   error
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{t: t}
	f.store = builtin.New(databasetest.Open(t), func(_ context.Context, notices ...policy.Notice) error {
		for _, notice := range notices {
			f.announced = append(f.announced, notice.ID)
		}
		return f.failure
	})
	router := web.NewRouter(slog.New(slog.DiscardHandler))
	policyengine.Register(router, f.store)
	f.client, f.handler = apitest.New(t, router, policyengine.Description()), router
	return f
}

// expect calls as CLAMP does, with credentials, and returns the reply's body.
func (f *fixture) expect(status int, method, target, body string, headers ...string) string {
	f.t.Helper()
	reply := f.client.Do(method, target, body, append(headers, "Authorization", "Basic YTpi", "ClientAuth", "Basic YTpi", "Environment", "TEST")...)
	require.Equal(f.t, status, reply.Code, "%s %s: %s", method, target, reply.Body)
	return reply.Body.String()
}

func (f *fixture) heard() (ids []string) {
	ids, f.announced = f.announced, nil
	return ids
}

func (f *fixture) served(id string) policy.Policy {
	f.t.Helper()
	p, err := f.store.Latest(f.t.Context(), id)
	require.NoError(f.t, err)
	return p
}

func (f *fixture) requireRemoved(id string) {
	f.t.Helper()
	_, err := f.store.Latest(f.t.Context(), id)
	require.ErrorIs(f.t, err, policy.ErrRemoved)
}

func (f *fixture) requireNothingServed() {
	f.t.Helper()
	ids, err := f.store.IDs(f.t.Context())
	require.NoError(f.t, err)
	require.Empty(f.t, ids)
}
