package process

import (
	"context"
	"crypto/tls"
	"fmt"
	"iter"
	"net"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/clock"
)

const (
	loopback = "127.0.0.1"
	// settleTime is how long a process with no HTTP check must last to count as ready.
	settleTime = time.Second
)

// Await polls the replicas' health. A command probe is never run, since the
// blueprint would choose the program; such a replica is ready once it has settled.
func (r *Runtime) Await(ctx context.Context, c runtime.Component, report func(runtime.Status)) ([]string, error) {
	client := &http.Client{
		// As with a kubelet: the check is of health, not identity, and a redirect is an answer.
		Transport:     &http.Transport{DisableKeepAlives: true, TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
	var reported runtime.Status
	for range polls(ctx) {
		var (
			status    runtime.Status
			addresses []string
		)
		for _, each := range r.replicas(c) {
			rec, err := each.load()
			if err != nil {
				return nil, err
			}
			address := net.JoinHostPort(loopback, strconv.Itoa(rec.Port))
			waiting := readiness(ctx, client, c.Readiness, address, rec.Started)
			if !rec.Process.Running() {
				return nil, each.exitError(ctx, rec, r.options.FailureLog)
			}
			if waiting != "" {
				status.Waiting = waiting
				continue
			}
			status.Ready++
			if len(c.Ports) > 0 || c.Readiness != nil {
				addresses = append(addresses, address)
			}
		}
		if status.Ready == c.Replicas {
			for _, each := range r.replicas(c) {
				each.noteReady()
			}
			return addresses, nil
		}
		if status != reported && ctx.Err() == nil {
			reported = status
			report(status)
		}
	}
	return nil, ctx.Err()
}

// readiness returns what a replica is waiting for, or "" if it is ready.
func readiness(ctx context.Context, client *http.Client, probe *runtime.Probe, address string, started time.Time) string {
	if probe == nil || probe.Command != nil {
		if time.Since(started) < settleTime {
			return "waiting to see that the process stays up"
		}
		return ""
	}
	scheme := "http"
	if probe.HTTPS {
		scheme = "https"
	}
	ctx, cancel := context.WithTimeout(ctx, probe.Timeout)
	defer cancel()
	waiting := "waiting for the health check GET " + probe.Path
	// The slash ends the authority, whatever the path holds.
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, scheme+"://"+address+"/"+strings.TrimPrefix(probe.Path, "/"), nil)
	if err != nil {
		return waiting + ", which is no valid path"
	}
	response, err := client.Do(request)
	if err != nil {
		return waiting
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusBadRequest {
		return fmt.Sprintf("%s, which answers %d", waiting, response.StatusCode)
	}
	return ""
}

// polls yields at once, and then ever more slowly, until ctx ends.
func polls(ctx context.Context) iter.Seq[struct{}] {
	return func(yield func(struct{}) bool) {
		for pause := 5 * time.Millisecond; yield(struct{}{}); pause = min(pause*3/2, 250*time.Millisecond) {
			if clock.Sleep(ctx, pause) != nil {
				return
			}
		}
	}
}
