package bench_test

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/loopwright/loopwright/tests/harness"
)

// caller keeps its connections, which the harness's client does not.
type caller struct {
	b    *testing.B
	http *http.Client
}

func newCaller(b *testing.B) caller {
	transport := &http.Transport{MaxIdleConnsPerHost: 256}
	b.Cleanup(transport.CloseIdleConnections)
	return caller{b, &http.Client{Transport: transport, Timeout: harness.Patience}}
}

// call requires a status of 2xx. The reply is decoded if into is not nil.
func (c caller) call(method, url, body string, into any) error {
	request, err := http.NewRequestWithContext(context.WithoutCancel(c.b.Context()), method, url, strings.NewReader(body))
	if err != nil {
		return err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	response, err := c.http.Do(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	if response.StatusCode >= http.StatusMultipleChoices {
		said, _ := io.ReadAll(response.Body)
		return fmt.Errorf("%s %s: %s: %s", method, url, response.Status, said)
	}
	if into != nil {
		return json.NewDecoder(response.Body).Decode(into)
	}
	_, err = io.Copy(io.Discard, response.Body)
	return err
}

// operate sends a PUT or a DELETE as CLAMP does, and polls until it has succeeded.
func (c caller) operate(method, url, body string, pollEvery time.Duration) error {
	var o harness.Operation
	if err := c.call(method, url, body, &o); err != nil {
		return err
	}
	status, deadline := o.Links.Status, time.Now().Add(harness.Patience)
	for ticks := time.Tick(pollEvery); time.Now().Before(deadline); {
		<-ticks
		if err := c.call(http.MethodGet, status, "", &o); err != nil || o.Status == "succeeded" {
			return err
		} else if o.Status != "processing" {
			break
		}
	}
	return fmt.Errorf("%s %s is %s: %s", method, url, o.Status, o.Error)
}

// installer returns a function that installs one more deployment of a blueprint.
func (c caller) installer(s *harness.Server, blueprint string, inputs harness.Inputs, pollEvery time.Duration) func(int) error {
	order := harness.Order(c.b, s.RegisterType(blueprint), inputs)
	return func(int) error {
		return c.operate(http.MethodPut, s.URL("/dcae-deployments/"+uuid.NewString()), order, pollEvery)
	}
}

// rate does some work a number of times, some at once, and returns how many that made a second.
func rate(b *testing.B, times, atOnce int, work func(n int) error) float64 {
	var (
		group errgroup.Group
		next  atomic.Int64
	)
	return float64(times) * 1000 / took(func() {
		for range atOnce {
			group.Go(func() error {
				for n := int(next.Add(1)) - 1; n < times; n = int(next.Add(1)) - 1 {
					if err := work(n); err != nil {
						return err
					}
				}
				return nil
			})
		}
		require.NoError(b, group.Wait())
	})
}
