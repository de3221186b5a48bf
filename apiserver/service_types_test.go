package apiserver

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/homing"
	builtinhoming "github.com/loopwright/loopwright/drivers/homing/builtin"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/external"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	zipType, yamlType = "application/zip", "application/yaml"

	muxTypes = `tosca_definitions_version: tosca_simple_yaml_1_3
node_types:
  Mux: {derived_from: onap.nodes.Service, capabilities: {tunnels: onap.capabilities.AllottedResourceProvider}}
  Home: {derived_from: onap.nodes.Service, capabilities: {rooms: onap.capabilities.AllottedResourceProvider}}
  Tunnel: {derived_from: onap.nodes.Resource, requirements: [mux: {capability: onap.capabilities.AllottedResourceProvider, node: Mux}]}
  Room: {derived_from: onap.nodes.Resource, requirements: [home: {capability: onap.capabilities.AllottedResourceProvider, node: Home}]}
`
	homeService = `tosca_definitions_version: tosca_simple_yaml_1_3
imports: [mux-types.yaml]
topology_template:
  substitution_mappings: {node_type: Home}
  node_templates:
    link: {type: Tunnel}
`
)

// homeCSAR holds the service, its types, and an artifact of that size.
func homeCSAR(t *testing.T, padding int) string {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for name, content := range map[string]string{
		"TOSCA-Metadata/TOSCA.meta": "Entry-Definitions: home.yaml\n", "home.yaml": homeService, "mux-types.yaml": muxTypes,
		"Artifacts/image": strings.Repeat("\xfb", padding),
	} {
		entry, err := writer.CreateHeader(&zip.FileHeader{Name: name})
		require.NoError(t, err)
		_, err = io.WriteString(entry, content)
		require.NoError(t, err)
	}
	require.NoError(t, writer.Close())
	return archive.String()
}

func withHoming(o *Options) {
	o.Planner = activities.NewPlanner(o.Desk.Store.Installation(), activities.Site{Homing: builtinhoming.New("")})
	o.Desk.Reviewer = o.Planner
}

func (f *fixture) post(status int, target, contentType, body string) string {
	f.t.Helper()
	recorded := f.Do(http.MethodPost, target, body, "Content-Type", contentType)
	require.Equal(f.t, status, recorded.Code, recorded.Body.String())
	return recorded.Body.String()
}

func (f *fixture) upload(query, contentType, body string) (typeID string) {
	f.t.Helper()
	var added struct{ ID string }
	require.NoError(f.t, json.Unmarshal([]byte(f.post(http.StatusOK, "/api/v1/service-types?"+query, contentType, body)), &added))
	return added.ID
}

func (f *fixture) installType(status int, id, typeID string) reply {
	f.t.Helper()
	return f.expect(status, http.MethodPut, "/dcae-deployments/"+id, `{"serviceTypeId": "`+typeID+`"}`)
}

func TestTheCatalogueTakesPackages(t *testing.T) {
	var catalogue inventory.Inventory
	f := newFixture(t, withHoming, func(o *Options) { catalogue = o.Desk.Inventory })
	small := homeCSAR(t, 0)
	id := f.upload("name=home", zipType, small)
	assert.Contains(t, f.Do(http.MethodGet, "/dcae-service-types/"+id, "").Body.String(), base64.StdEncoding.EncodeToString([]byte(small)))
	assert.Equal(t, id, f.upload("name=home&version=1", zipType, small))
	f.installType(http.StatusAccepted, "home-1", id)
	for _, route := range []string{"/api/v1/validate", "/api/v1/plan"} {
		assert.Contains(t, f.post(http.StatusOK, route, zipType, small), `"wanted":"provider of type Mux"`)
	}

	require.NoError(t, catalogue.Register(t.Context(), inventory.Registration{ServiceID: "home-1", TypeID: id, Owner: f.store.Installation()}))
	assert.Contains(t, f.post(http.StatusConflict, "/api/v1/service-types?name=home", zipType, small), "upload it as a new version")
}

func TestTheLargestPackageFitsEveryRoute(t *testing.T) {
	t.Parallel()
	catalogue := httptest.NewServer(newFixture(t).handler)
	defer catalogue.Close()
	f := newFixture(t, func(o *Options) { o.Desk.Inventory = external.New(outbound.Endpoint{URL: catalogue.URL}) })
	largest := homeCSAR(t, (8*blueprint.MaxBytes)-len(homeCSAR(t, 0)))
	assert.Contains(t, f.ask(http.StatusOK, "validate", map[string]any{"blueprint": []byte(largest)}), `"valid":true`)
	f.installType(http.StatusAccepted, "home-1", f.upload("name=home", zipType, largest))
	f.post(http.StatusRequestEntityTooLarge, "/api/v1/service-types?name=home", zipType, largest+"x")
}

func TestBadUploadsStoreNothing(t *testing.T) {
	f := newFixture(t)
	for _, query := range []string{"", "name=+", "name=a%00", "name=a&version=0", "name=a&version=1.0", "name=" + strings.Repeat("a", 513)} {
		f.post(http.StatusBadRequest, "/api/v1/service-types?"+query, yamlType, muxTypes)
	}
	for _, ofAForm := range []string{"text/plain", "application/x-www-form-urlencoded", "multipart/form-data", ""} {
		for _, route := range []string{"service-types?name=a", "validate", "plan"} {
			f.post(http.StatusUnsupportedMediaType, "/api/v1/"+route, ofAForm, muxTypes)
		}
	}
	for _, body := range []string{"", "a: [", homeService, homeCSAR(t, 0)[:100]} {
		assert.Contains(t, f.post(http.StatusUnprocessableEntity, "/api/v1/service-types?name=a", yamlType, body), `"valid":false`)
	}
	assert.Contains(t, f.Do(http.MethodGet, "/dcae-service-types", "").Body.String(), `"totalCount":0`)
}

