package legacy

import (
	"cmp"
	"context"
	"fmt"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/drivers/policy/internal/notice"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/outbound"
)

const (
	pingInterval = 30 * time.Second
	// A larger frame ends the connection, and the catch-up of the next one makes up for it.
	maxFrameBytes = 16 << 20
)

type source struct {
	client       *outbound.Client
	pingInterval time.Duration
}

// NewSource returns the websocket at the endpoint's URL, whose scheme is ws, wss, http or https.
func NewSource(endpoint outbound.Endpoint) policy.Source {
	return source{outbound.New("the policy engine", endpoint), pingInterval}
}

// NotificationsURL is where the engine that New finds at engineURL has its websocket.
func NotificationsURL(engineURL string) (string, error) {
	address, err := url.Parse(apiURL(engineURL))
	if err != nil {
		return "", err
	}
	address.Scheme = strings.Replace(address.Scheme, "http", "ws", 1)
	if strings.HasSuffix(address.Path, "/api") {
		address = address.JoinPath("..")
	}
	return address.JoinPath("notifications").String(), nil
}

func (s source) Name() string { return s.client.URL() }

func (s source) Listen(ctx context.Context, listener policy.Listener) error {
	conn, err := s.client.Dial(ctx)
	if err != nil {
		return err
	}
	conn.SetReadLimit(maxFrameBytes)
	socket := &socket{conn: conn}
	alive, drop := context.WithCancelCause(ctx)
	var pinger sync.WaitGroup
	pinger.Go(func() { drop(socket.ping(alive, s.pingInterval)) })
	defer func() {
		drop(nil)
		_ = conn.CloseNow() // it may have broken already
		pinger.Wait()
	}()

	if err := listener.Connected(ctx); err != nil {
		return err
	}
	format := notice.Format{RemovedList: "removedPolicies", LoadedList: "loadedPolicies", Entry: readEntry}
	for {
		frame, err := socket.read(alive)
		if err != nil {
			return fmt.Errorf("the websocket at %s ended: %w", s.Name(), cmp.Or(context.Cause(alive), err))
		}
		understood, err := format.Deliver(ctx, listener, frame)
		if err == nil && !understood {
			err = listener.Connected(ctx)
		}
		if err != nil {
			return err
		}
	}
}

func readEntry(entry body.Object, removed bool) policy.Notice {
	id, version, _ := splitName(entry.Text("policyName"))
	if stated := entry.Text("versionNo"); digits.MatchString(stated) {
		version = stated
	}
	return policy.Notice{ID: id, Version: version, Removed: removed}
}

type socket struct {
	conn         *websocket.Conn
	readingSince atomic.Pointer[time.Time] // nil between reads
}

func (s *socket) read(ctx context.Context) ([]byte, error) {
	s.readingSince.Store(new(time.Now()))
	defer s.readingSince.Store(nil)
	_, frame, err := s.conn.Read(ctx)
	return frame, err
}

// ping returns when ctx ends, or the other side has stopped answering.
func (s *socket) ping(ctx context.Context, interval time.Duration) error {
	for {
		if err := clock.Sleep(ctx, interval); err != nil {
			return err
		}
		sent := time.Now()
		patience, cancel := context.WithTimeout(ctx, interval/2)
		err := s.conn.Ping(patience)
		cancel()
		// Only a read sees a pong, so one that is missed while the listener is busy proves nothing.
		if since := s.readingSince.Load(); err != nil && since != nil && since.Before(sent) {
			return fmt.Errorf("the policy engine did not answer a ping within %v", interval/2)
		}
	}
}
