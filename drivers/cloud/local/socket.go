package local

import (
	"context"
	"io"
	"net"

	"golang.org/x/crypto/ssh"
)

// forwardSocket joins a channel to a Unix socket of this host.
func forwardSocket(ctx context.Context, offer ssh.NewChannel) {
	var target struct {
		Path     string
		Reserved []byte `ssh:"rest"`
	}
	if err := ssh.Unmarshal(offer.ExtraData(), &target); err != nil {
		_ = offer.Reject(ssh.ConnectionFailed, err.Error())
		return
	}
	socket, err := new(net.Dialer).DialContext(ctx, "unix", target.Path)
	if err != nil {
		_ = offer.Reject(ssh.ConnectionFailed, err.Error())
		return
	}
	defer socket.Close()
	channel, requests, err := offer.Accept()
	if err != nil {
		return
	}
	defer channel.Close()
	// Each direction ends by itself: Docker's clients close their input and go on reading.
	sent := make(chan struct{})
	go func() {
		defer close(sent)
		_, _ = io.Copy(socket, channel)
		_ = socket.(*net.UnixConn).CloseWrite()
	}()
	go func() {
		_, _ = io.Copy(channel, socket)
		_ = channel.CloseWrite()
		<-sent
		_ = channel.Close()
	}()
	ssh.DiscardRequests(requests) // until the channel closes
	<-sent
}
