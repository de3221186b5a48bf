package apiserver

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/gin-gonic/gin"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/internal/apitest"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/config"
)

// gated is the main listener with a token for each role, named after it.
type gated struct {
	*fixture
	options Options
	router  *gin.Engine
	headers map[auth.Role]string
	log     *bytes.Buffer
}

func newGated(t *testing.T) gated {
	g, tokens := gated{headers: map[auth.Role]string{}, log: &bytes.Buffer{}}, map[string]config.Token{}
	for role := auth.Viewer; role <= auth.Admin; role++ {
		token, hash := auth.NewToken()
		g.headers[role], tokens[role.String()] = "Bearer "+token, config.Token{SHA256: hash, Role: role.String()}
	}
	authenticator, err := auth.New(config.Auth{Tokens: tokens})
	require.NoError(t, err)
	g.fixture = newFixture(t, func(o *Options) { g.options = *o })
	g.options.Log = slog.New(slog.NewTextHandler(g.log, nil))
	g.options.Gate = NewGate(authenticator, g.options.Log)
	g.router, err = newRouter(g.options)
	require.NoError(t, err)
	return g
}

func (g gated) as(role auth.Role, handler http.Handler, method, target, body string) *httptest.ResponseRecorder {
	request := httptest.NewRequestWithContext(g.t.Context(), method, target, strings.NewReader(body))
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", g.headers[role])
	reply := httptest.NewRecorder()
	handler.ServeHTTP(reply, request)
	return reply
}

// expectedRole says what each role is for, apart from the table that the server goes by.
func expectedRole(method, path string) auth.Role {
	matches := func(pattern string) bool { return regexp.MustCompile(pattern).MatchString(method + " " + path) }
	switch {
	case matches(`^GET /healthcheck$|^GET /console`):
		return auth.NoRole
	case matches(`/catch_up|/reconfigure|^GET /dcae-service-types|/plan$|^GET /api/v1/service-types/:id$|^GET /api/v1/deployments/:id/(configuration|revisions)$`):
		return auth.Operator
	case matches(`^GET |/validate$|Config$|/policies_latest$`):
		return auth.Viewer
	case matches(`/dcae-deployments/|/dcae-services/|/nodes/|/replace$|/api/v1/deployments|/(cancel|retry)$|(?i)polic`):
		return auth.Operator
	}
	return auth.Admin
}

func TestEveryRouteAdmitsExactlyItsRoles(t *testing.T) {
	g := newGated(t)
	served := map[string]bool{ // these come in Parts
		"GET /livez": true, "GET /readyz": true, "POST /api/v1/deployments/{id}/drift/check": true, "POST /api/v1/audits": true,
		"GET /console": true, "GET /console/{folder}/{file}": true,
	}
	for _, route := range g.router.Routes() {
		served[route.Method+" "+asDescribed(route.Path)], served["* "+route.Path] = true, true
		for role := auth.NoRole; role <= auth.Admin; role++ {
			reply := g.as(role, g.router, route.Method, strings.ReplaceAll(route.Path, ":", ""), "{")
			refused := reply.Code == http.StatusUnauthorized || reply.Code == http.StatusForbidden
			assert.Equal(t, role < expectedRole(route.Method, route.Path), refused, "%s %s as %s: %d", route.Method, route.Path, role, reply.Code)
		}
	}
	for _, routes := range listedRoutes {
		for _, route := range routes {
			assert.True(t, served[route], "%s is listed but not served", route)
		}
	}
}

func TestStrangersLearnNothingOfRoutes(t *testing.T) {
	g := newGated(t)
	for status, requests := range map[int][]string{
		http.StatusUnauthorized: {"GET /api/v1/secrets", "PATCH /api/v1/secrets", "GET /nothing", "POST /healthcheck", "GET /healthcheck/../api/v1/secrets",
			"GET /openapi.json", "POST /pdp/api/getConfig", "GET /policy/api/v1/policies"},
		http.StatusForbidden: {"GET /", "GET /dcae-deployments", "PATCH /dcae-deployments/a", "GET /dcae-nothing", "GET /dcae-services", "POST /policy"},
	} {
		for _, request := range requests {
			method, target, _ := strings.Cut(request, " ")
			reply := g.as(auth.NoRole, g.router, method, target, "")
			assert.Equal(t, status, reply.Code, request)
			assert.Contains(t, reply.Body.String(), `"message":"Authentication required"`, request)
			assert.Empty(t, reply.Header().Get("Allow"), request)
			assert.Equal(t, status == http.StatusUnauthorized, strings.HasPrefix(reply.Header().Get("WWW-Authenticate"), "Basic "), request)
		}
	}
	assert.Equal(t, http.StatusNotFound, g.as(auth.Viewer, g.router, http.MethodPost, "/nothing", "").Code)
}

