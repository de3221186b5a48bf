package sampletca

import (
	"bytes"
	"context"
	"encoding/json"
	"encoding/pem"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/examples"
)

type environment map[string]string

func (e environment) get(name string) string { return e[name] }

// program is a running sample, and its log.
type program struct {
	t   *testing.T
	url string
	mu  sync.Mutex
	log bytes.Buffer
}

func (p *program) Write(line []byte) (int, error) {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.log.Write(line)
}

func (p *program) awaitLog(pattern string) (match []string) {
	p.t.Helper()
	require.Eventually(p.t, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		match = regexp.MustCompile(pattern).FindStringSubmatch(p.log.String())
		return match != nil
	}, time.Minute, 5*time.Millisecond, pattern)
	return match
}

func start(t *testing.T, env environment) *program {
	p, ended := &program{t: t}, make(chan error)
	env["PORT"], env["HOSTNAME"] = "0", "tca"
	ctx, cancel := context.WithCancel(t.Context())
	go func() { ended <- Run(ctx, env.get, p) }()
	t.Cleanup(func() {
		cancel()
		assert.NoError(t, <-ended)
	})
	p.url = "http://" + p.awaitLog(`address=(127\.0\.0\.1:\d+)`)[1]
	return p
}

func (p *program) call(method, path, body string) (int, string) {
	request, err := http.NewRequestWithContext(p.t.Context(), method, p.url+path, strings.NewReader(body))
	require.NoError(p.t, err)
	request.Close = true
	response, err := http.DefaultClient.Do(request)
	require.NoError(p.t, err)
	defer response.Body.Close()
	reply, err := io.ReadAll(response.Body)
	require.NoError(p.t, err)
	return response.StatusCode, string(reply)
}

func (p *program) code(method, path, body string) int {
	code, _ := p.call(method, path, body)
	return code
}

// configBinding answers with the reply that it was last given, and 404 for an empty one.
type configBinding struct{ reply atomic.Value }

func (c *configBinding) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if reply, _ := c.reply.Load().(string); reply != "" && r.URL.Path == "/service_component_all/tca" {
		_, _ = io.WriteString(w, reply)
		return
	}
	http.NotFound(w, r)
}

func withExamplePolicy() string {
	body := strings.Replace(string(examples.Policy()), "{", `{"policyName": "cpu.3.xml", "policyVersion": "3",`, 1)
	return `{"config": {}, "policies": {"items": [` + body + `]}}`
}

func TestItFollowsConfigBinding(t *testing.T) {
	t.Parallel()
	var cbs configBinding
	server := httptest.NewServer(&cbs)
	t.Cleanup(server.Close)
	port := server.URL[strings.LastIndexByte(server.URL, ':')+1:]
	p := start(t, environment{"CONFIG_BINDING_SERVICE": "127.0.0.1", "CONFIG_BINDING_SERVICE_SERVICE_PORT": port})
	event := string(examples.Measurement())

	p.awaitLog("404 Not Found")
	assert.Equal(t, http.StatusServiceUnavailable, p.code("GET", "/healthcheck", ""))
	assert.Equal(t, http.StatusServiceUnavailable, p.code("POST", "/measurements", event))
	_, reply := p.call("GET", "/status", "")
	assert.Contains(t, reply, `"configured":false`)

	cbs.reply.Store(`{"config": {}}`)
	p.awaitLog("configured.*from=none")
	assert.Equal(t, http.StatusOK, p.code("GET", "/actuator/health", ""))
	_, reply = p.call("POST", "/measurements", event)
	assert.JSONEq(t, `{"alerts": []}`, reply)

	cbs.reply.Store(withExamplePolicy())
	p.awaitLog("configured.*from=policy")
	cbs.reply.Store("<html>")
	p.awaitLog("did not answer as")
	assert.Equal(t, http.StatusOK, p.code("GET", "/healthcheck", ""))
	_, reply = p.call("POST", "/measurements", "\ufeff"+event)
	assert.Contains(t, reply, `"value":87,"direction":"GREATER_OR_EQUAL","thresholdValue":80`)
	p.awaitLog("msg=alert.*value=87")

	_, reply = p.call("GET", "/status", "")
	var seen status
	require.NoError(t, json.Unmarshal([]byte(reply), &seen))
	assert.Equal(t, "tca", seen.Component)
	assert.Equal(t, server.URL+"/service_component_all/tca", seen.ConfigURL)
	assert.Equal(t, []heldPolicy{{"cpu.3.xml", "3"}}, seen.Policies)
	assert.Len(t, seen.Thresholds, 1)
	assert.Len(t, seen.Alerts, 1)

	for _, bad := range []string{"", "{", "[]", `{"event": {}}`, strings.Repeat("[", 20000)} {
		assert.Equal(t, http.StatusBadRequest, p.code("POST", "/measurements", bad))
	}
	assert.Equal(t, http.StatusRequestEntityTooLarge, p.code("POST", "/measurements", strings.Repeat(" ", maxMeasurementBytes+1)))
}

