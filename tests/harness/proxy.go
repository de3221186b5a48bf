package harness

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync/atomic"
	"testing"
)

// Rule decides what becomes of a request. forward passes it on and answers with
// the reply; it works even after the caller has hung up.
type Rule func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter))

// Proxy stands between the server and a real system, to make that misbehave.
type Proxy struct {
	// Address is host:port.
	Address string
	rule    atomic.Pointer[Rule]
}

// NewProxy passes everything on to a host:port until it is given a Rule.
func NewProxy(t testing.TB, target string) *Proxy {
	p := &Proxy{}
	reverse := &httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(&url.URL{Scheme: "http", Host: target}) },
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	}
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		r.Body = io.NopCloser(bytes.NewReader(body))
		forward := func(w http.ResponseWriter) {
			detached, cancel := context.WithCancel(context.Background())
			defer cancel()
			copied := r.Clone(detached)
			copied.Body = io.NopCloser(bytes.NewReader(body))
			reverse.ServeHTTP(w, copied)
		}
		if rule := p.rule.Load(); rule != nil && *rule != nil {
			(*rule)(w, r, forward)
		} else {
			forward(w)
		}
	}))
	t.Cleanup(server.Close)
	p.Address = server.Listener.Addr().String()
	return p
}

// Set replaces the rule; nil lets everything through again.
func (p *Proxy) Set(rule Rule) { p.rule.Store(&rule) }

// Answer is a rule that answers requests of one method with a status.
func Answer(method string, status int) Rule {
	return func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		if r.Method == method {
			w.WriteHeader(status)
		} else {
			forward(w)
		}
	}
}
