package local

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"time"

	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/internal/clock"
)

const (
	loginTimeout        = 30 * time.Second
	folderCheckInterval = 2 * time.Second
	acceptPause         = 100 * time.Millisecond
)

// server is the SSH server of one machine.
type server struct {
	machine
	config   *ssh.ServerConfig
	children *children
}

// Serve is the machine in dir, which Start has prepared, until ctx ends or the
// folder is deleted. Then it ends all that was started through it. It must have
// the process to itself, since it takes every child for the machine's.
func Serve(ctx context.Context, dir string) error {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return err
	}
	s := server{machine: machine{dir: dir}}
	if s.config, err = s.sshConfig(); err != nil {
		return fmt.Errorf("%s is not the folder of a local machine: %w", dir, err)
	}
	self, err := proc.Inspect(os.Getpid())
	if err != nil {
		return err
	}
	// A sandbox may refuse, and then the mark must do alone.
	_ = adoptOrphans()
	s.children = watchChildren()

	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(loopback, "0"))
	if err != nil {
		return err
	}
	if err := s.save(portFile, listener.Addr().(*net.TCPAddr).Port); err != nil {
		return errors.Join(err, listener.Close())
	}
	ctx, stop := context.WithCancel(ctx)
	go s.accept(ctx, listener)
	s.awaitRemoval(ctx)
	stop()
	return errors.Join(listener.Close(), s.endGuests(context.WithoutCancel(ctx), self.Identity))
}

// awaitRemoval notices a deleted data directory, after which no Release would find the machine.
func (s server) awaitRemoval(ctx context.Context) {
	for clock.Sleep(ctx, folderCheckInterval) == nil {
		if _, err := os.Stat(s.dir); errors.Is(err, fs.ErrNotExist) {
			return
		}
	}
}

func (m machine) sshConfig() (*ssh.ServerConfig, error) {
	loginKey, err := m.key(loginKeyFile)
	if err != nil {
		return nil, err
	}
	hostKey, err := m.key(hostKeyFile)
	if err != nil {
		return nil, err
	}
	config := &ssh.ServerConfig{PublicKeyCallback: func(_ ssh.ConnMetadata, offered ssh.PublicKey) (*ssh.Permissions, error) {
		if !bytes.Equal(offered.Marshal(), loginKey.PublicKey().Marshal()) {
			return nil, errors.New("not this machine's key")
		}
		return &ssh.Permissions{}, nil
	}}
	config.AddHostKey(hostKey)
	return config, nil
}

func (s server) accept(ctx context.Context, listener net.Listener) {
	for {
		if conn, err := listener.Accept(); err == nil {
			go s.connection(ctx, conn)
		} else if clock.Sleep(ctx, acceptPause) != nil { // a lack of descriptors passes
			return
		}
	}
}

func (s server) connection(ctx context.Context, conn net.Conn) {
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = conn.SetDeadline(time.Now().Add(loginTimeout))
	_, channels, requests, err := ssh.NewServerConn(conn, s.config)
	if err != nil {
		return
	}
	_ = conn.SetDeadline(time.Time{})
	go ssh.DiscardRequests(requests)
	for offer := range channels {
		switch offer.ChannelType() {
		case "session":
			go s.session(offer)
		case "direct-streamlocal@openssh.com":
			go forwardSocket(ctx, offer)
		default:
			_ = offer.Reject(ssh.UnknownChannelType, "a local machine has only sessions and Unix sockets")
		}
	}
}
