package growth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

// PoolsRoute lists the pools of workers. Each is changed under its name below it.
const PoolsRoute = "/api/v1/worker-pools"

// outagePatience is how long a command outlasts a server that had answered before, and is busy or restarting.
const outagePatience = time.Minute

// Scaled answers a request to scale a pool. It has no operation if nothing had to change.
type Scaled struct {
	Count       int    `json:"count"`
	OperationID string `json:"operation_id,omitempty"`
}

// Client calls a running installation.
type Client struct {
	server   *outbound.Client
	answered bool
}

// NewClient calls nothing.
func NewClient(endpoint outbound.Endpoint) *Client {
	return &Client{server: outbound.New("the controller", endpoint)}
}

// URL is that of the server.
func (c *Client) URL() string { return c.server.URL() }

// refusedError is the server's own explanation of a status.
type refusedError struct {
	Status  int    `json:"-"`
	Message string `json:"message"`
}

func (e *refusedError) Error() string {
	return fmt.Sprintf("the controller answered %d %s: %s", e.Status, http.StatusText(e.Status), e.Message)
}

func hasStatus(err error, status int) bool {
	refused, ok := errors.AsType[*refusedError](err)
	return ok && refused.Status == status
}

// call may send a request more than once, which each that is made here allows.
func (c *Client) call(ctx context.Context, method, route string, body, answer any) error {
	for began := time.Now(); ; {
		reply, err := c.server.Do(ctx, method, route, body)
		passing := err != nil && !fault.IsPermanent(err) || outbound.Passing(reply.Status)
		if !passing || !c.answered || time.Since(began) > outagePatience {
			c.answered = c.answered || !passing
			if err != nil {
				return err
			}
			return decode(reply, answer)
		}
		if err := clock.Sleep(ctx, time.Second); err != nil {
			return err
		}
	}
}

func decode(reply outbound.Reply, answer any) error {
	refused := refusedError{Status: reply.Status}
	if reply.Err() != nil && json.Unmarshal(reply.Body, &refused) == nil && refused.Message != "" {
		return &refused
	}
	return reply.Decode(answer)
}

// Ready reports whether the server can work, and lets us in.
func (c *Client) Ready(ctx context.Context) error {
	reply, err := c.server.Do(ctx, http.MethodGet, "/readyz", nil)
	if err == nil {
		err = reply.Err()
	}
	if err == nil {
		_, err = c.Pools(ctx)
	}
	return err
}

// Pools lists the pools of workers.
func (c *Client) Pools(ctx context.Context) ([]Pool, error) {
	var answer struct{ Pools []Pool }
	err := c.call(ctx, http.MethodGet, PoolsRoute, nil, &answer)
	return answer.Pools, err
}

// Scale returns once a pool is as wished. A change that is under way ends first, unless the pool is to go.
func (c *Client) Scale(ctx context.Context, out io.Writer, name string, wish Wish) error {
	for wish.Count > 0 {
		pools, err := c.Pools(ctx)
		if err != nil {
			return err
		}
		i := slices.IndexFunc(pools, func(p Pool) bool { return p.Name == name && p.OperationID != "" })
		if i < 0 {
			break
		}
		if err := ignoreFailure(c.follow(ctx, out, pools[i].OperationID)); err != nil {
			return err
		}
	}
	var scaled Scaled
	if err := c.call(ctx, http.MethodPut, PoolsRoute+"/"+url.PathEscape(name), wish, &scaled); err != nil || scaled.OperationID == "" {
		return err
	}
	return c.follow(ctx, out, scaled.OperationID)
}

func (c *Client) follow(ctx context.Context, out io.Writer, id string) error {
	return follow(ctx, out, func(ctx context.Context) (p progress, err error) {
		err = c.call(ctx, http.MethodGet, "/api/v1/operations/"+url.PathEscape(id), nil, &p)
		return p, err
	})
}

// list reads every page of a list under /api/v1, whose items are under its own name.
func list[T any](ctx context.Context, c *Client, name string) (all []T, err error) {
	for after := ""; ; {
		var page map[string]json.RawMessage
		if err := c.call(ctx, http.MethodGet, "/api/v1/"+name+"?after="+url.QueryEscape(after), nil, &page); err != nil {
			return nil, err
		}
		var items []T
		if err := json.Unmarshal(page[name], &items); err != nil {
			return nil, fmt.Errorf("what answers at %s does not list %s as Loopwright does: %w", c.URL(), name, err)
		}
		all = append(all, items...)
		if page["next_after"] == nil {
			return all, nil
		}
		if err := json.Unmarshal(page["next_after"], &after); err != nil {
			return nil, fmt.Errorf("read the next page's place in %s: %w", name, err)
		}
	}
}
