package ssh

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"

	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/internal/fault"
)

// Client is one connection to a machine. It is safe for concurrent use, though
// OpenSSH by default allows only ten scripts and uploads at a time on each.
type Client struct {
	ssh     *ssh.Client
	link    *link
	address string
	user    string
	shell   Shell
	// directory is clean and has forward slashes. "." is the home.
	directory string
}

// Dial logs in to a machine. The context bounds only that. An error that
// wraps ErrHostKey is permanent, and one that wraps ErrLogin is not.
func Dial(ctx context.Context, target Target) (*Client, error) {
	c := &Client{address: target.Address, user: target.User, shell: cmp.Or(target.Shell, POSIX)}
	if err := c.connect(ctx, target); err != nil {
		return nil, fmt.Errorf("log in to %s as %s: %w", target.Address, target.User, err)
	}
	return c, nil
}

func (c *Client) connect(ctx context.Context, target Target) (err error) {
	if c.shell != POSIX && c.shell != PowerShell {
		return fault.Permanentf("the shell %q is neither %s nor %s", c.shell, POSIX, PowerShell)
	}
	if _, _, err := net.SplitHostPort(target.Address); err != nil {
		return fault.Permanentf("the address must be host:port: %w", err)
	}
	if c.directory, err = c.shell.clean(target.Directory); err != nil {
		return err
	}
	login, err := newLogin(target)
	if err != nil {
		return fault.Permanent(err)
	}
	trust, err := newTrust(target)
	if err != nil {
		return fault.Permanent(err)
	}
	err = c.handshake(ctx, target, login, trust)
	if errors.Is(err, errOtherKeyType) {
		err = c.handshake(ctx, target, login, trust)
	}
	return err
}

func (c *Client) handshake(ctx context.Context, target Target, login []ssh.AuthMethod, trust *trust) (err error) {
	if c.link, err = dialLink(ctx, target.Address, target.KeepAlive); err != nil {
		return err
	}
	config := &ssh.ClientConfig{
		User: target.User, Auth: login, HostKeyAlgorithms: trust.algorithms(),
		HostKeyCallback: func(_ string, _ net.Addr, shown ssh.PublicKey) error { return trust.verify(ctx, shown) },
	}
	c.ssh, err = await(ctx, func() (*ssh.Client, error) {
		conn, channels, requests, err := ssh.NewClientConn(c.link, target.Address, config)
		if err != nil {
			return nil, handshakeError(err, trust.verified.Load())
		}
		return ssh.NewClient(conn, channels, requests), nil
	})
	if err != nil {
		_ = c.link.Close()
		return err
	}
	go c.link.keepAlive(c.ssh)
	return nil
}

// handshakeError takes any failure after the host key, unless the network's, for a refusal: the library has no error for one.
func handshakeError(err error, hostVerified bool) error {
	_, network := errors.AsType[net.Error](err)
	if !hostVerified || network || errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return err
	}
	return fmt.Errorf("%w; check the user, and the key or password: %w", ErrLogin, err)
}

// Close ends the connection, and with it the scripts that still run.
func (c *Client) Close() error {
	if err := c.ssh.Close(); !errors.Is(err, net.ErrClosed) {
		return err
	}
	return nil
}

// DialSocket connects to a Unix socket on the machine. The connection has CloseWrite, but no deadlines.
func (c *Client) DialSocket(ctx context.Context, path string) (net.Conn, error) {
	conn, err := await(ctx, func() (net.Conn, error) { return c.ssh.Dial("unix", path) })
	if _, refused := errors.AsType[*ssh.OpenChannelError](err); refused {
		err = fmt.Errorf("%w; check that something listens there, that %s may use it, and that sshd allows forwarding", err, c.user)
	}
	if err != nil {
		// As a dial error, it tells fault.OutcomeKnown that nothing was sent.
		return nil, &net.OpError{Op: "dial", Net: "unix", Err: c.failed(ctx, "reach "+path, err)}
	}
	return conn, nil
}

// failed says what could not be done, and prefers the cause to its symptom.
func (c *Client) failed(ctx context.Context, action string, err error) error {
	return fmt.Errorf("%s on %s: %w", action, c.address, cmp.Or(ctx.Err(), c.link.lost(), err))
}

// await gives a context to a call of the library, which has none. What the call opens too late is closed.
func await[T io.Closer](ctx context.Context, open func() (T, error)) (T, error) {
	type result struct {
		opened T
		err    error
	}
	var none T
	if err := ctx.Err(); err != nil {
		return none, err
	}
	results := make(chan result)
	go func() {
		opened, err := open()
		select {
		case results <- result{opened, err}:
		case <-ctx.Done():
			if err == nil {
				_ = opened.Close()
			}
		}
	}()
	select {
	case r := <-results:
		return r.opened, r.err
	case <-ctx.Done():
		return none, ctx.Err()
	}
}

// channel is a session with its three streams.
type channel struct {
	*ssh.Session
	stdin          io.WriteCloser
	stdout, stderr io.Reader
}

func (c *Client) open(ctx context.Context, start func(*ssh.Session) error) (channel, error) {
	return await(ctx, func() (ch channel, err error) {
		if ch.Session, err = c.ssh.NewSession(); err != nil {
			return ch, err
		}
		// These fail only on a session that has started.
		ch.stdin, _ = ch.StdinPipe()
		ch.stdout, _ = ch.StdoutPipe()
		ch.stderr, _ = ch.StderrPipe()
		if err = start(ch.Session); err != nil {
			_ = ch.Close()
		}
		return ch, err
	})
}

// release closes the channel without waiting, since even that blocks if the machine has stopped reading.
func (ch channel) release() { go ch.Close() }
