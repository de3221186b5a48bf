// Package outbound calls the JSON-over-HTTP APIs of other ONAP systems.
package outbound

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/requestid"
)

const (
	maxReplyBytes  = 64 << 20
	defaultTimeout = 15 * time.Second
)

// Endpoint says where a system is and how to be let in.
type Endpoint struct {
	URL      string
	Username string
	Password string
	Headers  map[string]string
	TLS      *tls.Config
	Timeout  time.Duration
}

// Client calls one system.
type Client struct {
	system   string
	endpoint Endpoint
	http     *http.Client
}

// New returns a client whose errors call the other side system, such as "Inventory".
func New(system string, endpoint Endpoint) *Client {
	endpoint.URL = strings.TrimRight(endpoint.URL, "/")
	return &Client{system: system, endpoint: endpoint, http: &http.Client{
		Timeout: cmp.Or(endpoint.Timeout, defaultTimeout),
		Transport: &http.Transport{
			Proxy:               http.ProxyFromEnvironment,
			TLSClientConfig:     endpoint.TLS,
			MaxIdleConnsPerHost: 16,
			IdleConnTimeout:     time.Minute,
		},
		// A redirect would carry the configured headers to wherever it points.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

// URL is the base of every call, without a trailing slash.
func (c *Client) URL() string { return c.endpoint.URL }

// Do sends body, unless nil, as JSON to the base URL followed by path, whose
// segments the caller has escaped. Any answer is a Reply, whatever its status.
func (c *Client) Do(ctx context.Context, method, path string, body any) (Reply, error) {
	request, err := c.request(ctx, method, path, body)
	if err != nil {
		return Reply{}, fault.Permanentf("call %s: %w", c.system, err)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Reply{}, c.unanswered(err)
	}
	defer response.Body.Close()
	content, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
	if err != nil {
		return Reply{}, c.unanswered(err)
	}
	if len(content) > maxReplyBytes {
		return Reply{}, fault.Permanentf("%s sent a reply of more than %d MiB", c.system, maxReplyBytes>>20)
	}
	return Reply{Status: response.StatusCode, Body: content, client: c}, nil
}

func (c *Client) request(ctx context.Context, method, path string, body any) (*http.Request, error) {
	var content bytes.Buffer
	if body != nil {
		if err := json.NewEncoder(&content).Encode(body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, method, c.endpoint.URL+path, &content)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Accept", "application/json")
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	id := cmp.Or(requestid.From(ctx), uuid.NewString())
	request.Header.Set(requestid.ONAPHeader, id)
	request.Header.Set(requestid.ECOMPHeader, id)
	if c.endpoint.Username != "" {
		request.SetBasicAuth(c.endpoint.Username, c.endpoint.Password)
	}
	for name, value := range c.endpoint.Headers {
		request.Header.Set(name, value)
	}
	return request, nil
}

// withoutCredentials blots out ours, which an error page may echo.
func (c *Client) withoutCredentials(reply string) string {
	const minLength = 5 // shorter values, such as an Environment of TEST, are no credentials
	basic := base64.StdEncoding.EncodeToString([]byte(c.endpoint.Username + ":" + c.endpoint.Password))
	for _, credential := range append(slices.Collect(maps.Values(c.endpoint.Headers)), basic, c.endpoint.Password) {
		if len(credential) >= minLength {
			reply = strings.ReplaceAll(reply, credential, "********")
		}
	}
	return reply
}

func (c *Client) unanswered(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if _, ok := errors.AsType[*tls.CertificateVerificationError](err); ok {
		return fault.Permanentf("%s at %s is not trusted; set its ca_file in the configuration: %w", c.system, c.endpoint.URL, err)
	}
	return &UnreachableError{System: c.system, URL: c.endpoint.URL, Err: err}
}

// UnreachableError means that a call got no answer.
type UnreachableError struct {
	System string
	URL    string
	Err    error
}

func (e *UnreachableError) Error() string {
	return fmt.Sprintf("%s at %s did not answer: %v", e.System, e.URL, e.Err)
}

func (e *UnreachableError) Unwrap() error { return e.Err }
