package testbed

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"
)

// group is servers that work together.
type group struct {
	servers []*server
}

func (g *group) start(servers ...*server) error {
	for _, s := range servers {
		if err := s.start(); err != nil {
			return err
		}
		g.servers = append(g.servers, s)
	}
	return nil
}

// await polls until check passes, and gives up early if a server has died.
func (g *group) await(what string, check func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(context.Background(), patience)
	defer cancel()
	for {
		err := check(ctx)
		if err == nil {
			return nil
		}
		if i := slices.IndexFunc(g.servers, func(s *server) bool { return !s.running() }); i >= 0 {
			return fmt.Errorf("waiting for %s: %s has exited", what, g.servers[i].program)
		}
		select {
		case <-ctx.Done():
			return fmt.Errorf("waiting for %s: %w", what, err)
		case <-time.After(50 * time.Millisecond):
		}
	}
}

func (g *group) logOnFailure(t testing.TB) {
	t.Cleanup(func() {
		if !t.Failed() {
			return
		}
		var tails []string
		for _, s := range g.servers {
			tails = append(tails, s.logTail())
		}
		t.Log("server logs (LOOPWRIGHT_TESTBED_LOGS=DIR keeps them whole):\n" + strings.Join(tails, "\n"))
	})
}
