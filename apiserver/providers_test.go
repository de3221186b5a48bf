package apiserver

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"path"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const providersRoute = "/api/v1/providers"

// No route calls a controller, so nothing has to listen at the one that is allowed.
func newProviderFixture(t *testing.T) *fixture {
	allowed, err := controller.New([]outbound.Endpoint{{URL: "http://127.0.0.1:1"}})
	require.NoError(t, err)
	return newFixture(t, func(o *Options) { o.Controllers = allowed })
}

func (f *fixture) installing(id, order string) store.Operation {
	o, err := f.store.Operation(f.t.Context(), path.Base(f.expect(http.StatusAccepted, http.MethodPut, "/dcae-deployments/"+id, order).Links.Status))
	require.NoError(f.t, err)
	return o
}

type providerReply struct {
	ID        string
	Offers    []struct{ Used, Free int }
	Consumers []store.Consumer
	Providers []providerReply
	NextAfter string `json:"next_after"`
}

func (f *fixture) providers(rest string) (r providerReply) {
	recorded := f.Do(http.MethodGet, providersRoute+rest, "")
	require.Equal(f.t, http.StatusOK, recorded.Code, recorded.Body)
	require.NoError(f.t, json.Unmarshal(recorded.Body.Bytes(), &r))
	return r
}

func TestRegisteringAProvider(t *testing.T) {
	t.Parallel()
	f, route := newProviderFixture(t), providersRoute+"/mux"
	assert.JSONEq(t, `{"providers": []}`, f.Do(http.MethodGet, providersRoute, "").Body.String())

	created := f.Do(http.MethodPut, route, `{"type": "acme.Mux", "capacity": 3, "controller": "http://127.0.0.1:1/v1",
		"location": {"name": "Null Island", "latitude": 0, "longitude": 0}, "attributes": {"serial": 12345678901234567891}}`)
	assert.Equal(t, http.StatusCreated, created.Code)
	assert.JSONEq(t, `{"id": "mux", "state": "running", "type": "acme.Mux", "consumers": [],
		"location": {"name": "Null Island", "latitude": 0, "longitude": 0},
		"attributes": {"serial": 12345678901234567891, "controller": "http://127.0.0.1:1/v1", "location": {"name": "Null Island", "latitude": 0, "longitude": 0}},
		"offers": [{"name": "shares", "type": "`+plan.ProviderCapability+`", "properties": {"capacity": 3}, "capacity": 3, "used": 0, "free": 3, "consumers": 0}]
	}`, created.Body.String())
	assert.Contains(t, created.Body.String(), "12345678901234567891")

	replaced := f.Do(http.MethodPut, route, `{"model": {"invariant_uuid": "u"}, "offers": [{"name": "vlans", "type": "acme.Vlans", "valid_source_types": ["acme.Vlan"]}]}`)
	assert.Equal(t, http.StatusOK, replaced.Code)
	assert.JSONEq(t, `{"id": "mux", "state": "running", "model": {"invariant_uuid": "u"}, "consumers": [], "offers": [
		{"name": "vlans", "type": "acme.Vlans", "ancestors": ["`+plan.ProviderCapability+`"], "valid_source_types": ["acme.Vlan"], "used": 0, "consumers": 0}]
	}`, replaced.Body.String())

	assert.Equal(t, http.StatusNoContent, f.Do(http.MethodDelete, route, "").Code)
	f.expect(http.StatusNotFound, http.MethodDelete, route, "")
	f.expect(http.StatusNotFound, http.MethodGet, route, "")
}

