package controller_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/requestid"
)

// answer with no status drops the connection.
type answer struct {
	status                     int
	body, location, retryAfter string
}

type received struct {
	line, host, body string
	header           http.Header
}

// scripted is a controller that gives its answers in turn.
type scripted struct {
	*httptest.Server
	got chan received
}

func serve(t *testing.T, answers ...answer) scripted {
	s, script := scripted{got: make(chan received, 16)}, make(chan answer, len(answers))
	for _, a := range answers {
		script <- a
	}
	close(script)
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.got <- received{r.Method + " " + r.RequestURI, r.Host, string(body), r.Header}
		a := <-script
		if a.status == 0 {
			panic(http.ErrAbortHandler)
		}
		w.Header().Set("Location", a.location)
		w.Header().Set("Retry-After", a.retryAfter)
		w.WriteHeader(a.status)
		_, _ = io.WriteString(w, a.body)
	}))
	t.Cleanup(s.Close)
	return s
}

func TestSendUsesTheNarrowestEntry(t *testing.T) {
	s := serve(t, answer{status: 201, body: "\ufeff" + `{"vni": 9007199254740993}`, location: "http://elsewhere.invalid/1"})
	client, err := controller.New([]outbound.Endpoint{
		{URL: "http://127.0.0.0/8:*/api/a%2Fb%20%3F%23", Username: "network"}, {URL: "http://127.0.0.1:*/api", Username: "host"}, {URL: s.URL, Username: "port"},
		{URL: s.URL + "/api", Username: "path", Password: "x", Headers: map[string]string{"tenant": "site"}},
	})
	require.NoError(t, err)
	progress, err := client.Send(requestid.With(t.Context(), "r1"), controller.Request{
		Method: "put", URL: s.URL + "/api/?v=2", Path: []string{"a/b ?#"}, Query: map[string]string{"q": "a&b"}, Body: map[string]int{"mbps": 5}, Key: "k1",
		Headers: map[string]string{"authorization": "mine", "Tenant": "mine", "host": "mine", "idempotency-key": "mine", "Connection": "Tenant", "X-Own": "mine"},
	})
	require.NoError(t, err)
	assert.Equal(t, controller.Progress{Reply: map[string]any{"vni": json.Number("9007199254740993")}}, progress)
	got := <-s.got
	assert.Equal(t, "PUT /api/a%2Fb%20%3F%23?v=2&q=a%26b", got.line)
	assert.Equal(t, s.URL, "http://"+got.host)
	assert.JSONEq(t, `{"mbps": 5}`, got.body)
	for name, want := range map[string]string{
		"Authorization": "Basic cGF0aDp4", "Tenant": "site", "Idempotency-Key": "k1", "Connection": "close", "X-Own": "mine", requestid.ONAPHeader: "r1", requestid.ECOMPHeader: "r1",
	} {
		assert.Equal(t, []string{want}, got.header.Values(name), name)
	}
}

func TestRefusedRequestsAreNotSent(t *testing.T) {
	s := serve(t)
	api := s.URL + "/api"
	for _, r := range []controller.Request{
		{URL: s.URL}, {URL: api, Path: []string{".."}}, {URL: api, Path: []string{"a/../.."}}, {URL: api, Path: []string{"a", ""}},
		{URL: api, Method: "TRACE"}, {URL: api, Headers: map[string]string{"A": "b\r\nC: d"}}, {URL: api, Poll: controller.Poll{Path: []string{".."}}},
	} {
		_, err := allowing(t, api).Send(t.Context(), r)
		assert.True(t, fault.IsPermanent(err), r)
	}
	for _, client := range []*controller.Client{nil, controller.Anywhere(), allowing(t)} {
		_, err := client.Send(t.Context(), controller.Request{URL: api})
		assert.True(t, fault.IsPermanent(err))
		_, err = client.Ask(t.Context(), controller.Request{URL: api}, api)
		assert.True(t, fault.IsPermanent(err))
	}
	assert.Empty(t, s.got)
}

func TestErrorsSayWhatToDoNext(t *testing.T) {
	other := serve(t)
	const echo = `{"state": "error", "why": "query-secret header-secret site-secret"}`
	for _, test := range []struct {
		answer
		permanent, failed bool
		says              string
	}{
		{answer{status: 409, body: echo}, true, false, "409 Conflict"},
		{answer{status: 503, body: echo}, false, false, "503"},
		{answer{status: 400, body: strings.Repeat("x", 1<<20+1)}, true, false, "400"},
		{answer{status: 307, location: "/api/new"}, true, false, "307"},
		{answer{status: 303, location: "/api/new"}, true, true, "303"},
		{answer{status: 200, body: strings.Repeat("x", 1<<20+1)}, false, false, "more than 1 MiB"},
		{answer{status: 200, body: echo}, true, true, `its state is "error": {`},
		{answer{status: 202, location: other.URL + "/?query-secret"}, true, true, "where the request went"},
		{answer{status: 202, location: "../admin?query-secret"}, true, true, "does not allow"},
		{answer{}, false, false, "did not answer"},
	} {
		s := serve(t, test.answer)
		client, err := controller.New([]outbound.Endpoint{{URL: other.URL}, {URL: s.URL + "/api", Username: "u", Password: "site-secret"}})
		require.NoError(t, err)
		_, err = client.Send(t.Context(), controller.Request{
			URL: s.URL + "/api", Query: map[string]string{"q": "query-secret"}, Headers: map[string]string{"Token": "header-secret"},
			Poll: controller.Poll{Field: "state", Failed: []string{"error"}},
		})
		require.ErrorContains(t, err, test.says)
		assert.Equal(t, test.permanent, fault.OutcomeKnown(err), err)
		assert.Equal(t, test.failed, errors.Is(err, controller.ErrFailed), err)
		_, isStatus := errors.AsType[*outbound.StatusError](err)
		assert.Equal(t, test.status >= 300, isStatus, err)
		assert.NotContains(t, err.Error(), "-secret")
		assert.Len(t, s.got, 1)
	}
	assert.Empty(t, other.got)
}