func TestItVerifiesHTTPS(t *testing.T) {
	t.Parallel()
	var cbs configBinding
	cbs.reply.Store(withExamplePolicy())
	server := httptest.NewTLSServer(&cbs)
	t.Cleanup(server.Close)
	location, authority := server.URL+"/service_component_all/tca", filepath.Join(t.TempDir(), "cacert.pem")
	require.NoError(t, os.WriteFile(authority, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: server.Certificate().Raw}), 0o600))

	start(t, environment{"CBS_CONFIG_URL": location, "DCAE_CA_CERTPATH": authority}).awaitLog("configured")
	start(t, environment{"CBS_CONFIG_URL": location}).awaitLog("failed to verify certificate")
}

func TestDefaultAddresses(t *testing.T) {
	assert.Equal(t, []string{":9091", ":11011"}, listenAddresses(""))
	for authority, want := range map[string]string{"": "http://cbs:10000", "cacert.pem": "https://cbs:10443"} {
		location, err := configURL(environment{"CONFIG_BINDING_SERVICE": "cbs", "HOSTNAME": "tca", "DCAE_CA_CERTPATH": authority}.get)
		require.NoError(t, err)
		assert.Equal(t, want+"/service_component_all/tca", location.String())
	}
}

func TestAnUnusableEnvironmentEndsIt(t *testing.T) {
	server := httptest.NewServer(http.NotFoundHandler())
	defer server.Close()
	for complaint, env := range map[string]environment{
		"set CBS_CONFIG_URL":   {"PORT": "0"},
		"an http or https URL": {"PORT": "0", "CBS_CONFIG_URL": "127.0.0.1"},
		"certificate file":     {"PORT": "0", "CBS_CONFIG_URL": server.URL, "DCAE_CA_CERTPATH": filepath.Join(t.TempDir(), "missing")},
		"no PEM certificate":   {"PORT": "0", "CBS_CONFIG_URL": server.URL, "DCAE_CA_CERTPATH": os.DevNull},
		"set PORT":             {"PORT": server.URL[strings.LastIndexByte(server.URL, ':')+1:], "CBS_CONFIG_URL": server.URL},
	} {
		assert.ErrorContains(t, Run(t.Context(), env.get, io.Discard), complaint)
	}
}

func TestItLongPollsWhereThereIsAnETag(t *testing.T) {
	t.Parallel()
	asked, changed := make(chan string, 10), make(chan struct{})
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		asked <- r.Header.Get("If-None-Match") + " " + r.Header.Get("Prefer")
		switch r.Header.Get("If-None-Match") {
		case "":
			w.Header().Set("ETag", `"1"`)
			_, _ = io.WriteString(w, `{"config": {}}`)
		case `"1"`:
			<-changed
			w.Header().Set("ETag", `"2"`)
			_, _ = io.WriteString(w, withExamplePolicy())
		default:
			w.WriteHeader(http.StatusNotModified)
		}
	}))
	t.Cleanup(server.Close)
	p := start(t, environment{"CBS_CONFIG_URL": server.URL})
	assert.Equal(t, " ", <-asked)
	assert.Equal(t, `"1" wait=30`, <-asked)
	close(changed)
	for range 2 {
		assert.Equal(t, `"2" wait=30`, <-asked)
	}
	_, reply := p.call("GET", "/status", "")
	assert.Contains(t, reply, `"thresholds_from":"policy"`)
	assert.NotContains(t, reply, `"error"`)
}
