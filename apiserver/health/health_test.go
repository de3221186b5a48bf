package health_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/health"
	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/apiserver/internal/web"
)

type checks = map[string]func(context.Context) error

func up(context.Context) error   { return nil }
func down(context.Context) error { return errors.New("dial db.internal:5432: refused") }
func hang(ctx context.Context) error {
	<-ctx.Done()
	return ctx.Err()
}

func TestProbesNameWhatFailsAndNothingMore(t *testing.T) {
	for name, test := range map[string]struct {
		checks checks
		code   int
		body   string
	}{
		"ready": {checks{"store": up, "temporal": up}, http.StatusOK,
			`{"status": "ready", "failing": [], "degraded": [], "checks": {"store": "up", "temporal": "up"}}`},
		"degraded": {checks{"store": up, "temporal": down}, http.StatusOK,
			`{"status": "degraded", "failing": [], "degraded": ["temporal"], "checks": {"store": "up", "temporal": "down"}}`},
		"not ready": {checks{"store": down, "temporal": up}, http.StatusServiceUnavailable,
			`{"status": "not_ready", "failing": ["store"], "degraded": [], "checks": {"store": "down", "temporal": "up"}}`},
		"hanging": {checks{"store": hang, "temporal": up}, http.StatusServiceUnavailable,
			`{"status": "not_ready", "failing": ["store"], "degraded": [], "checks": {"store": "timed_out", "temporal": "up"}}`},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				quiet := slog.New(slog.DiscardHandler)
				router, routes := web.NewRouter(quiet), health.Routes{Monitor: health.NewMonitor(quiet, test.checks, "store"), Metrics: http.NotFoundHandler()}
				routes.Register(router)
				client := apitest.New(t, router, routes.Description())

				assert.JSONEq(t, `{"status": "alive", "failing": [], "degraded": [], "checks": {"store": "unknown", "temporal": "unknown"}}`,
					client.Do(http.MethodGet, "/livez", "").Body.String())
				ready := client.Do(http.MethodGet, "/readyz", "")
				assert.Equal(t, test.code, ready.Code)
				assert.JSONEq(t, test.body, ready.Body.String())

				var want, got health.Answer
				live := client.Do(http.MethodGet, "/livez", "")
				assert.Equal(t, http.StatusOK, live.Code)
				require.NoError(t, errors.Join(json.Unmarshal([]byte(test.body), &want), json.Unmarshal(live.Body.Bytes(), &got)))
				assert.Equal(t, want.Report, got.Report)
			})
		})
	}
}

func TestAnOptionalSystemThatHangsHoldsNoProbeUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		monitor := health.NewMonitor(slog.New(slog.DiscardHandler), checks{"inventory": hang, "store": up, "temporal": hang}, "store")
		began := time.Now()
		assert.Equal(t, map[string]bool{"store": true}, monitor.Answering(t.Context()))
		assert.Equal(t, 250*time.Millisecond, time.Since(began), "on the test's own clock")
		time.Sleep(3 * time.Second)
		assert.Equal(t, []string{"inventory", "temporal"}, monitor.Check(t.Context()).Degraded)
	})
}

func TestProbesShareACheckAndOnlyChangesAreLogged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			calls atomic.Int32
			log   bytes.Buffer
		)
		monitor := health.NewMonitor(slog.New(slog.NewTextHandler(&log, nil)), checks{"store": func(ctx context.Context) error {
			if calls.Add(1) <= 2 {
				return down(ctx)
			}
			return nil
		}}, "store")
		for round, want := range []health.State{health.Down, health.Down, health.Up} {
			var probes sync.WaitGroup
			for range 20 {
				probes.Go(func() { assert.Equal(t, want, monitor.Check(t.Context()).Checks["store"]) })
			}
			probes.Wait()
			assert.EqualValues(t, round+1, calls.Load())
			time.Sleep(time.Second)
		}
		assert.Equal(t, 1, strings.Count(log.String(), `dependency=store error="dial db.internal:5432: refused"`))
		assert.Equal(t, 1, strings.Count(log.String(), "answers again"))
	})
}

func TestASystemThatIsStillStartingIsNoError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var (
			answer error
			log    bytes.Buffer
		)
		monitor := health.NewMonitor(slog.New(slog.NewTextHandler(&log, nil)), checks{"temporal": func(context.Context) error { return answer }}, "temporal")
		failingAfter := func(err error) []string {
			answer = err
			time.Sleep(time.Second)
			return monitor.Check(t.Context()).Failing
		}
		assert.Equal(t, []string{"temporal"}, failingAfter(health.ErrStarting))
		assert.Empty(t, log.String())
		assert.Equal(t, []string{"temporal"}, failingAfter(down(t.Context())))
		assert.Contains(t, log.String(), "level=ERROR")
	})
}
