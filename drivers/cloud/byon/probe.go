package byon

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/drivers/cloud"
)

const (
	probeTimeout = 5 * time.Second
	// maxGreetingBytes covers the lines that a server may send before its version.
	maxGreetingBytes = 16 << 10

	validationTimeout = 20 * time.Second
	probesAtOnce      = 64
)

// Validate objects only if no host answers, since a pool is expected to have some that are down.
func (d *Driver) Validate(ctx context.Context, template cloud.Template) []error {
	addresses, err := d.hostsOf(template)
	if err != nil {
		return []error{err}
	}
	ctx, cancel := share(ctx, validationTimeout, 0.9)
	defer cancel()
	probes, ctx := errgroup.WithContext(ctx)
	probes.SetLimit(probesAtOnce)
	answered := errors.New("a host answered") // ends the other probes
	problems, tried := make([]error, len(addresses)), 0
	for i, address := range addresses {
		tried++
		probes.Go(func() error {
			if problems[i] = probe(ctx, address); problems[i] == nil {
				return answered
			}
			return nil
		})
		if ctx.Err() != nil {
			break
		}
	}
	if probes.Wait() != nil {
		return nil
	}
	return []error{fmt.Errorf("no host of template %s answers (%d of %d tried); %s: %w", template.Name, tried, len(addresses), addresses[0], problems[0])}
}

// probe checks that an SSH server greets at the address. An open port alone may be a proxy's, or a hung host's.
func probe(ctx context.Context, address string) error {
	ctx, cancel := context.WithTimeout(ctx, probeTimeout)
	defer cancel()
	conn, err := new(net.Dialer).DialContext(ctx, "tcp", address)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()

	// Some servers wait for the client's version. If this fails, so does the read.
	_, _ = io.WriteString(conn, "SSH-2.0-loopwright_probe\r\n")
	for lines := bufio.NewScanner(io.LimitReader(conn, maxGreetingBytes)); lines.Scan(); {
		if strings.HasPrefix(lines.Text(), "SSH-") {
			return nil
		}
	}
	return errors.New("the port is open, but no SSH server greeted there")
}
