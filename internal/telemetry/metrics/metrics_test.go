package metrics

import (
	"context"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
	"github.com/loopwright/loopwright/workers"
)

func open(t testing.TB) (*Metrics, *database.DB) {
	records, db := storetest.Open(t)
	m := New(records, slog.New(slog.DiscardHandler))
	m.WatchRecords(delivery.New(db, delivery.Settings{}), fleet.New(db))
	return m, db
}

func scrape(t testing.TB, m *Metrics) string {
	reply := httptest.NewRecorder()
	m.Handler().ServeHTTP(reply, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	require.Equal(t, http.StatusOK, reply.Code)
	return reply.Body.String()
}

const insertOperations = `INSERT INTO operations
	(id, deployment_id, position, incarnation, kind, scope, status, cause, warnings, request_id, request_digest, created_at, finished_at) `

func addOperation(t testing.TB, db *database.DB, id string, kind store.Kind, status store.Status, began time.Time, took time.Duration) {
	var ended int64
	if status != store.Processing {
		ended = began.Add(took).UnixMilli()
	}
	_, err := db.Exec(t.Context(), insertOperations+`VALUES ($1, $1, 1, '', $2, 'null', $3, '', '[]', '', '', $4, $5)`, id, kind, status, began.UnixMilli(), ended)
	require.NoError(t, err)
}

func TestFiguresComeFromTheStoreWhileAnotherSourceFails(t *testing.T) {
	m, db := open(t)
	m.WatchPools(func(context.Context) ([]workers.PoolStatus, error) {
		return []workers.PoolStatus{{Name: "ssh"}}, assert.AnError
	})
	long := time.Now().Add(-4000 * time.Second)
	addOperation(t, db, "a", store.Cleanup, store.Processing, long, 0)
	addOperation(t, db, "b", store.Cleanup, store.Processing, time.Now(), 0)
	addOperation(t, db, "c", store.Install, store.Succeeded, long, time.Second)
	_, err := db.Exec(t.Context(), `INSERT INTO policy_work (kind, subject, due_at, queued_at) VALUES ('write', 'x', 0, $1)`, long.UnixMilli())
	require.NoError(t, err)
	_, err = db.Exec(t.Context(), `INSERT INTO machines (id, operation_id, deployment_id, incarnation, node, instance, attempt, cloud, template, state, problem, created_at)
		VALUES ('1', 'a', 'a', '', 'vm', 1, 1, '', '', 'releasing', 'refused', 1), ('2', 'a', 'a', '', 'vm', 2, 1, '', '', 'releasing', '', 1),
			('3', 'a', 'a', '', 'vm', 3, 1, '', '', 'ready', 'slow', 1)`)
	require.NoError(t, err)

	scraped := scrape(t, m)
	for _, line := range []string{
		`operations_unfinished{kind="cleanup"} 2`, `operations_unfinished{kind="install"} 0`, `cleanups_stuck 1`,
		`operations_oldest_age_seconds{kind="cleanup"} 4\d{3}\S*`, `operations_oldest_age_seconds{kind="install"} 0`,
		`policy_work_pending{kind="write"} 1`, `policy_lag_seconds{kind="write"} 4\d{3}\S*`, `policy_lag_seconds{kind="look"} 0`,
		`policy_catch_up_timestamp_seconds 0`, `machine_releases_pending 2`, `machine_releases_failing 1`,
		`metrics_source_up{source="operations"} 1`, `metrics_source_up{source="pools"} 0`,
	} {
		assert.Regexp(t, "\nloopwright_"+line+"\n", scraped)
	}
	assert.NotContains(t, scraped, "loopwright_pool_")
}

func TestAStoreThatIsDownGivesNoFiguresRatherThanZeros(t *testing.T) {
	m, db := open(t)
	require.NoError(t, db.Close())
	scraped := scrape(t, m)
	assert.Contains(t, scraped, `loopwright_metrics_source_up{source="operations"} 0`)
	assert.Contains(t, scraped, "go_goroutines")
	assert.NotRegexp(t, "unfinished|policy_lag|releases_pending", scraped)
}

func TestARepeatedStepDoesNotCountItsOperationAgain(t *testing.T) {
	m, db := open(t)
	began := time.Now().Add(-time.Hour)
	addOperation(t, db, "done", store.Install, store.Succeeded, began, 7*time.Second)
	addOperation(t, db, "open", store.Install, store.Processing, began, 0)
	m.countFinished(t.Context(), "done", began.Add(7*time.Second))
	m.countFinished(t.Context(), "done", began.Add(8*time.Second))
	m.countFinished(t.Context(), "open", began)
	scraped := scrape(t, m)
	assert.Contains(t, scraped, `loopwright_operations_finished_total{kind="install",status="succeeded"} 1`+"\n")
	assert.Contains(t, scraped, `loopwright_operation_duration_seconds_sum{kind="install"} 7`+"\n")
}

func TestCallersCannotMakeUpLabels(t *testing.T) {
	m, _ := open(t)
	gin.SetMode(gin.ReleaseMode)
	router := gin.New()
	router.Use(m.Request)
	router.GET("/things/:id", func(*gin.Context) {})
	for _, call := range [][2]string{{http.MethodGet, "/things/planted"}, {"planted", "/planted"}} {
		router.ServeHTTP(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), call[0], call[1], nil))
	}
	scraped := scrape(t, m)
	assert.Contains(t, scraped, `{code="200",method="GET",route="/things/:id"} 1`)
	assert.Contains(t, scraped, `{code="404",method="OTHER",route="unmatched"} 1`)
	assert.NotContains(t, scraped, "planted")
}

// BenchmarkScrape has 100,000 finished operations and 1,000 unfinished. Nothing is remembered between its scrapes.
func BenchmarkScrape(b *testing.B) {
	m, db := open(b)
	_, err := db.Exec(b.Context(), insertOperations+`WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 101000)
		SELECT CAST(i AS TEXT), CAST(i AS TEXT), 1, '', 'install', 'null', CASE WHEN i > 100000 THEN 'processing' ELSE 'succeeded' END, '', '[]', '', '', i, 0 FROM n`)
	require.NoError(b, err)
	for b.Loop() {
		fresh := New(m.store, m.log)
		fresh.WatchRecords(delivery.New(db, delivery.Settings{}), fleet.New(db))
		require.Contains(b, scrape(b, fresh), `loopwright_operations_unfinished{kind="install"} 1000`)
	}
}
