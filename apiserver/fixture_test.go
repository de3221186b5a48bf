package apiserver

import (
	"context"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/apiserver/machines"
	builtininventory "github.com/loopwright/loopwright/drivers/inventory/builtin"
	builtinpolicy "github.com/loopwright/loopwright/drivers/policy/builtin"
	"github.com/loopwright/loopwright/drivers/runtime/process"
	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/delivery"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

// fixture is the main listener while Temporal is down: operations are accepted
// and stay processing. Every call is held to the description that it serves.
type fixture struct {
	*apitest.Client
	t       *testing.T
	store   *store.Store
	ledger  *delivery.Ledger
	fleet   *fleet.Fleet
	handler http.Handler
}

func newFixture(t *testing.T, changes ...func(*Options)) *fixture {
	records, db := storetest.Open(t)
	local, err := process.New(process.Options{Dir: t.TempDir(), Images: map[string][]string{"loopwright.example/*": {"true"}}})
	require.NoError(t, err)
	log := slog.New(slog.DiscardHandler)
	vault, held := storetest.Vault(t, db), fleet.New(db)
	settings, err := config.Parse("site.yaml", []byte(siteClouds))
	require.NoError(t, err)
	machineClouds, err := clouds.New(settings.Clouds, clouds.Home{Installation: records.Installation(), DB: db, Reveal: vault.Reveal})
	require.NoError(t, err)
	planner := activities.NewPlanner(records.Installation(), activities.Site{Runtimes: activities.Runtimes{Local: local}, Clouds: machineClouds})
	inbox := delivery.NewInbox(delivery.New(db, delivery.Settings{Grace: time.Hour, ScriptAttempts: 1}), log)
	options := Options{
		Desk: &admission.Desk{
			Store: records, Inventory: builtininventory.New(db), Secrets: vault, Log: log,
			Reviewer: planner,
			Start:    func(context.Context, store.Operation) error { return errors.New("no answer") },
		},
		Planner: planner, Policies: builtinpolicy.New(db, inbox.Heard), Delivery: inbox, Catalog: db, Log: log,
		Checks:      map[string]func(context.Context) error{"store": records.Ping},
		WorkflowURL: func(o store.Operation) string { return "http://ui/" + o.ID },
		Machines: machines.API{
			Fleet: held, Clouds: machineClouds,
			WorkflowURL: func(o store.Operation, of store.Instance) string { return "http://ui/" + o.ID + "/" + of.Node },
		},
	}
	for _, change := range changes {
		change(&options)
	}
	router, err := newRouter(options)
	require.NoError(t, err)
	handler, err := New(options)
	require.NoError(t, err)
	description := httptest.NewRecorder()
	router.ServeHTTP(description, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/openapi.json", nil))
	return &fixture{Client: apitest.New(t, router, description.Body.Bytes()), t: t, store: records, ledger: inbox.Ledger, fleet: held, handler: handler}
}

// reply has the members of all the deployment handler's replies.
type reply struct {
	RequestID, Message, OperationType, Error, State string
	Status                                          any
	Warnings                                        []string
	Links                                           struct{ Self, Status string }
	Deployments                                     []struct{ Href, ID string }
	NextAfter                                       string `json:"next_after"`
	TypeID                                          string
}

func (f *fixture) expect(status int, method, target, body string, headers ...string) (r reply) {
	f.t.Helper()
	recorded := f.Do(method, target, body, headers...)
	require.Equal(f.t, status, recorded.Code, "%s %s: %s", method, target, recorded.Body)
	require.NoError(f.t, json.Unmarshal(recorded.Body.Bytes(), &r))
	return r
}

func (f *fixture) registerType(name, blueprint string) (typeID string) {
	body, err := json.Marshal(map[string]string{"owner": "test", "typeName": name, "blueprintTemplate": blueprint})
	require.NoError(f.t, err)
	return f.expect(http.StatusOK, http.MethodPost, "/dcae-service-types", string(body)).TypeID
}

// order returns a valid body for a PUT.
func (f *fixture) order() string {
	return `{"serviceTypeId": "` + f.registerType("tca.yaml", string(examples.Blueprint())) + `"}`
}
