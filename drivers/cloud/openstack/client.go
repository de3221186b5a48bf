package openstack

import (
	"context"
	"crypto/tls"
	"fmt"
	"net/http"
	"strconv"
	"time"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/fault"
)

const (
	callTimeout     = time.Minute
	maxReplyBytes   = 64 << 20
	throttleRetries = 5
	maxRetryAfter   = 30 // seconds
)

// newHTTPClient follows no redirect, which could take a password elsewhere.
func newHTTPClient(trusted *tls.Config) http.Client {
	return http.Client{
		Timeout:       callTimeout,
		Transport:     limitedReplies{&http.Transport{TLSClientConfig: trusted.Clone(), IdleConnTimeout: 30 * time.Second, MaxIdleConnsPerHost: 8}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

type limitedReplies struct{ http.RoundTripper }

func (l limitedReplies) RoundTrip(request *http.Request) (*http.Response, error) {
	reply, err := l.RoundTripper.RoundTrip(request)
	if err == nil {
		reply.Body = http.MaxBytesReader(nil, reply.Body, maxReplyBytes)
	}
	return reply, err
}

// newProvider repeats throttled calls, which had no effect. It does not repeat after a timeout
// or a 5xx: no create in OpenStack is idempotent, so a repeat has to look first.
func newProvider(client http.Client) *gophercloud.ProviderClient {
	provider := &gophercloud.ProviderClient{HTTPClient: client, MaxBackoffRetries: throttleRetries}
	provider.UseTokenLock()
	provider.UserAgent.Prepend("loopwright")
	provider.RetryBackoffFunc = func(ctx context.Context, reply *gophercloud.ErrUnexpectedResponseCode, _ error, try uint) error {
		seconds, _ := strconv.Atoi(reply.ResponseHeader.Get("Retry-After"))
		if seconds > maxRetryAfter || clock.Sleep(ctx, time.Duration(max(seconds, 0))*time.Second+pace.Backoff(int(try)-1)) != nil {
			return *reply
		}
		return nil
	}
	return provider
}

// service is one of OpenStack's APIs. Its errors are classified.
type service struct {
	name   string
	client *gophercloud.ServiceClient
}

func newService(name string, provider *gophercloud.ProviderClient, endpoint string) service {
	return service{name, &gophercloud.ServiceClient{ProviderClient: provider, Endpoint: endpoint}}
}

func (s service) offered() bool { return s.client.Endpoint != "" }

func (s service) call(ctx context.Context, method, path string, body, reply any) error {
	if !s.offered() {
		return fault.Permanentf("the catalog has no public endpoint for %s in this region", s.name)
	}
	_, err := s.client.Request(ctx, method, s.client.Endpoint+path, &gophercloud.RequestOpts{ //nolint:bodyclose // the library closes it
		JSONBody: body, JSONResponse: reply,
		OkCodes: []int{http.StatusOK, http.StatusCreated, http.StatusAccepted, http.StatusNoContent},
	})
	return s.explain(err)
}

func (s service) get(ctx context.Context, path string, reply any) error {
	return s.call(ctx, http.MethodGet, path, nil, reply)
}

func (s service) post(ctx context.Context, path string, body any) error {
	return s.call(ctx, http.MethodPost, path, body, nil)
}

// create returns the id of the new object, which the reply has under the key kind.
func (s service) create(ctx context.Context, path, kind string, body any) (string, error) {
	var reply map[string]struct{ ID string }
	if err := s.call(ctx, http.MethodPost, path, body, &reply); err != nil {
		return "", err
	}
	if reply[kind].ID == "" {
		return "", fmt.Errorf("%s accepted a new %s, but gave no id", s.name, kind)
	}
	return reply[kind].ID, nil
}

// delete is content with an object that is gone already.
func (s service) delete(ctx context.Context, path string) error {
	if err := s.call(ctx, http.MethodDelete, path, nil, nil); !notFound(err) {
		return err
	}
	return nil
}
