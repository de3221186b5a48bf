package outbound

import (
	"context"
	"fmt"
	"io"
	"net/http"

	"github.com/coder/websocket"

	"github.com/loopwright/loopwright/internal/fault"
)

// Dial opens a websocket at the base URL, with the trust, proxy and credentials
// of any other call. The endpoint's timeout limits only the handshake.
func (c *Client) Dial(ctx context.Context) (*websocket.Conn, error) {
	request, err := c.request(ctx, Call{Method: http.MethodGet})
	if err != nil {
		return nil, fault.Permanentf("call %s: %w", c.system, err)
	}
	conn, response, err := websocket.Dial(ctx, c.endpoint.URL, &websocket.DialOptions{HTTPClient: c.http, HTTPHeader: request.Header}) //nolint:bodyclose // the library does
	switch {
	case err == nil:
		return conn, nil
	case response == nil:
		return nil, c.unanswered(err)
	case response.StatusCode < http.StatusMultipleChoices || response.StatusCode == http.StatusNotFound:
		return nil, fault.Permanentf("%s has no websocket at %s; check its URL in the configuration: %w", c.system, c.endpoint.URL, err)
	}
	detail, _ := io.ReadAll(response.Body) // the library has kept its start in memory
	return nil, fmt.Errorf("open a websocket at %s: %w", c.endpoint.URL, Reply{Status: response.StatusCode, Body: detail, client: c}.Err())
}