func TestImportsComeFromTheCatalogueAndStayWithADeployment(t *testing.T) {
	var db *database.DB
	f := newFixture(t, func(o *Options) { db = o.Catalog })
	types := f.upload("name=mux-types", yamlType, muxTypes)
	assert.Contains(t, f.installType(http.StatusBadRequest, "types", types).Message, "can be imported but not installed")
	home := f.upload("name=home", yamlType, homeService)
	f.installType(http.StatusAccepted, "home-1", home)

	require.Equal(t, http.StatusOK, f.Do(http.MethodDelete, "/dcae-service-types/"+types, "").Code)
	assert.Contains(t, f.installType(http.StatusBadRequest, "home-2", home).Message, "mux-types.yaml")
	var stored string
	require.NoError(t, db.Reader().QueryRowContext(t.Context(), `SELECT blueprint FROM revisions`).Scan(&stored))
	assert.Contains(t, stored, "link: {type: Tunnel}")
	assert.Contains(t, stored, "Tunnel: {derived_from")
}

func TestAnInventoryThatFailsIsNoFaultOfTheBlueprint(t *testing.T) {
	catalogue := newFixture(t)
	home := catalogue.registerType("home", homeService)
	for status, fail := range map[int]http.HandlerFunc{
		http.StatusBadGateway:     func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		http.StatusGatewayTimeout: func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
	} {
		mux := http.NewServeMux()
		mux.Handle("/", catalogue.handler)
		mux.Handle("/dcae-service-types", fail)
		server := httptest.NewServer(mux)
		t.Cleanup(server.Close)
		f := newFixture(t, func(o *Options) { o.Desk.Inventory = external.New(outbound.Endpoint{URL: server.URL}) })
		f.installType(status, "home-1", home)
		for _, route := range []string{"service-types?name=a", "validate", "plan"} {
			f.post(status, "/api/v1/"+route, yamlType, homeService)
			f.post(status, "/api/v1/"+route, zipType, homeCSAR(t, 0))
		}
	}
}

func TestCyclesAreRefusedAtEveryDoor(t *testing.T) {
	f := newFixture(t)
	f.upload("name=mux-types", yamlType, muxTypes)
	f.upload("name=home", yamlType, homeService)
	mux := strings.NewReplacer("Home", "Mux", "Tunnel", "Room").Replace(homeService)
	const cycle = "needs a provider of type Home, which is home; that needs a provider of type Mux, which is "
	assert.Regexp(t, `"valid":false.*`+cycle, f.post(http.StatusOK, "/api/v1/validate", yamlType, mux))
	assert.Contains(t, f.post(http.StatusUnprocessableEntity, "/api/v1/service-types?name=mux", yamlType, mux), cycle+"mux")
	assert.Contains(t, f.installType(http.StatusBadRequest, "mux-1", f.registerType("mux", mux)).Message, cycle+"mux")
}

func TestHomingIsRecordedAndKeepsAProviderInstalled(t *testing.T) {
	f := newFixture(t, withHoming)
	ctx, home := t.Context(), f.upload("name=home", zipType, homeCSAR(t, 0))
	operationOf := func(id string) store.Operation {
		f.installType(http.StatusAccepted, id, home)
		o, err := f.store.LastOperation(ctx, id)
		require.NoError(t, err)
		return o
	}
	planned := func() string { return f.ask(http.StatusOK, "plan", map[string]any{"service_type_id": home}) }
	assert.Contains(t, planned(), "node link: an install would fail now: there is no provider of type Mux")

	// No workflow runs here, so the test takes the steps of two installs.
	provider, consumer := operationOf("mux-1"), operationOf("home-1")
	offer := homing.Offer{Offer: plan.Offer{Name: "tunnels", Type: plan.ProviderCapability}, Capacity: new(1)}
	require.NoError(t, f.store.OfferProvider(ctx, provider, homing.Provider{ID: "mux-1", Type: "Mux", Offers: []homing.Offer{offer}}, nil))
	_, err := f.store.FinishInstall(ctx, provider.ID)
	require.NoError(t, err)
	for range 2 {
		assert.Contains(t, planned(), `"provider":"mux-1","offer":"tunnels","outcome":"taken"`, "a plan reserves nothing")
	}
	_, err = f.store.Allot(ctx, consumer, store.Instance{Node: "link"}, "mux", func([]homing.Provider) homing.Decision {
		return homing.Decision{Node: "link", Amount: 1, Provider: "mux-1", Offer: "tunnels", Verdicts: []homing.Verdict{}}
	})
	require.NoError(t, err)

	assert.Regexp(t, `"homing":\[\{"node":"link".*"provider":"mux-1"`, f.Do(http.MethodGet, "/api/v1/operations/"+consumer.ID, "").Body.String())
	assert.Contains(t, planned(), "no provider fits (mux-1: it has 0 of 1 free")
	assert.Contains(t, f.expect(http.StatusConflict, http.MethodDelete, "/dcae-deployments/mux-1", "").Message, "home-1")
}
