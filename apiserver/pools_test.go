package apiserver

import (
	"context"
	"errors"
	"net/http"
	"path"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/pools"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/workers"
)

func TestOverloadTurnsAwayOnlyNewInstalls(t *testing.T) {
	f := newFixture(t, func(o *Options) { o.Desk.Settings.Workers.MaxPendingOperations = 1 })
	order := f.order()
	first := f.expect(http.StatusAccepted, http.MethodPut, "/dcae-deployments/first", order, "X-ONAP-RequestID", "one")
	turnedAway := f.Do(http.MethodPut, "/dcae-deployments/second", order)
	assert.Equal(t, http.StatusTooManyRequests, turnedAway.Code)
	assert.Regexp(t, `^([5-9]|10)$`, turnedAway.Header().Get("Retry-After"))
	f.expect(http.StatusNotFound, http.MethodGet, "/dcae-deployments/second", "")
	assert.Equal(t, first.Links, f.expect(http.StatusAccepted, http.MethodPut, "/dcae-deployments/first", order, "X-ONAP-RequestID", "one").Links)
	f.expect(http.StatusAccepted, http.MethodDelete, "/dcae-deployments/first", "")
}

func TestAnOperationSaysWhichPoolItWaitsFor(t *testing.T) {
	f := newFixture(t)
	id := path.Base(f.expect(http.StatusAccepted, http.MethodPut, "/dcae-deployments/d", f.order()).Links.Status)
	status := "/dcae-deployments/d/operation/" + id
	before := f.expect(http.StatusOK, http.MethodGet, status, "").Warnings
	require.NoError(t, f.store.SetWaiting(t.Context(), id, store.Waiting{"ssh"}))
	assert.Contains(t, f.expect(http.StatusOK, http.MethodGet, status, "").Warnings,
		"waiting for pool ssh, which has no worker: start one with loopwright worker --pools ssh")
	assert.Contains(t, f.Do(http.MethodGet, "/api/v1/operations/"+id, "").Body.String(), `"waiting_for_pools":["ssh"]`)
	require.NoError(t, f.store.SetWaiting(t.Context(), id, nil))
	assert.Equal(t, before, f.expect(http.StatusOK, http.MethodGet, status, "").Warnings)
}

func TestPoolsAreListedWhileTemporalAnswers(t *testing.T) {
	var outage error
	f := newFixture(t, func(o *Options) {
		o.Parts = append(o.Parts, pools.API{Store: o.Desk.Store, Survey: func(context.Context) ([]workers.PoolStatus, error) {
			poller := workers.Poller{Identity: "gone", LastSeen: time.Unix(0, 0).UTC()}
			return []workers.PoolStatus{{Name: "ssh:lab", Pollers: []workers.Poller{poller}, Backlog: 2, BacklogAge: time.Minute}}, outage
		}})
	})
	require.NoError(t, f.store.Attend(t.Context(), "here", []string{"ssh:lab"}))
	assert.JSONEq(t, `{"pools": [{"name": "ssh:lab", "workers": ["here"], "pollers": [{"identity": "gone", "last_seen": "1970-01-01T00:00:00Z"}],
		"backlog": 2, "backlog_age_seconds": 60, "concurrency": 100}]}`, f.Do(http.MethodGet, "/api/v1/pools", "").Body.String())
	outage = errors.New("no answer")
	f.expect(http.StatusServiceUnavailable, http.MethodGet, "/api/v1/pools", "")
}
