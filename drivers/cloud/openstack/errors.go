package openstack

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/gophercloud/gophercloud/v2"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	keystone         = "Keystone"
	maxMessageLength = 500
)

// replyError is an answer with an error status.
type replyError struct {
	service string
	status  int
	// kind is the service's name for the error. It is "" if the answer is not in OpenStack's form, as from a proxy.
	kind    string
	message string
}

func (e replyError) Error() string {
	return fmt.Sprintf("%s answered %d: %s", e.service, e.status, e.message)
}

func (e replyError) mentions(words string) bool {
	return strings.Contains(strings.ToLower(e.message), words)
}

// explain marks the refusals among the library's errors. What it leaves unmarked may have had its effect.
func (s service) explain(err error) error {
	if err == nil {
		return nil
	}
	if renewal, ok := errors.AsType[*gophercloud.ErrUnableToReauthenticate](err); ok {
		return fmt.Errorf("the token could not be renewed: %w", renewal.ErrReauth)
	}
	reply, answered := errors.AsType[gophercloud.ErrUnexpectedResponseCode](err)
	if !answered {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	e := replyError{service: s.name, status: reply.Actual, message: string(reply.Body)}
	// The body has one key. That is the kind, except in Neutron.
	var body map[string]struct{ Type, Message string }
	if json.Unmarshal(reply.Body, &body) == nil {
		for key, detail := range body {
			e.kind, e.message = cmp.Or(detail.Type, key), detail.Message
		}
	}
	e.message = cmp.Or(text.OneLine(e.message, maxMessageLength), http.StatusText(e.status))
	return e.classify()
}

func (e replyError) classify() error {
	tooLarge := e.status == http.StatusRequestEntityTooLarge
	switch {
	case e.status < http.StatusBadRequest, outbound.Passing(e.status), tooLarge && e.mentions("rate-limit"):
		return e
	case e.kind == "OverQuota", tooLarge && e.kind != "", e.status == http.StatusForbidden && e.mentions("exceed"):
		return fmt.Errorf("%w: %w", cloud.ErrQuota, e)
	case strings.HasPrefix(e.kind, "IpAddressGenerationFailure"), e.kind == "ExternalIpAddressExhausted":
		return fmt.Errorf("%w: %w", cloud.ErrNoCapacity, e)
	}
	return fault.Permanent(e)
}

// answer is what the service that was called said, or zero. A failure to renew the token on the way does not count.
func answer(err error) replyError {
	if e, ok := errors.AsType[replyError](err); ok && e.service != keystone {
		return e
	}
	return replyError{}
}

// notFound takes only the service's own word for it, since a proxy that has lost its route also says 404.
func notFound(err error) bool {
	e := answer(err)
	return e.status == http.StatusNotFound && e.kind != ""
}

// busy reports whether a call failed only because its object is between two states, so that the thing to do is to look again.
func busy(err error) bool {
	e := answer(err)
	switch e.status {
	case http.StatusConflict:
		return e.mentions("task_state") || e.kind == "FloatingIPPortAlreadyAssociated"
	case http.StatusBadRequest:
		return e.mentions("status must be") || e.mentions("already attached")
	}
	return false
}

func unlessBusy(err error) error {
	if busy(err) {
		return nil
	}
	return err
}