func TestRefusalsAreDescribed(t *testing.T) {
	g := newGated(t)
	described := apitest.New(t, g.router, g.as(auth.Viewer, g.router, http.MethodGet, "/openapi.json", "").Body.Bytes())
	assert.Equal(t, http.StatusOK, described.Do(http.MethodGet, "/healthcheck", "").Code)
	assert.Equal(t, http.StatusForbidden, described.Do(http.MethodGet, "/dcae-deployments", "").Code)
	assert.Equal(t, http.StatusUnauthorized, described.Do(http.MethodGet, "/api/v1/secrets", "").Code)
	tooLow := described.Do(http.MethodDelete, "/api/v1/secrets/a", "", "Authorization", g.headers[auth.Operator])
	assert.JSONEq(t, `{"status": 403, "message": "this needs the role admin, and the role of token:operator is operator"}`, tooLow.Body.String())
}

func TestRefusalsAreLoggedWithTheirCause(t *testing.T) {
	g := newGated(t)
	g.as(auth.NoRole, g.router, http.MethodGet, "/swagger-ui", "")
	assert.Empty(t, g.log.String(), "a browser's first try")

	reply := g.as(auth.NoRole, g.router, http.MethodGet, "/dcae-deployments/loop", "")
	assert.Regexp(t, `request refused.* request_id=`+reply.Header().Get("X-ONAP-RequestID")+` deployment=loop .*cause="no credentials"`, g.log.String())

	g.as(auth.Viewer, g.router, http.MethodDelete, "/dcae-deployments/loop", "")
	assert.Regexp(t, `request refused.*needs the role operator.*\n.*status=403 .*caller=token:viewer`, g.log.String())
}

func TestOperationsRecordWhoAsked(t *testing.T) {
	g := newGated(t)
	order := g.order()
	lastBy := func(id string) string {
		last, err := g.store.LastOperation(t.Context(), id)
		require.NoError(t, err)
		var shown struct {
			Operation struct {
				RequestedBy string `json:"requested_by"`
			}
		}
		require.NoError(t, json.Unmarshal(g.as(auth.Viewer, g.router, http.MethodGet, "/api/v1/operations/"+last.ID, "").Body.Bytes(), &shown))
		return shown.Operation.RequestedBy
	}
	g.expect(http.StatusAccepted, http.MethodPut, "/dcae-deployments/open", order)
	assert.Equal(t, "anonymous", lastBy("open"))
	g.as(auth.Operator, g.router, http.MethodPut, "/dcae-deployments/loop", order)
	assert.Equal(t, "token:operator", lastBy("loop"))
	g.as(auth.Admin, g.router, http.MethodDelete, "/dcae-deployments/loop", "")
	assert.Equal(t, "token:admin", lastBy("loop"))
}

type unlistedPart struct{}

func (unlistedPart) Description() []byte { return nil }

func (unlistedPart) Register(router gin.IRouter) {
	router.Any("/new", func(c *gin.Context) { c.Status(http.StatusOK) })
}

func TestWhatIsNotListedIsClosed(t *testing.T) {
	g := newGated(t)
	g.options.Parts = []Part{unlistedPart{}}
	webUI := g.options.Gate.Protect(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		assert.Empty(t, r.Header.Get("Authorization"))
		assert.NoError(t, json.NewEncoder(w).Encode("page"))
	}))
	for _, handler := range []http.Handler{OnlyParts(g.options), webUI} {
		for method, want := range map[string][]int{http.MethodGet: {401, 200, 200, 200}, http.MethodPost: {401, 403, 403, 200}} {
			for role, status := range want {
				assert.Equal(t, status, g.as(auth.Role(role), handler, method, "/new", "").Code, "%s as %s", method, auth.Role(role))
			}
		}
	}
}
