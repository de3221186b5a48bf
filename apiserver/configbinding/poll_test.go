package configbinding_test

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/configbinding"
	"github.com/loopwright/loopwright/drivers/kv"
)

const everything = "/service_component_all/tca"

var tca = kv.Claim{Name: "tca", Owner: strings.Repeat("a", 32), Confirmed: true}

func setLimit(t *testing.T, store kv.Store, limit string) {
	require.NoError(t, store.UpdatePolicies(t.Context(), kv.PolicyUpdate{
		Claim: tca, Policies: map[string]json.RawMessage{"p": []byte(`{"limit":` + limit + `}`)}, Time: time.Now(),
	}))
}

// live is config binding on a real listener.
type live struct {
	kv.Reader
	t      *testing.T
	server *httptest.Server
	// watched has an element for each poll that has arrived.
	watched chan struct{}
}

func listen(t *testing.T, reader kv.Reader) *live {
	l := &live{Reader: reader, t: t, watched: make(chan struct{}, 1000)}
	l.server = httptest.NewServer(configbinding.New(l, anyName(), slog.New(slog.DiscardHandler)))
	t.Cleanup(l.server.Close)
	return l
}

func (l *live) Watch(ctx context.Context, name string) <-chan struct{} {
	defer func() { l.watched <- struct{}{} }()
	return l.Reader.Watch(ctx, name)
}

type answer struct {
	status int
	header http.Header
	body   string
}

func (l *live) get(path, etag string) answer {
	request, _ := http.NewRequestWithContext(l.t.Context(), http.MethodGet, l.server.URL+path, nil)
	request.Header.Set("If-None-Match", etag)
	response, err := l.server.Client().Do(request)
	if !assert.NoError(l.t, err) {
		return answer{}
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	assert.NoError(l.t, err)
	return answer{response.StatusCode, response.Header, string(body)}
}

// hold starts a long poll for a change of what path gives now.
func (l *live) hold(path string) <-chan answer {
	etag, answered := l.get(path, "").header.Get("ETag"), make(chan answer, 1)
	require.NotEmpty(l.t, etag)
	go func() { answered <- l.get(path+"?wait=1m", etag) }()
	<-l.watched
	return answered
}

func TestConditionalRequests(t *testing.T) {
	s := serveKeys(t, "tca", "{}", "tca:dti", "1")
	for _, path := range []string{"/service_component/tca", everything, "/dti/tca"} {
		etag := s.get(path).Header().Get("ETag")
		require.Regexp(t, `^"[0-9a-f]{32}"$`, etag)
		for _, held := range []string{etag, "W/" + etag, `"other", ` + etag, "*", strings.Trim(etag, `"`)} {
			reply := s.get(path, "If-None-Match", held)
			assert.Equal(t, http.StatusNotModified, reply.Code, held)
			assert.Equal(t, etag, reply.Header().Get("ETag"))
			assert.Empty(t, reply.Body.String())
		}
		assert.Equal(t, http.StatusOK, s.get(path+"?wait=999h", "If-None-Match", `"other"`).Code)
		assert.Equal(t, http.StatusOK, s.get(path+"?wait=300").Code)
		assert.Equal(t, http.StatusNotModified, s.get(path+"?wait=0.01", "If-None-Match", etag).Code)
		assert.Equal(t, http.StatusNotModified, s.get(path, "If-None-Match", etag, "Prefer", `respond-async, Wait="0.01"; x`).Code)
	}
	for _, wait := range []string{"soon", "-1", "-1s", "1.2.3", "NaN", "1e3"} {
		assert.Equal(t, http.StatusBadRequest, s.get(everything+"?wait="+wait).Code, wait)
		assert.Equal(t, http.StatusBadRequest, s.get(everything, "Prefer", "wait="+wait).Code, wait)
	}
}

func TestAPollEndsOnlyWhenItsOwnReplyDiffers(t *testing.T) {
	store := serveKeys(t, "tca:rel", `["db"]`).store
	publish(t, store, "tca", `"{{db}}"`, nil)
	l := listen(t, store)
	all, config := l.hold(everything), l.hold("/service_component/tca")

	setLimit(t, store, "70")
	assert.Contains(t, (<-all).body, `"limit":70`)
	require.NoError(t, store.Register(t.Context(), kv.Service{Owner: "b", Name: "db", Addresses: []string{"db:1"}}))
	assert.Equal(t, `["db:1"]`, (<-config).body)

	all = l.hold(everything)
	require.NoError(t, store.Remove(t.Context(), tca))
	assert.Equal(t, http.StatusNotFound, (<-all).status)
}

func TestAPollEndsWhenItsServerShutsDown(t *testing.T) {
	l := listen(t, serveKeys(t, "tca", "{}").store)
	held := l.hold(everything)
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	require.NoError(t, l.server.Config.Shutdown(ctx))
	assert.Equal(t, http.StatusNotModified, (<-held).status)
}

func TestAPollOutlastsTheServersTimeouts(t *testing.T) {
	t.Parallel()
	server := httptest.NewUnstartedServer(configbinding.New(serveKeys(t, "tca", "{}").store, anyName(), slog.New(slog.DiscardHandler)))
	server.Config.ReadTimeout, server.Config.WriteTimeout, server.Config.ReadHeaderTimeout = time.Second, time.Second, time.Minute
	server.Start()
	defer server.Close()
	assert.Equal(t, http.StatusNotModified, (&live{t: t, server: server}).get(everything+"?wait=1.5", "*").status)
}
