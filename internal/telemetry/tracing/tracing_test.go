package tracing

import (
	"bytes"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/outbound"
)

func TestACollectorThatHangsHoldsUpNeitherSpansNorShutdown(t *testing.T) {
	called, release := make(chan struct{}, 1), make(chan struct{})
	collector := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		select {
		case called <- struct{}{}:
		default:
		}
		<-release
	}))
	defer collector.Close()
	defer close(release)
	tracing, err := Start(t.Context(), outbound.Endpoint{URL: collector.URL}, 1, slog.New(slog.DiscardHandler))
	require.NoError(t, err)
	for range 3 * queuedSpans {
		_, span := tracing.tracer.Start(t.Context(), "work")
		require.True(t, span.IsRecording())
		span.End()
	}
	<-called
	tracing.Close()
}

func TestARefusalIsLoggedOnceAndWithoutItsPage(t *testing.T) {
	var calls atomic.Int32
	collector := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		_, password, _ := r.BasicAuth()
		assert.Equal(t, "planted /otlp/v1/traces", password+" "+r.URL.Path)
		if calls.Add(1) <= 2 {
			http.Error(w, "wrong password "+password, http.StatusUnauthorized)
		}
	}))
	defer collector.Close()
	var log bytes.Buffer
	tracing, err := Start(t.Context(), outbound.Endpoint{URL: collector.URL + "/otlp/v1/traces/", Username: "me", Password: "planted"}, 1, slog.New(slog.NewTextHandler(&log, nil)))
	require.NoError(t, err)
	for range 3 {
		_, span := tracing.tracer.Start(t.Context(), "work")
		span.End()
		require.NoError(t, tracing.provider.ForceFlush(t.Context()))
	}
	tracing.Close()
	assert.Equal(t, 1, strings.Count(log.String(), "spans are being lost"))
	assert.Contains(t, log.String(), "401")
	assert.Contains(t, log.String(), "takes spans again")
	assert.NotContains(t, log.String(), "planted")
}
