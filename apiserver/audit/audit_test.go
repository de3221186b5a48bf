package audit_test

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	auditapi "github.com/loopwright/loopwright/apiserver/audit"
	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/wire"
)

const audits = "/api/v1/audits"

// site is the API, and a Temporal in which workflows only start and end.
type site struct {
	*apitest.Client
	t     *testing.T
	db    *database.DB
	role  auth.Role
	down  error
	ended map[string]string
}

func (s *site) Start(_ context.Context, id string) error {
	s.ended[id] = ""
	return nil
}

func (s *site) Find(_ context.Context, id string) (started bool, ended string, err error) {
	ended, started = s.ended[id]
	return started, ended, s.down
}

func newSite(t *testing.T) *site {
	t.Parallel()
	s, log := &site{t: t, db: databasetest.Open(t), role: auth.Admin, ended: map[string]string{}}, slog.New(slog.DiscardHandler)
	api := auditapi.API{Desk: audit.Desk{Book: audit.New(s.db), Workflows: s, Log: log}, Fleet: fleet.New(s.db), WorkflowURL: func(id string) string { return id }}
	router := web.NewRouter(log)
	router.Use(func(c *gin.Context) {
		c.Request = c.Request.WithContext(auth.With(c.Request.Context(), auth.Caller{Name: "ann", Role: s.role}))
	})
	api.Register(router)
	s.Client = apitest.New(t, router, api.Description())
	return s
}

func (s *site) call(method, target, body string, status int) (a wire.Audit) {
	s.t.Helper()
	reply := s.Do(method, target, body)
	require.Equal(s.t, status, reply.Code, "%s: %s", body, reply.Body)
	if status < http.StatusBadRequest {
		require.NoError(s.t, json.Unmarshal(reply.Body.Bytes(), &a))
	}
	return a
}

func (s *site) begin() wire.Audit { return s.call(http.MethodPost, audits, "", http.StatusAccepted) }

func (s *site) show(a wire.Audit) wire.Audit {
	return s.call(http.MethodGet, audits+"/"+a.ID, "", http.StatusOK)
}

func (s *site) age(a wire.Audit, by time.Duration) {
	_, err := s.db.Exec(s.t.Context(), `UPDATE audits SET created_at = $1 WHERE id = $2`, time.Now().Add(-by).UnixMilli(), a.ID)
	require.NoError(s.t, err)
}

func TestWhoMayRemoveAndWhen(t *testing.T) {
	s := newSite(t)
	for _, body := range []string{`{"only": ["0123456789abcdef"]}`, `{"remove": true, "only": []}`, `{"remove": true, "only": ["db"]}`, `{"delete": true}`} {
		s.call(http.MethodPost, audits, body, http.StatusBadRequest)
	}
	assert.True(t, s.call(http.MethodPost, audits, `{"remove": true, "only": ["0123456789abcdef"]}`, http.StatusAccepted).Remove)
	require.NoError(t, fleet.New(s.db).HoldSweeps(t.Context(), "restored"))
	s.call(http.MethodPost, audits, `{"remove": true}`, http.StatusConflict)
	s.role = auth.Operator
	s.call(http.MethodPost, audits, `{"remove": true}`, http.StatusForbidden)
	assert.Equal(t, "ann", s.begin().RequestedBy)
}

func TestNoAuditIsProcessingForEver(t *testing.T) {
	s := newSite(t)
	s.down = errors.New("no answer")
	late, stale, endless := s.begin(), s.begin(), s.begin()
	s.age(stale, time.Hour)
	s.age(endless, audit.TimeLimit+time.Minute)
	assert.Equal(t, audit.Failed, s.show(endless).Status)

	s.down = nil
	assert.Equal(t, audit.Processing, s.show(late).Status)
	assert.Equal(t, audit.Failed, s.show(stale).Status)
	assert.Equal(t, map[string]string{late.ID: ""}, s.ended, "what was started")
	s.ended[late.ID] = "terminated"
	assert.Contains(t, s.show(late).Cause, "terminated")
}

func TestAuditsAreLimitedAndPruned(t *testing.T) {
	s := newSite(t)
	first := s.begin()
	for range 7 {
		s.begin()
	}
	s.call(http.MethodPost, audits, "", http.StatusTooManyRequests)
	for range 43 {
		s.show(first)
		for id := range s.ended {
			s.ended[id] = "terminated"
		}
		s.begin()
	}
	s.call(http.MethodGet, audits+"/"+first.ID, "", http.StatusNotFound)
}
