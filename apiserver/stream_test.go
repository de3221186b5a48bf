package apiserver

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/store"
)

type stream struct {
	*bufio.Reader
	t      *testing.T
	status int
	hangUp func() error
}

func openStream(t *testing.T, url, lastEventID string) stream {
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	t.Cleanup(cancel)
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	require.NoError(t, err)
	request.Header.Set("Accept", "text/event-stream")
	request.Header.Set("Last-Event-ID", lastEventID)
	reply, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(request) //nolint:bodyclose // The end of ctx closes it.
	require.NoError(t, err)
	return stream{bufio.NewReader(reply.Body), t, reply.StatusCode, reply.Body.Close}
}

// next returns one server-sent event, and passes over comments.
func (s stream) next() (event string) {
	for !strings.HasSuffix(event, "\n\n") {
		line, err := s.ReadString('\n')
		require.NoError(s.t, err)
		if !strings.HasPrefix(line, ":") {
			event = strings.TrimLeft(event+line, "\n")
		}
	}
	return event
}

func (s stream) rest() string {
	rest, err := io.ReadAll(s)
	require.NoError(s.t, err)
	return string(rest)
}

func TestStreamFollowsAnOperationToItsEnd(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := httptest.NewUnstartedServer(f.handler)
	server.Config.WriteTimeout = time.Nanosecond // a stream must not mind
	server.Start()
	t.Cleanup(server.Close)
	id := f.begin("loop")
	url := server.URL + "/api/v1/operations/" + id + "/events"

	live := openStream(t, url, "")
	assert.Regexp(t, `^event: progress\ndata: .*"node":"app","state":"waiting"`, live.next())
	f.step(id, store.StepStarted, "app", "Start app")
	assert.Regexp(t, `^event: event\nid: 1\ndata: .*"type":"started".*"Start app"}\n\n$`, live.next())
	assert.Regexp(t, `^event: progress\ndata: .*"node":"app","state":"running"`, live.next())
	f.step(id, store.Note, "base", "two\nlines")
	f.step(id, store.InstanceDone, "app", "app is done")
	f.finish(id)
	const ending = `event: progress\n.*\n\nevent: end\ndata: .*"status":"succeeded".*"node":"app","state":"done".*\n\n$`
	assert.Regexp(t, `id: 2\ndata: .*two\\nlines"}\n(?s:.*)id: 3\n(?s:.*)`+ending, live.rest())

	for query, lastEventID := range map[string]string{"?after=2": "", "?after=1": "2", "?node=app": "1"} {
		assert.Regexp(t, `^event: event\nid: 3\n.*\n\n`+ending, openStream(t, url+query, lastEventID).rest(), query)
	}
	f.expect(http.StatusBadRequest, http.MethodGet, url[len(server.URL):], "", "Accept", "text/event-stream", "Last-Event-ID", "x")
	f.expect(http.StatusNotFound, http.MethodGet, "/api/v1/operations/x/events", "", "Accept", "text/event-stream")
}

func TestStreamsAreLimitedAndEndOnShutdown(t *testing.T) {
	t.Parallel()
	f := newFixture(t)
	server := httptest.NewServer(f.handler)
	t.Cleanup(server.Close)
	url := server.URL + "/api/v1/operations/" + f.begin("loop") + "/events"

	var open []stream
	for range 200 {
		s := openStream(t, url, "")
		require.Equal(t, http.StatusOK, s.status)
		open = append(open, s)
	}
	assert.Equal(t, http.StatusTooManyRequests, openStream(t, url, "").status)
	require.NoError(t, open[0].hangUp())
	require.Eventually(t, func() bool { return openStream(t, url, "").status == http.StatusOK }, time.Minute, 10*time.Millisecond)

	require.NoError(t, server.Config.Shutdown(t.Context()))
	assert.NotContains(t, open[1].rest(), "event: end")
}
