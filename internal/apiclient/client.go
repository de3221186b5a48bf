package apiclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/requestid"
)

const (
	maxReplyBytes = 64 << 20
	// callTimeout leaves room for a drift check, which answers when it is done.
	callTimeout = 5 * time.Minute
	tries       = 5
	firstPause  = 250 * time.Millisecond
)

// Client calls one server.
type Client struct {
	base string
	http *http.Client
}

// Connect takes a server's URL as Endpoint does. It makes no call.
func Connect(server string) (*Client, error) {
	endpoint, err := Endpoint(server)
	if err != nil {
		return nil, err
	}
	access := Access{Authorization: endpoint.Headers["Authorization"], TLS: endpoint.TLS}
	if endpoint.Username != "" {
		access.Authorization = basic(endpoint.Username, endpoint.Password)
	}
	return &Client{base: strings.TrimRight(endpoint.URL, "/"), http: access.client()}, nil
}

// URL is the server's, without credentials.
func (c *Client) URL() string { return c.base }

// File is a body that is sent as it is, and not as JSON.
type File []byte

// Get is Do for a GET.
func (c *Client) Get(ctx context.Context, path string, reply any) error {
	return c.Do(ctx, http.MethodGet, path, nil, reply)
}

// Do sends body unless it is nil, and reads any content of the answer into reply unless that is nil.
// A request whose answer is lost is sent again under the same request id, by which the server knows it.
func (c *Client) Do(ctx context.Context, method, path string, body, reply any) error {
	header := http.Header{"Accept": {"application/json"}}
	header.Set(requestid.ONAPHeader, uuid.NewString())
	content, err := encode(body, header)
	if err != nil {
		return err
	}
	for try := 1; ; try++ {
		answer, err := c.exchange(ctx, method, path, header, content)
		if err == nil {
			return c.decode(answer, reply)
		}
		// If the first try cannot connect, nothing is in doubt, and the user should hear at once.
		hopeless := !Passing(err) || try == 1 && neverConnected(err) || errors.Is(err, context.DeadlineExceeded)
		if hopeless || try == tries || clock.Sleep(ctx, firstPause<<(try-1)) != nil {
			return err
		}
	}
}

func encode(body any, header http.Header) ([]byte, error) {
	switch body := body.(type) {
	case nil:
		return nil, nil
	case File:
		header.Set("Content-Type", "application/octet-stream")
		return body, nil
	default:
		header.Set("Content-Type", "application/json")
		return json.Marshal(body)
	}
}

func (c *Client) exchange(ctx context.Context, method, path string, header http.Header, content []byte) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := c.open(ctx, method, path, header, content)
	if err != nil {
		return nil, err
	}
	defer body.Close()
	answer, err := io.ReadAll(io.LimitReader(body, maxReplyBytes+1))
	if err != nil {
		return nil, c.unanswered(err)
	} else if len(answer) > maxReplyBytes {
		return nil, fmt.Errorf("the server's reply is over the limit of %d MiB", maxReplyBytes>>20)
	}
	return answer, nil
}

// open returns the body of an answer with a 2xx status.
func (c *Client) open(ctx context.Context, method, path string, header http.Header, content []byte) (io.ReadCloser, error) {
	request, err := http.NewRequestWithContext(ctx, method, c.base+path, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	request.Header = header
	response, err := c.http.Do(request)
	if err != nil {
		return nil, c.unanswered(err)
	}
	if response.StatusCode/100 == 2 {
		return response.Body, nil
	}
	defer response.Body.Close()
	refusal := &StatusError{Status: response.StatusCode, server: c.base}
	refusal.Body, _ = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes)) // the status is enough to go on
	return nil, refusal
}

func (c *Client) decode(answer []byte, reply any) error {
	if reply == nil || len(answer) == 0 {
		return nil
	}
	if Unmarshal(answer, reply) != nil {
		return c.Foreign()
	}
	return nil
}

// Unmarshal is json.Unmarshal that keeps numbers as they are written.
func Unmarshal(content []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(content))
	decoder.UseNumber()
	return decoder.Decode(into)
}
