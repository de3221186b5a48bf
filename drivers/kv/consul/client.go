package consul

import (
	"bytes"
	"cmp"
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	defaultPort    = "8500"
	defaultTimeout = 15 * time.Second
	// Consul drops a client's connections beyond 200, and some versions beyond 100.
	maxConnections = 64
	maxReplyBytes  = 256 << 20
	maxQuotedRunes = 200
)

// client speaks Consul's HTTP API. HashiCorp's own client takes its token and
// namespace from the environment, and drops the status of a refused transaction.
type client struct {
	base      string
	token     string
	http      *http.Client
	transport *http.Transport
}

func newClient(options Options) (*client, error) {
	base, err := baseURL(options)
	if err != nil {
		return nil, err
	}
	token := strings.TrimSpace(options.Token)
	if strings.ContainsFunc(token, unicode.IsControl) {
		return nil, errors.New("the Consul token must be a single line")
	}
	transport := &http.Transport{
		Proxy:                 http.ProxyFromEnvironment,
		TLSClientConfig:       options.TLS,
		MaxConnsPerHost:       maxConnections,
		MaxIdleConnsPerHost:   maxConnections,
		IdleConnTimeout:       time.Minute,
		ExpectContinueTimeout: time.Second,
		DisableCompression:    true,
	}
	return &client{base: base, token: token, transport: transport, http: &http.Client{
		Timeout:   cmp.Or(options.Timeout, defaultTimeout),
		Transport: transport,
		// The token must not follow a redirect.
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}, nil
}

func baseURL(options Options) (string, error) {
	address := strings.TrimSpace(options.Address)
	bare := !strings.Contains(address, "://")
	if bare && options.TLS != nil {
		address = "https://" + address
	} else if bare {
		address = "http://" + address
	}
	base, err := url.Parse(address)
	if err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Hostname() == "" ||
		base.User != nil || strings.ContainsAny(address, "?#") || !isPort(cmp.Or(base.Port(), defaultPort)) {
		// The address is not quoted, since it may hold a password or a token.
		return "", errors.New("the Consul address must be host:port, or an http or https URL with no user or query, such as 127.0.0.1:8500")
	}
	if bare && base.Port() == "" {
		base.Host = net.JoinHostPort(base.Hostname(), defaultPort)
	}
	return strings.TrimRight(base.String(), "/"), nil
}

func isPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return err == nil && number > 0
}

// reply is Consul's answer, whatever its status.
type reply struct {
	status int
	body   []byte
	// index is that of a query, and otherwise 0.
	index uint64
}

func (c *client) putJSON(ctx context.Context, path string, value any) (reply, error) {
	body, err := json.Marshal(value)
	if err != nil {
		return reply{}, err
	}
	return c.call(ctx, http.MethodPut, path, body)
}

func (c *client) call(ctx context.Context, method, path string, body []byte) (reply, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(body))
	if err != nil {
		return reply{}, fault.Permanentf("call Consul: %w", err)
	}
	if c.token != "" {
		request.Header.Set("X-Consul-Token", c.token)
	}
	if len(body) > maxTransactionBytes {
		// Otherwise Consul's refusal can be lost when it hangs up on the unread body.
		request.Header.Set("Expect", "100-continue")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return reply{}, c.unanswered(err)
	}
	defer response.Body.Close()
	answer := reply{status: response.StatusCode}
	answer.index, _ = strconv.ParseUint(response.Header.Get("X-Consul-Index"), 10, 64)
	if answer.body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1)); err != nil {
		return reply{}, c.unanswered(err)
	}
	if len(answer.body) > maxReplyBytes {
		return reply{}, fault.Permanentf("the reply from Consul is over the limit of %d MiB", maxReplyBytes>>20)
	}
	return answer, nil
}

func (c *client) unanswered(err error) error {
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fault.Permanentf("the certificate of Consul at %s is not trusted; set its ca_file in the configuration: %w", c.base, errors.Unwrap(err))
	}
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err
	}
	return &outbound.UnreachableError{System: "Consul", URL: c.base, Err: err}
}

// err is nil for a 200, and permanent unless the status invites another try.
func (r reply) err() error {
	if r.status == http.StatusOK {
		return nil
	}
	detail := text.OneLine(string(r.body), maxQuotedRunes)
	if r.status == http.StatusUnauthorized || r.status == http.StatusForbidden || isDenial(detail) {
		return denied()
	}
	err := &outbound.StatusError{System: "Consul", Status: r.status, Detail: detail}
	if outbound.Passing(r.status) {
		return err
	}
	return fault.Permanent(err)
}

func (r reply) decode(value any) error {
	if err := json.Unmarshal(r.body, value); err != nil {
		return fault.Permanentf("the answer is not Consul's; check the Consul address in the configuration: %w", err)
	}
	return nil
}

// isDenial recognises an ACL refusal where Consul does not send it as a 403.
func isDenial(message string) bool {
	return strings.HasPrefix(message, "Permission denied")
}

// denied does not quote Consul, whose refusals can name the token.
func denied() error {
	return fault.Permanentf("permission denied by Consul; configure a token that may write keys, read the catalog and register config binding")
}
