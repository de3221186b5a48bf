package inventory_test

import (
	"encoding/json"
	"fmt"
	"log/slog"
	"maps"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/apiserver/inventory"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

const (
	types    = "/dcae-service-types"
	services = "/dcae-services"
)

type fields = map[string]any

type link struct{ Rel, Href string }

// record holds the fields of a type or service that tests look at.
type record struct {
	TypeID, ServiceID, Owner string
	Created, Modified        int64
	Deactivated              *int64
	SelfLink                 link
	Components               []struct{ ComponentID, ComponentType string }
}

type page struct {
	Links      struct{ PreviousLink, NextLink *link }
	TotalCount int
	Items      []record
}

type client struct {
	*apitest.Client
	t *testing.T
}

func newRouter(db *database.DB) *gin.Engine {
	router := web.NewRouter(slog.New(slog.DiscardHandler))
	inventory.Register(router, db, web.Links{})
	return router
}

func newClient(t *testing.T) client { return clientOf(t, databasetest.Open(t)) }

func clientOf(t *testing.T, db *database.DB) client {
	return client{apitest.New(t, newRouter(db), inventory.Description()), t}
}

func ok[T any](t *testing.T, reply *httptest.ResponseRecorder) (body T) {
	t.Helper()
	require.Equal(t, http.StatusOK, reply.Code, reply.Body.String())
	require.NoError(t, json.Unmarshal(reply.Body.Bytes(), &body))
	return body
}

func (c client) send(method, path string, base, changes fields) *httptest.ResponseRecorder {
	c.t.Helper()
	maps.Copy(base, changes)
	body, err := json.Marshal(base)
	require.NoError(c.t, err)
	return c.Do(method, path, string(body))
}

func (c client) postType(changes fields) *httptest.ResponseRecorder {
	return c.send("POST", types, fields{"owner": "ops", "typeName": "tca", "blueprintTemplate": "a: b"}, changes)
}

func (c client) addType(changes fields) record { return ok[record](c.t, c.postType(changes)) }

func (c client) putService(id, typeID string, changes fields) *httptest.ResponseRecorder {
	return c.send("PUT", services+"/"+id, fields{
		"typeId": typeID, "vnfId": "fw-1", "vnfType": "vFW", "vnfLocation": "east", "components": []fields{component("c-1", "collector", 0)},
	}, changes)
}

func (c client) addService(id, typeID string, changes fields) record {
	return ok[record](c.t, c.putService(id, typeID, changes))
}

func component(id, kind string, shareable int) fields {
	return fields{"componentId": id, "componentType": kind, "componentSource": "DCAEController", "shareable": shareable}
}

// list drops the trailing slash of a link, as the server's listener does.
func (c client) list(target string) page {
	c.t.Helper()
	return ok[page](c.t, c.Do("GET", strings.Replace(target, "/?", "?", 1), ""))
}

// found names what a list holds: services by id, and types by their owner.
func (c client) found(target string) string {
	c.t.Helper()
	var names []string
	for _, item := range c.list(target).Items {
		names = append(names, item.ServiceID+item.Owner)
	}
	return strings.Join(names, " ")
}

func (c client) requireMessage(reply *httptest.ResponseRecorder, status int, message string) {
	c.t.Helper()
	require.Equal(c.t, status, reply.Code)
	require.JSONEq(c.t, fmt.Sprintf(`{"code": 1, "type": "error", "message": %q}`, message), reply.Body.String())
}

func (c client) requireBare(reply *httptest.ResponseRecorder, status int) {
	c.t.Helper()
	require.Equal(c.t, status, reply.Code)
	require.Empty(c.t, reply.Body.String())
}
