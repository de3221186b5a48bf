package ssh

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"time"

	"golang.org/x/crypto/ssh"
)

const (
	defaultKeepAlive = 15 * time.Second
	missedKeepAlives = 4
	dialTimeout      = 30 * time.Second
)

// link is a connection that breaks when the machine falls silent. Any byte is
// a sign of life, so a reply that queues behind a slow transfer does no harm.
type link struct {
	net.Conn
	interval time.Duration
	alive    context.Context
	end      context.CancelCauseFunc
}

func dialLink(ctx context.Context, address string, interval time.Duration) (*link, error) {
	conn, err := (&net.Dialer{Timeout: dialTimeout}).DialContext(ctx, "tcp", address)
	if err != nil {
		return nil, err
	}
	if interval <= 0 {
		interval = defaultKeepAlive
	}
	l := &link{Conn: conn, interval: interval}
	l.alive, l.end = context.WithCancelCause(context.Background())
	return l, nil
}

func (l *link) Read(p []byte) (int, error) {
	silence := missedKeepAlives * l.interval
	_ = l.SetReadDeadline(time.Now().Add(silence))
	n, err := l.Conn.Read(p)
	if errors.Is(err, os.ErrDeadlineExceeded) {
		err = fmt.Errorf("the machine has been silent for %s: %w", silence, err)
	}
	if err != nil {
		l.end(fmt.Errorf("the connection was lost: %w", err))
		_ = l.Close() // frees writers
	}
	return n, err
}

func (l *link) Close() error {
	l.end(errors.New("the connection was closed"))
	return l.Conn.Close()
}

// lost returns why the connection is over, if it is.
func (l *link) lost() error { return context.Cause(l.alive) }

func (l *link) keepAlive(client *ssh.Client) {
	for {
		select {
		case <-l.alive.Done():
			return
		case <-time.After(l.interval):
			_, _, _ = client.SendRequest("keepalive@openssh.com", true, nil) // Read notices a failure
		}
	}
}
