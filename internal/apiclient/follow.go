package apiclient

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/wire"
)

const (
	// silenceLimit is three of the server's heartbeats. A connection that is quiet for longer is dead.
	silenceLimit = 45 * time.Second
	longestPause = 2 * time.Second
)

// Watcher is told what an operation does.
type Watcher interface {
	// Event is called once for each event, in order.
	Event(wire.Event)
	Progress(wire.Progress)
	// Lost is called once for each time that the server goes away.
	Lost(error)
}

// Follow returns an operation once it is over. It waits out any absence of the server.
func (c *Client) Follow(ctx context.Context, operationID string, watcher Watcher) (wire.Operation, error) {
	f := follower{client: c, path: "/api/v1/operations/" + url.PathEscape(operationID) + "/events", watcher: watcher}
	for pause := firstPause; ; pause = min(2*pause, longestPause) {
		err := f.listen(ctx)
		switch {
		case err == nil:
			return f.operation, nil
		case ctx.Err() != nil:
			return f.operation, ctx.Err()
		case !Passing(err) && Status(err) < http.StatusInternalServerError && Status(err) != http.StatusTooManyRequests:
			return f.operation, err
		case !f.lost:
			f.lost, pause = true, firstPause
			watcher.Lost(err)
		}
		if err := clock.Sleep(ctx, pause); err != nil {
			return f.operation, err
		}
	}
}

type follower struct {
	client    *Client
	path      string
	watcher   Watcher
	position  int
	operation wire.Operation
	lost      bool
}

// listen reads one connection's server-sent events, and returns nil after the last of the operation.
func (f *follower) listen(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	watchdog := time.AfterFunc(silenceLimit, cancel)
	defer watchdog.Stop()
	header := http.Header{"Accept": {"text/event-stream"}}
	if f.position > 0 {
		header.Set("Last-Event-ID", strconv.Itoa(f.position))
	}
	body, err := f.client.open(ctx, http.MethodGet, f.path, header, nil)
	if err != nil {
		return err
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, maxReplyBytes)
	var name, data string
	for lines.Scan() {
		watchdog.Reset(silenceLimit)
		switch field, value, _ := strings.Cut(lines.Text(), ":"); {
		case field == "event":
			name = strings.TrimSpace(value)
		case field == "data":
			data += value + "\n"
		case lines.Text() == "":
			if err := f.dispatch(name, []byte(data)); err != nil || name == "end" {
				return err
			}
			name, data = "", ""
		}
	}
	if err = lines.Err(); err == nil {
		err = io.ErrUnexpectedEOF
	}
	return f.client.unanswered(err)
}

func (f *follower) dispatch(name string, data []byte) error {
	switch name {
	case "event":
		var event wire.Event
		if Unmarshal(data, &event) != nil {
			return f.client.Foreign()
		}
		f.position = event.Position
		f.watcher.Event(event)
	case "progress", "end":
		var progress wire.Progress
		if Unmarshal(data, &progress) != nil {
			return f.client.Foreign()
		}
		f.operation, f.lost = progress.Operation, false
		f.watcher.Progress(progress)
	}
	return nil
}
