// Package configbinding serves components their configuration and policies, as
// DCAE's config binding service does.
package configbinding

import (
	"context"
	_ "embed"
	"encoding/json"
	"log/slog"
	"net/http"
	"sync"
	"time"

	"github.com/gin-gonic/gin"
	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/kv"
)

//go:embed openapi.yaml
var description []byte

// healthTimeout makes a store that hangs unhealthy before a prober gives up.
const healthTimeout = 5 * time.Second

type api struct {
	reader kv.Reader
	access Access
	vetted *vetted
	// rereads has an element for each long poll that is reading again.
	rereads chan struct{}

	mu      sync.Mutex
	servers map[*http.Server]context.Context
}

// New returns the handler of a whole listener, since its route /{key}/{name}
// leaves no room for another API. What reader returns with a kv.StaleError is served.
func New(reader kv.Reader, access Access, log *slog.Logger) http.Handler {
	a := &api{reader: reader, access: access, vetted: newVetted(), rereads: make(chan struct{}, maxRereads), servers: map[*http.Server]context.Context{}}
	router := web.NewRouter(log)
	router.GET("/service_component/:name", a.data((*source).config))
	router.GET("/service_component_all/:name", a.data((*source).everything))
	router.GET("/:key/:name", a.data((*source).extra))
	router.GET("/healthcheck", a.health)
	router.GET("/openapi.json", describe())
	router.NoRoute(noRoute)
	router.NoMethod(func(c *gin.Context) { problem(c, http.StatusMethodNotAllowed, "config binding answers only GET") })
	return router
}

func (s *source) config(c *gin.Context) ([]byte, error) {
	keys, err := s.read(c.Request.Context(), c.Param("name"), dmaapKey, relsKey, relKey)
	if err != nil {
		return nil, err
	}
	return s.bind(c, keys)
}

func (s *source) everything(c *gin.Context) ([]byte, error) {
	keys, err := s.read(c.Request.Context(), c.Param("name"))
	if err != nil {
		return nil, err
	}
	config, err := s.bind(c, keys)
	if err != nil {
		return nil, err
	}
	return assemble(config, keys)
}

func (s *source) extra(c *gin.Context) ([]byte, error) {
	key := c.Param("key")
	if key == policiesMember {
		return nil, web.Errorf(http.StatusBadRequest, ":policies is a complex folder and should be retrieved using the service_component_all API")
	}
	keys, err := s.read(c.Request.Context(), c.Param("name"), key)
	if err != nil {
		return nil, err
	}
	value, err := keys.extra(key)
	if err == nil && value == nil {
		return nil, errAbsent
	}
	return value, err
}

func (s *source) read(ctx context.Context, name string, only ...string) (component, error) {
	snapshot, err := s.snapshot(ctx, name, only...)
	if err != nil {
		return component{}, err
	}
	if err := s.access.check(ctx, name, snapshot, s.bearer); err != nil {
		return component{}, err
	}
	return component{name: name, Snapshot: snapshot, vetted: s.vetted}, nil
}

// bind returns the configuration with its templates resolved.
func (s *source) bind(c *gin.Context, keys component) ([]byte, error) {
	if keys.Config == nil {
		return nil, errAbsent
	}
	config, err := keys.plain(keys.name, keys.Config)
	if err != nil {
		return nil, err
	}
	b := binder{keys: keys, source: s}
	return b.resolve(c.Request.Context(), config)
}

func (a *api) health(c *gin.Context) {
	ctx, cancel := context.WithTimeout(c.Request.Context(), healthTimeout)
	defer cancel()
	if err := a.reader.Ping(ctx); err != nil {
		_ = c.Error(err)
		problem(c, http.StatusServiceUnavailable, "the key-value store cannot be read; the server's log has the cause under request id "+web.RequestID(c))
		return
	}
	c.Data(http.StatusOK, "text/html; charset=utf-8", []byte("CBS is alive and its key-value store connection OK"))
}

func describe() gin.HandlerFunc {
	asJSON := sync.OnceValues(func() ([]byte, error) {
		var document map[string]any
		if err := yaml.Unmarshal(description, &document); err != nil {
			return nil, err
		}
		return json.Marshal(document)
	})
	return func(c *gin.Context) {
		if document, err := asJSON(); err != nil {
			fail(c, err)
		} else {
			c.Data(http.StatusOK, gin.MIMEJSON, ascii(document))
		}
	}
}
