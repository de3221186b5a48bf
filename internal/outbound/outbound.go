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
	defaultMaxReplyMiB = 64
	defaultTimeout     = 15 * time.Second
)

// Endpoint says where a system is and how to be let in.
type Endpoint struct {
	URL      string
	Username string
	Password string
	Headers  map[string]string
	TLS      *tls.Config
	Timeout  time.Duration
	// TrustRemedy and LoginRemedy replace the advice to look in the configuration, for settings from elsewhere.
	TrustRemedy, LoginRemedy string
}

// Client calls one system.
type Client struct {
	system   string
	endpoint Endpoint
	secrets  []string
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

// At returns a client for another base URL, with the same trust and credentials.
// Its errors leave out secrets as they do the credentials.
func (c *Client) At(base string, secrets ...string) *Client {
	other := *c
	other.endpoint.URL, other.secrets = base, secrets
	return &other
}

// Call is a request to the base URL followed by Path, whose segments the caller has escaped.
type Call struct {
	Method, Path string
	// Header cannot replace the request id, or the endpoint's headers and credentials.
	Header http.Header
	// Body, unless nil, is sent as JSON.
	Body any
	// MaxReplyMiB is 64 unless set.
	MaxReplyMiB int
	// Close keeps the connection from being used again. On one that was, net/http
	// silently repeats an unanswered request that has an Idempotency-Key.
	Close bool
}

// Do is Exchange for a plain call.
func (c *Client) Do(ctx context.Context, method, path string, body any) (Reply, error) {
	return c.Exchange(ctx, Call{Method: method, Path: path, Body: body})
}

// Exchange makes a call. Any answer is a Reply, whatever its status. If only
// the body cannot be read, the rest of the Reply comes with the error.
func (c *Client) Exchange(ctx context.Context, call Call) (Reply, error) {
	request, err := c.request(ctx, call)
	if err != nil {
		return Reply{}, fault.Permanentf("call %s: %w", c.system, err)
	}
	response, err := c.http.Do(request)
	if err != nil {
		return Reply{}, c.unanswered(err)
	}
	defer response.Body.Close()
	reply := Reply{Status: response.StatusCode, Header: response.Header, client: c}
	limit := cmp.Or(call.MaxReplyMiB, defaultMaxReplyMiB) << 20
	content, err := io.ReadAll(io.LimitReader(response.Body, int64(limit)+1))
	if err != nil {
		return reply, c.unanswered(err)
	}
	if len(content) > limit {
		return reply, fault.Permanentf("%s sent a reply of more than %d MiB", c.system, limit>>20)
	}
	reply.Body = content
	return reply, nil
}

func (c *Client) request(ctx context.Context, call Call) (*http.Request, error) {
	var content bytes.Buffer
	if call.Body != nil {
		if err := json.NewEncoder(&content).Encode(call.Body); err != nil {
			return nil, err
		}
	}
	request, err := http.NewRequestWithContext(ctx, call.Method, c.endpoint.URL+call.Path, &content)
	if err != nil {
		return nil, err
	}
	request.Close = call.Close
	request.Header.Set("Accept", "application/json")
	if call.Body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	maps.Copy(request.Header, call.Header)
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
	credentials := slices.Concat(slices.Collect(maps.Values(c.endpoint.Headers)), c.secrets, []string{basic, c.endpoint.Password})
	// The longest go first, since one may hold another.
	slices.SortFunc(credentials, func(a, b string) int { return len(b) - len(a) })
	for _, credential := range credentials {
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
		return fault.Permanentf("%s at %s is not trusted; %s: %w", c.system, c.endpoint.URL,
			cmp.Or(c.endpoint.TrustRemedy, "set its ca_file in the configuration"), err)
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
