// Package configbinding serves components their configuration and policies, as
// DCAE's config binding service does.
package configbinding

import (
	"context"
	_ "embed"
	"encoding/json"
	"log/slog"
	"net/http"
	"slices"
	"strconv"
	"sync"

	"github.com/gin-gonic/gin"
	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/kv"
)

//go:embed openapi.yaml
var description []byte

type api struct {
	reader kv.Reader
}

// New returns the handler of a whole listener, since its route /{key}/{name}
// leaves no room for another API.
func New(reader kv.Reader, log *slog.Logger) http.Handler {
	a := api{reader: reader}
	router := web.NewRouter(log)
	router.GET("/service_component/:name", serve(a.config))
	router.GET("/service_component_all/:name", serve(a.everything))
	router.GET("/:key/:name", serve(a.extra))
	router.GET("/healthcheck", a.health)
	router.GET("/openapi.json", describe())
	router.NoRoute(noRoute)
	router.NoMethod(func(c *gin.Context) { problem(c, http.StatusMethodNotAllowed, "config binding answers only GET") })
	return router
}

func (a api) config(c *gin.Context) ([]byte, error) {
	keys, err := a.read(c.Request.Context(), c.Param("name"), dmaapKey, relsKey, relKey)
	if err != nil {
		return nil, err
	}
	return a.bind(c, keys)
}

func (a api) everything(c *gin.Context) ([]byte, error) {
	keys, err := a.read(c.Request.Context(), c.Param("name"))
	if err != nil {
		return nil, err
	}
	config, err := a.bind(c, keys)
	if err != nil {
		return nil, err
	}
	return assemble(config, keys)
}

func (a api) extra(c *gin.Context) ([]byte, error) {
	key := c.Param("key")
	if key == policiesMember {
		return nil, web.Errorf(http.StatusBadRequest, ":policies is a complex folder and should be retrieved using the service_component_all API")
	}
	keys, err := a.read(c.Request.Context(), c.Param("name"), key)
	if err != nil {
		return nil, err
	}
	value, err := keys.extra(key)
	if err == nil && value == nil {
		return nil, errAbsent
	}
	return value, err
}

// platformSettings are the keys in which a DCAE controller keeps its own
// settings and passwords, beside the components' configuration.
var platformSettings = []string{"deployment_handler", "policy_handler", "k8s-plugin", "dcaepolicyplugin", "dmaap-plugin"}

func (a api) read(ctx context.Context, name string, only ...string) (component, error) {
	snapshot, err := a.reader.Read(ctx, name, only...)
	if err != nil {
		return component{}, err
	}
	if !snapshot.Published && slices.Contains(platformSettings, name) {
		return component{}, errAbsent
	}
	return component{name: name, Snapshot: snapshot}, nil
}

// bind returns the configuration with its templates resolved.
func (a api) bind(c *gin.Context, keys component) ([]byte, error) {
	if keys.Config == nil {
		return nil, errAbsent
	}
	config, err := checked(keys.name, keys.Config)
	if err != nil {
		return nil, err
	}
	b := binder{keys: keys, reader: a.reader}
	if config, err = b.resolve(c.Request.Context(), config); err != nil {
		return nil, err
	}
	if b.unresolved > 0 {
		c.Header(unresolvedHeader, strconv.Itoa(b.unresolved))
	}
	return config, nil
}

func (a api) health(c *gin.Context) {
	if err := a.reader.Ping(c.Request.Context()); err != nil {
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
	return serve(func(*gin.Context) ([]byte, error) { return asJSON() })
}
