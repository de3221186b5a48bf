package bench_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver"
	"github.com/loopwright/loopwright/apiserver/configbinding"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/drivers/kv/lastknown"
	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/rig"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

// useConsul equips a site as the server does, and returns what config binding reads.
func useConsul(b *testing.B, r *rig.Rig, address string) (served kv.Reader) {
	keys, err := consul.New(consul.Options{Address: address})
	require.NoError(b, err)
	r.Site.KV, served = lastknown.New(keys, r.Log)
	return served
}

func BenchmarkConfigBinding(b *testing.B) {
	const components, reads, atOnce = 100, 20_000, 64
	var served kv.Reader
	address := consultest.Start(b)
	r := newSite(b, config.Default(), func(r *rig.Rig) { served = useConsul(b, r, address) })
	r.Work(r.Steps)
	c := newCaller(b)
	rate(b, components, 16, c.installer(r.Server, string(examples.Blueprint()), nil, 100*time.Millisecond))
	r.AwaitIdle()
	running := r.Cluster.All()

	serve := func(handler http.Handler) (urls []string) {
		server := httptest.NewServer(handler)
		b.Cleanup(server.Close)
		for _, component := range running {
			urls = append(urls, server.URL+"/service_component_all/"+component.Name)
		}
		return urls
	}
	ours := serve(apiserver.Guard(configbinding.New(r.Site.Secrets.Unsealing(served), configbinding.Access{Publisher: r.Steps.Publisher}, r.Log), nil))
	reply, router := []byte(harness.Do(b, http.MethodGet, ours[0], "").Body), gin.New()
	router.GET("/service_component_all/:name", func(c *gin.Context) { c.Data(http.StatusOK, gin.MIMEJSON, reply) })
	reading := func(urls []string) func() float64 {
		return func() float64 {
			return rate(b, reads, atOnce, func(n int) error { return c.call(http.MethodGet, urls[n%components], "", nil) })
		}
	}
	bare := side{"A bare Gin handler", reading(serve(router)), 0.5}
	b.Run("quiet", func(b *testing.B) {
		compare(b, perSecond, side{name: "Config binding reads, Consul behind it", measure: reading(ours)}, bare)
	})
	// Any write makes all that is remembered doubtful, so here each read goes to Consul.
	b.Run("busy", func(b *testing.B) {
		compare(b, perSecond, side{name: "The same, with a write to Consul in each 100 reads", measure: func() float64 {
			return rate(b, reads/4, atOnce, func(n int) error {
				if n%components == 0 {
					return c.call(http.MethodPut, "http://"+address+"/v1/kv/another", fmt.Sprint(n), nil)
				}
				return c.call(http.MethodGet, ours[n%components], "", nil)
			})
		}}, bare)
	})
}

// crowded returns a site with copies of the rows that one install leaves for polls and lists to read.
func crowded(b *testing.B, deployments int) *rig.Rig {
	r := newSite(b, config.Default(), nil)
	r.Work(r.Steps)
	r.Succeeds(r.Install("original", r.RegisterType(string(examples.Blueprint())), nil))
	for _, statement := range []string{
		`INSERT INTO deployments (id, incarnation, service_type_id, state, created_at)
			SELECT 'loop-' || n, 'loop-' || n, service_type_id, state, created_at FROM numbers, deployments WHERE id = 'original'`,
		`INSERT INTO operations (id, deployment_id, position, incarnation, kind, scope, status, cause, warnings, request_id, request_digest, created_at, finished_at)
			SELECT 'install-' || n, 'loop-' || n, 1, 'loop-' || n, kind, scope, status, cause, warnings, request_id, request_digest, created_at, finished_at
			FROM numbers, operations WHERE deployment_id = 'original'`,
		`INSERT INTO events (operation_id, position, happened_at, level, node, message, type)
			SELECT 'install-' || n, position, happened_at, level, node, message, type
			FROM numbers CROSS JOIN events WHERE operation_id = (SELECT id FROM operations WHERE deployment_id = 'original')`,
	} {
		_, err := r.DB.Exec(b.Context(), `WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers WHERE n < $1) `+statement, deployments)
		require.NoError(b, err)
	}
	return r
}

func BenchmarkReads(b *testing.B) {
	const many, few = 100_000, 1000
	sites := map[int]*rig.Rig{many: crowded(b, many), few: crowded(b, few)}
	row := func(name string, route func(n int) string) {
		b.Run(name, func(b *testing.B) {
			c := newCaller(b)
			at := func(deployments int) func() float64 {
				return func() float64 {
					return typically(300, func() {
						require.NoError(b, c.call(http.MethodGet, sites[deployments].URL(route(1+rand.N(deployments))), "", nil))
					})
				}
			}
			compare(b, milliseconds, side{name: name + " at 100,000 deployments", measure: at(many)}, side{"At 1,000", at(few), 1.5})
		})
	}
	row("Status poll", func(n int) string { return fmt.Sprintf("/dcae-deployments/loop-%d/operation/install-%[1]d", n) })
	row("First list page", func(int) string { return "/api/v1/deployments" })
}
