package embedded

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"
)

const (
	handshakeTimeout = 10 * time.Second
	acceptPause      = 100 * time.Millisecond
)

// RelayTLS ends TLS on a listener, until that is closed, and passes each connection on to the server.
// The server's own TLS would have its services, the Web UI and this process each need a client certificate.
func (s *Server) RelayTLS(ctx context.Context, listener net.Listener, settings *tls.Config) {
	settings = settings.Clone()
	settings.NextProtos = []string{"h2"} // gRPC clients insist
	for {
		conn, err := listener.Accept()
		switch {
		case errors.Is(err, net.ErrClosed):
			return
		case err != nil: // such as too many open files
			s.log.to.Warn("could not accept a connection", "error", err)
			time.Sleep(acceptPause)
		default:
			go s.relay(ctx, tls.Server(conn, settings))
		}
	}
}

func (s *Server) relay(ctx context.Context, outer *tls.Conn) {
	defer outer.Close()
	ctx, cancel := context.WithTimeout(ctx, handshakeTimeout)
	defer cancel()
	if err := outer.HandshakeContext(ctx); err != nil {
		s.log.to.Info("refused a connection", "client", outer.RemoteAddr(), "error", err)
		return
	}
	inner, err := new(net.Dialer).DialContext(ctx, "tcp", s.Address)
	if err != nil {
		return // the server is stopping
	}
	defer inner.Close()
	// gRPC never closes just one direction, so the end of either is the end of both.
	go func() {
		defer inner.Close()
		_, _ = io.Copy(inner, outer)
	}()
	_, _ = io.Copy(outer, inner)
}
