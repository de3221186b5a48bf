package configbinding_test

import (
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/configbinding"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

// BenchmarkRead reads a component over loopback HTTP from each store, beside a
// bare Gin handler that returns the same bytes.
func BenchmarkRead(b *testing.B) {
	const path = "/service_component_all/tca"
	handlerOn := func(b *testing.B, store kv.Store) http.Handler {
		config := "{" + strings.Repeat(`"streams_subscribes.polling.interval": "30000",`, 60) + `"last": 1}`
		publish(b, store, "tca", config, map[string]json.RawMessage{"cpu": examples.Policy()})
		return configbinding.New(store, anyName(), slog.New(slog.DiscardHandler))
	}
	onBuiltin := handlerOn(b, builtin.New(databasetest.Open(b)))
	reply := httptest.NewRecorder()
	onBuiltin.ServeHTTP(reply, httptest.NewRequestWithContext(b.Context(), http.MethodGet, path, nil))

	measure := func(b *testing.B, handler http.Handler) {
		server := httptest.NewServer(handler)
		defer server.Close()
		b.SetBytes(int64(reply.Body.Len()))
		b.ResetTimer()
		b.RunParallel(func(pb *testing.PB) {
			client := http.Client{Transport: &http.Transport{}}
			request, _ := http.NewRequestWithContext(b.Context(), http.MethodGet, server.URL+path, nil)
			for pb.Next() {
				response, err := client.Do(request)
				if !assert.NoError(b, err) {
					return
				}
				size, _ := io.Copy(io.Discard, response.Body)
				assert.NoError(b, response.Body.Close())
				assert.Equal(b, int64(reply.Body.Len()), size)
			}
		})
	}
	b.Run("bare", func(b *testing.B) {
		router := gin.New()
		router.GET("/service_component_all/:name", func(c *gin.Context) { c.Data(http.StatusOK, gin.MIMEJSON, reply.Body.Bytes()) })
		measure(b, router)
	})
	b.Run("builtin", func(b *testing.B) { measure(b, onBuiltin) })
	b.Run("consul", func(b *testing.B) {
		store, err := consul.New(consul.Options{Address: consultest.Start(b)})
		require.NoError(b, err)
		measure(b, handlerOn(b, store))
	})
}
