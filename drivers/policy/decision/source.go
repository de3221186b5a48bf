package decision

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/drivers/policy/internal/notice"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/outbound"
)

const (
	// pollWait is how long the router may hold a poll.
	pollWait = 15 * time.Second
	// idlePace keeps polls that bring nothing apart, should the router not hold them.
	idlePace = time.Second
)

type source struct {
	client   *outbound.Client
	consumer string // what follows the topic's URL
	sleep    func(context.Context, time.Duration) error
}

// NewSource returns a new consumer of the Message Router topic at the endpoint's
// URL. Each message goes to one consumer of a group. The endpoint's timeout counts
// from the end of the time for which the router holds a poll.
func NewSource(endpoint outbound.Endpoint, group string) policy.Source {
	endpoint.Timeout = pollWait + cmp.Or(endpoint.Timeout, pollWait)
	return source{
		client:   outbound.New("the message router", endpoint),
		consumer: "/" + url.PathEscape(group) + "/" + uuid.NewString(),
		sleep:    clock.Sleep,
	}
}

func (s source) Name() string { return s.client.URL() }

func (s source) Listen(ctx context.Context, listener policy.Listener) error {
	// The router keeps messages for a group only from its first poll on.
	messages, err := s.poll(ctx, "")
	if err != nil {
		return err
	}
	if _, err := deliver(ctx, listener, messages); err != nil {
		return err
	}
	if err := listener.Connected(ctx); err != nil {
		return err
	}
	for {
		if err := s.await(ctx, listener); err != nil {
			return err
		}
	}
}

// await serves one long poll.
func (s source) await(ctx context.Context, listener policy.Listener) error {
	began := time.Now()
	messages, err := s.poll(ctx, fmt.Sprintf("?timeout=%d", pollWait.Milliseconds()))
	if err != nil {
		return err
	}
	understood, err := deliver(ctx, listener, messages)
	if err == nil && !understood {
		err = listener.Connected(ctx)
	}
	if err != nil || understood && len(messages) > 0 {
		return err
	}
	return s.sleep(ctx, idlePace-time.Since(began))
}

func (s source) poll(ctx context.Context, query string) (messages []json.RawMessage, err error) {
	reply, err := s.client.Do(ctx, http.MethodGet, s.consumer+query, nil)
	if err != nil || reply.Status == http.StatusNoContent {
		return nil, err
	}
	if reply.Status == http.StatusNotFound {
		return nil, fmt.Errorf("there is no topic at %s; create it, or check the url in the configuration: %w", s.Name(), reply.Err())
	}
	err = reply.Decode(&messages)
	return messages, err
}

// deliver takes messages that are objects, or strings that hold one.
func deliver(ctx context.Context, listener policy.Listener, messages []json.RawMessage) (allUnderstood bool, err error) {
	format := notice.Format{RemovedList: "undeployed-policies", LoadedList: "deployed-policies", Entry: readEntry}
	allUnderstood = true
	for _, message := range messages {
		understood, err := format.Deliver(ctx, listener, []byte(body.Text(message)))
		if err != nil {
			return false, err
		}
		allUnderstood = allUnderstood && understood
	}
	return allUnderstood, nil
}

func readEntry(entry body.Object, removed bool) policy.Notice {
	count := func(name string) int {
		n, _ := strconv.Atoi(entry.Text(name)) // one that is not stated is none
		return n
	}
	id := entry.Text("policy-id")
	if count("success-count") == 0 && count("failure-count") > 0 {
		// No engine made the change, so neither the version nor the removal is to be expected.
		return policy.Notice{ID: id}
	}
	return policy.Notice{ID: id, Version: entry.Text("policy-version"), Removed: removed}
}
