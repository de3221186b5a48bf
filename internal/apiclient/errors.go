package apiclient

import (
	"crypto/tls"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/loopwright/loopwright/internal/text"
)

const maxQuotedRunes = 200

// Foreign returns the error for an answer that Loopwright would not give.
func (c *Client) Foreign() error { return foreign(c.base) }

func foreign(server string) error {
	return fmt.Errorf("what answers at %s is not Loopwright's API; give the address that it serves under --listen", server)
}

func (c *Client) unanswered(err error) error {
	if wrapper, ok := errors.AsType[*url.Error](err); ok {
		err = wrapper.Err
	}
	if _, untrusted := errors.AsType[*tls.CertificateVerificationError](err); untrusted {
		return fmt.Errorf("the server at %s is not trusted; name its authority's file in %s: %w", c.base, caVariable, err)
	}
	if _, plain := errors.AsType[tls.RecordHeaderError](err); plain || errors.Is(err, http.ErrSchemeMismatch) {
		return fmt.Errorf("the server at %s does not speak TLS; try http://", c.base)
	}
	return &unansweredError{server: c.base, cause: err}
}

type unansweredError struct {
	server string
	cause  error
}

func (e *unansweredError) Unwrap() error { return e.cause }

func (e *unansweredError) Error() string {
	if neverConnected(e) {
		return fmt.Sprintf("cannot reach %s (%v); start a server with loopwright serve, or name one with --server or LOOPWRIGHT_SERVER", e.server, e.cause)
	}
	return fmt.Sprintf("the server at %s did not answer: %v", e.server, e.cause)
}

func neverConnected(err error) bool {
	failure, ok := errors.AsType[*net.OpError](err)
	return ok && failure.Op == "dial"
}

// StatusError is an answer whose status is not 2xx.
type StatusError struct {
	Status int
	Body   []byte
	server string
}

func (e *StatusError) message() string {
	var body struct {
		Message string `json:"message"`
	}
	_ = json.Unmarshal(e.Body, &body) // a proxy's page has none
	return body.Message
}

func (e *StatusError) Error() string {
	if e.Status == http.StatusUnauthorized {
		return fmt.Sprintf("the server at %s wants valid credentials: set %s, or %s and %s", e.server, tokenVariable, userVariable, passwordVariable)
	}
	if message := e.message(); message == http.StatusText(http.StatusNotFound) { // Loopwright says what was not found
		return foreign(e.server).Error()
	} else if message != "" {
		return message
	}
	answered := fmt.Sprintf("the server at %s answered %d %s", e.server, e.Status, http.StatusText(e.Status))
	if said := text.OneLine(string(e.Body), maxQuotedRunes); said != "" && !strings.HasPrefix(said, "<") { // a page says no more than its status
		return answered + ": " + said
	}
	return answered
}

// Status returns that of the answer which err stands for, or 0.
func Status(err error) int {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status
	}
	return 0
}

// Passing reports whether an error is what a restart of the server looks like, directly or through a proxy.
func Passing(err error) bool {
	if refusal, ok := errors.AsType[*StatusError](err); ok {
		return refusal.Status >= http.StatusBadGateway && refusal.Status <= http.StatusGatewayTimeout && refusal.message() == ""
	}
	_, unanswered := errors.AsType[*unansweredError](err)
	return unanswered
}
