package controller

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

const (
	maxReplyMiB = 1
	keyHeader   = "Idempotency-Key"
)

// ErrFailed marks a call that will not succeed. Unlike other permanent errors, it may have had an effect.
var ErrFailed = errors.New("the controller's work failed")

var (
	// TRACE is not among methods, since it would hand the site's credentials to the blueprint.
	methods = []string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}
	// ownHeaders are not the blueprint's to set.
	ownHeaders = []string{keyHeader, "Host", "Connection", "Upgrade", "Content-Length", "Transfer-Encoding", "Accept-Encoding", "Proxy-Authorization"}
)

// Send makes one try at a request. Progress.Wait may be set beside a passing error.
func (c *Client) Send(ctx context.Context, r Request) (Progress, error) {
	method := strings.ToUpper(cmp.Or(r.Method, http.MethodPost))
	if !slices.Contains(methods, method) {
		return Progress{}, fault.Permanentf("the method of a call to a controller must be one of %s", strings.Join(methods, ", "))
	}
	target, err := r.address(r.Path, r.Query)
	if err != nil {
		return Progress{}, err
	}
	// Ask puts the query back. It stays out of Pending, which is recorded.
	pending := target.base
	if len(r.Poll.Path) > 0 {
		if pending, err = c.pollPath(r); err != nil {
			return Progress{}, err
		}
	}
	call := outbound.Call{Method: method, Body: r.Body, Header: http.Header{}}
	if r.Key != "" {
		call.Header.Set(keyHeader, r.Key)
	}
	reply, err := c.exchange(ctx, r, target, call)
	switch {
	case err != nil && reply.Status/100 == 2 && fault.IsPermanent(err):
		return Progress{}, errors.New(err.Error()) // not a refusal: the call had its effect
	case reply.Status == http.StatusSeeOther:
		return Progress{}, fault.Permanentf("%w: %w; a redirect is not followed, so a slow call must be answered with 202", ErrFailed, err)
	case err != nil:
		return Progress{Wait: retryAfter(reply)}, err
	}
	progress, ended, err := r.Poll.read(reply)
	if ended {
		return progress, err
	}
	if progress.Pending = pending; len(r.Poll.Path) == 0 && reply.Header.Get("Location") != "" {
		progress.Pending, err = c.location(target, reply)
	}
	return progress, err
}

// Ask asks once how a request is getting on, at the Pending of its last Progress.
func (c *Client) Ask(ctx context.Context, r Request, pending string) (Progress, error) {
	sent, err := r.address(r.Path, r.Query)
	if err != nil {
		return Progress{}, err
	}
	target := sent
	if pending != sent.base {
		if target, err = c.beside(sent, pending); err != nil {
			return Progress{}, err
		}
	}
	// With the request's key, a controller might answer with the reply that it has kept for that.
	reply, err := c.exchange(ctx, r, target, outbound.Call{Method: http.MethodGet, Header: http.Header{}})
	if reply.Status == http.StatusSeeOther && reply.Header.Get("Location") != "" {
		next, err := c.location(target, reply)
		return Progress{Pending: next, Wait: retryAfter(reply)}, err
	}
	if err != nil {
		return Progress{Wait: retryAfter(reply)}, err
	}
	progress, ended, err := r.Poll.read(reply)
	if !ended {
		progress.Pending = pending
	}
	return progress, err
}

func (r Request) address(path []string, query map[string]string) (address, error) {
	a, err := parseAddress(r.URL)
	if err == nil {
		a, err = a.under(path, query)
	}
	if err != nil {
		return address{}, malformed(err)
	}
	return a, nil
}

func (c *Client) pollPath(r Request) (string, error) {
	a, err := r.address(r.Poll.Path, nil)
	if err == nil {
		_, err = c.clientFor(a)
	}
	if err != nil {
		return "", fmt.Errorf("poll.path: %w", err)
	}
	return a.String(), nil
}

// exchange has an error for any status but 2xx.
func (c *Client) exchange(ctx context.Context, r Request, target address, call outbound.Call) (outbound.Reply, error) {
	client, err := c.clientFor(target)
	if err != nil {
		return outbound.Reply{}, err
	}
	secrets := []string{target.query}
	query, _ := url.ParseQuery(target.query) // what it cannot split is still blotted out whole
	for _, values := range query {
		secrets = append(secrets, values...)
	}
	for name, value := range r.Headers {
		if !httpguts.ValidHeaderFieldName(name) || !httpguts.ValidHeaderFieldValue(value) {
			shown, _, _ := strings.Cut(name, ":")
			return outbound.Reply{}, fault.Permanentf("the header %q has a character that HTTP does not allow in its name or value", shown)
		}
		if !slices.Contains(ownHeaders, http.CanonicalHeaderKey(name)) {
			call.Header.Set(name, value)
			secrets = append(secrets, value)
		}
	}
	call.Path, call.MaxReplyMiB, call.Close = target.querySuffix(), maxReplyMiB, true
	reply, err := client.At(target.base, secrets...).Exchange(ctx, call)
	if reply.Status != 0 && reply.Status/100 != 2 {
		return reply, reply.Err()
	}
	return reply, err
}

// location is where a reply from the given address says to ask.
func (c *Client) location(from address, reply outbound.Reply) (string, error) {
	next, err := c.beside(from, reply.Header.Get("Location"))
	if err != nil {
		return "", fault.Permanentf("%w: its Location cannot be polled: %w", ErrFailed, err)
	}
	return next.String(), nil
}

// beside resolves a reference that must stay on the same server, since the blueprint's headers go with it.
func (c *Client) beside(from address, reference string) (address, error) {
	base, err := url.Parse(from.base)
	if err == nil {
		base, err = base.Parse(reference)
	}
	if err != nil {
		return address{}, malformed(errors.New("is malformed"))
	}
	base.Fragment = ""
	next, err := parseAddress(base.String())
	if err != nil {
		return address{}, malformed(err)
	}
	if next.origin != from.origin {
		return address{}, fault.Permanentf("%s is not %s, where the request went: give the operation a poll.path", next.origin, from.origin)
	}
	_, err = c.clientFor(next)
	return next, err
}