func TestSendIsOneTry(t *testing.T) {
	s := serve(t, answer{status: 200, body: "done"})
	client, r := allowing(t, s.URL), controller.Request{URL: s.URL, Key: "k"}
	progress, err := client.Send(t.Context(), r)
	require.NoError(t, err)
	assert.Zero(t, progress)
	_, err = client.Send(t.Context(), r)
	assert.False(t, fault.OutcomeKnown(err), err)
	assert.Len(t, s.got, 2)

	s.Close()
	_, err = client.Send(t.Context(), r)
	require.Error(t, err)
	assert.True(t, fault.OutcomeKnown(err) && !fault.IsPermanent(err), err)
}

func TestSlowCalls(t *testing.T) {
	byState := controller.Poll{Field: "a.state", Done: []string{"up", "1"}}
	for name, test := range map[string]struct {
		poll    controller.Poll
		answers []answer
		asked   []string
	}{
		"at the Location": {controller.Poll{}, []answer{{status: 202, location: "jobs/1?j=2#x"}, {status: 202}, {status: 200}}, []string{"/jobs/1?j=2", "/jobs/1?j=2"}},
		"after a 303":     {controller.Poll{}, []answer{{status: 202, location: "/jobs/1"}, {status: 303, location: "2"}, {status: 200}}, []string{"/jobs/1", "/jobs/2"}},
		"where it went":   {byState, []answer{{status: 204}, {status: 200, body: `{"a": {"state": "soon"}}`}, {status: 200, body: `{"a": {"state": 1}}`}}, []string{"/t?q=secret", "/t?q=secret"}},
		"at poll.path":    {controller.Poll{Path: []string{"s", "1"}}, []answer{{status: 202, location: "/jobs/1"}, {status: 200}}, []string{"/s/1"}},
		"done at once":    {byState, []answer{{status: 202, body: `{"a.state": "up"}`}}, nil},
	} {
		t.Run(name, func(t *testing.T) {
			s := serve(t, test.answers...)
			client := allowing(t, s.URL)
			r := controller.Request{URL: s.URL, Path: []string{"t"}, Query: map[string]string{"q": "secret"}, Key: "k", Poll: test.poll}
			progress, err := client.Send(t.Context(), r)
			require.NoError(t, err)
			assert.Equal(t, "POST /t?q=secret", (<-s.got).line)
			for _, asked := range test.asked {
				assert.NotContains(t, progress.Pending, "secret")
				progress, err = client.Ask(t.Context(), r, progress.Pending)
				require.NoError(t, err)
				got := <-s.got
				assert.Equal(t, "GET "+asked, got.line)
				assert.Empty(t, got.header.Get("Idempotency-Key"))
			}
			assert.Empty(t, progress.Pending)
		})
	}
}

func TestRetryAfter(t *testing.T) {
	for header, want := range map[string]time.Duration{
		"7": 7 * time.Second, "99999999999999999999": time.Minute, "-1": 0, "soon": 0, "Mon, 02 Jan 2006 15:04:05 GMT": 0, "Fri, 01 Jan 2100 00:00:00 GMT": time.Minute,
	} {
		s := serve(t, answer{status: 202, retryAfter: header})
		progress, err := allowing(t, s.URL).Send(t.Context(), controller.Request{URL: s.URL})
		require.NoError(t, err)
		assert.Equal(t, want, progress.Wait, header)
	}
}

func TestAnEntryGivesItsTrust(t *testing.T) {
	s := httptest.NewTLSServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	defer s.Close()
	roots := x509.NewCertPool()
	roots.AddCert(s.Certificate())
	client, err := controller.New([]outbound.Endpoint{{URL: s.URL}, {URL: s.URL + "/trusted", TLS: &tls.Config{RootCAs: roots}}})
	require.NoError(t, err)
	_, err = client.Send(t.Context(), controller.Request{URL: s.URL + "/trusted"})
	require.NoError(t, err)
	_, err = client.Send(t.Context(), controller.Request{URL: s.URL})
	assert.ErrorContains(t, err, "ca_file")
}

func TestField(t *testing.T) {
	reply := map[string]any{"a.b": "literal", "a": map[string]any{"b": "nested", "c.d": []any{"first", nil}}}
	for dotted, want := range map[string]any{"a.b": "literal", "a.c.d.0": "first", "a.c.d.1": nil} {
		got, ok := controller.Field(reply, dotted)
		assert.True(t, ok, dotted)
		assert.Equal(t, want, got)
	}
	for _, absent := range []string{"", ".", "a.", "a.b.c", "a.c.d.2", "a.c.d.-1"} {
		_, ok := controller.Field(reply, absent)
		assert.False(t, ok, absent)
	}
}