func TestBadRegistrationsSayWhy(t *testing.T) {
	t.Parallel()
	f := newProviderFixture(t)
	for members, want := range map[string]string{
		`"type": ""`:                                         "a type or a model",
		`"capcity": 1`:                                       `unknown field "capcity"`,
		`"model": {"id": "u"}`:                               `unknown field "id"`,
		`"capacity": -1`:                                     "capacity must be from 0",
		`"capacity": 1000000000001`:                          "capacity must be from 0",
		`"capacity": 1e30`:                                   "capacity: expected a whole number",
		`"location": "Kiel"`:                                 "location: expected an object",
		`"location": {"latitude": 1}`:                        "or neither",
		`"location": {"latitude": 91, "longitude": 0}`:       "from -90 to 90",
		`"location": {"latitude": 0, "longitude": -181}`:     "from -180 to 180",
		`"controller": "http://127.0.0.1:2"`:                 "under controllers in the configuration",
		`"controller": "http://me:planted@127.0.0.1:1"`:      "must not hold credentials",
		`"attributes": {"controller": "http://127.0.0.1:2"}`: "beside attributes",
		`"capacity": 1, "offers": [{}]`:                      "either capacity or offers",
		`"offers": []`:                                       "1 to 100",
		`"offers": [{}, {"name": "shares"}]`:                 "offers[1]: the name shares is taken",
		`"offers": [{"name": "a\u0000b"}]`:                   "offers[0]: name must be one line",
		`"offers": [{"capacity": -1}]`:                       "offers[0]: capacity must be from 0",
		`"offers": [{"properties": {"capacity": 1}}]`:        "beside properties",
	} {
		message := f.expect(http.StatusBadRequest, http.MethodPut, providersRoute+"/mux", `{"type": "T", `+members+`}`).Message
		assert.Contains(t, message, want, members)
		assert.NotContains(t, message, "planted")
	}
	for _, body := range []string{" ", "null", "[]"} {
		assert.Contains(t, f.expect(http.StatusBadRequest, http.MethodPut, providersRoute+"/mux", body).Message, "must be an object")
	}
	f.expect(http.StatusBadRequest, http.MethodPut, providersRoute+"/a:b", `{"type": "T"}`)
	f.expect(http.StatusRequestEntityTooLarge, http.MethodPut, providersRoute+"/mux", `{"type": "`+strings.Repeat("T", 256<<10)+`"}`)
	f.expect(http.StatusBadRequest, http.MethodGet, providersRoute+"?limit=0", "")
	assert.Empty(t, f.providers("").Providers)
}

func TestProviderInUse(t *testing.T) {
	t.Parallel()
	f, route := newProviderFixture(t), providersRoute+"/mux"
	f.expect(http.StatusCreated, http.MethodPut, route, `{"type": "T", "capacity": 50}`)
	f.expect(http.StatusCreated, http.MethodPut, route+"2", `{"type": "T"}`)
	order := f.order()
	for i := range 11 {
		o := f.installing(fmt.Sprintf("c%02d", i), order)
		for _, need := range []string{"in", "out"} {
			_, err := f.store.Allot(t.Context(), o, store.Instance{Node: "tca"}, need, func([]homing.Provider) homing.Decision {
				return homing.Decision{Provider: "mux", Offer: "shares", Amount: 2}
			})
			require.NoError(t, err)
		}
	}

	page := f.providers("?limit=1")
	require.Len(t, page.Providers, 1)
	mux := page.Providers[0]
	assert.Equal(t, []struct{ Used, Free int }{{44, 6}}, mux.Offers)
	assert.Len(t, mux.Consumers, 20, "a page does not split a deployment")
	rest := f.providers("/mux?limit=1&after=" + mux.NextAfter)
	require.Len(t, rest.Consumers, 2)
	assert.Equal(t, "c10", rest.Consumers[1].Deployment)
	assert.Empty(t, rest.NextAfter)
	page = f.providers("?limit=1&after=" + page.NextAfter)
	assert.Equal(t, "mux2", page.Providers[0].ID)
	assert.Empty(t, page.NextAfter)

	assert.Contains(t, f.expect(http.StatusConflict, http.MethodDelete, route, "").Message, "in use by c00, c01")
	f.expect(http.StatusConflict, http.MethodPut, route, `{"type": "T", "capacity": 43}`)
	f.expect(http.StatusConflict, http.MethodPut, route, `{"type": "T", "offers": [{"name": "other"}]}`)
	f.expect(http.StatusOK, http.MethodPut, route, `{"type": "T", "capacity": 44}`)
}

func TestProviderThatIsADeployment(t *testing.T) {
	t.Parallel()
	f := newProviderFixture(t)
	o := f.installing("own", f.order())
	for _, id := range []string{"own", "own:a b/ü+%?#/"} {
		require.NoError(t, f.store.OfferProvider(t.Context(), o, homing.Provider{ID: id, Node: "tca"}, map[string]json.RawMessage{}))
		assert.Equal(t, id, f.providers("/"+url.PathEscape(id)).ID)
		assert.Contains(t, f.expect(http.StatusConflict, http.MethodDelete, providersRoute+"/"+url.PathEscape(id), "").Message, "is a deployment")
	}
	f.expect(http.StatusConflict, http.MethodPut, providersRoute+"/own", `{"type": "T"}`)
}
