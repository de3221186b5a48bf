package configbinding

import (
	"context"
	"math/rand/v2"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
)

const (
	// maxRereads leaves most of the store's connections to others when many polls wake together.
	maxRereads = 16
	// These bound the pause between a poll's attempts while the store is down.
	firstRetry, lastRetry = 500 * time.Millisecond, 8 * time.Second
	// replyTime is what a poll has, after its wait, to be answered in.
	replyTime = 2 * time.Minute
)

// poll repeats attempt until the client has something to learn, or the wait is over.
func (a *api) poll(c *gin.Context, wait time.Duration, attempt func() outcome) outcome {
	ctx, cancel := context.WithCancel(c.Request.Context())
	defer cancel()
	defer context.AfterFunc(a.lifeOf(c.Request), cancel)()
	outlastTimeouts(c.Writer, wait)
	expired := time.After(wait)

	// The watch comes before the read, so that no change falls between them.
	keysChanged := a.reader.Watch(ctx, c.Param("name"))
	var catalogChanged <-chan struct{}
	last, pause := attempt(), firstRetry
	for over := false; !over && (last.unmodified() || last.unanswered); {
		var retry <-chan time.Time
		if last.usedCatalog && catalogChanged == nil {
			catalogChanged, retry = a.reader.WatchCatalog(ctx), time.After(0)
		} else if last.unanswered || !last.staleSince.IsZero() {
			retry = time.After(pause + rand.N(pause))
		}
		select {
		case <-keysChanged:
			pause = firstRetry
		case <-catalogChanged:
		case <-retry:
			pause = min(2*pause, lastRetry)
		case <-expired:
			over = true // one more read, so that a 304 is true of the moment it is sent
		case <-ctx.Done():
			return last
		}
		select {
		case a.rereads <- struct{}{}:
			last = a.reread(attempt)
		case <-ctx.Done():
			return last
		}
	}
	return last
}

// reread gives back its place in rereads, even after a panic.
func (a *api) reread(attempt func() outcome) outcome {
	defer func() { <-a.rereads }()
	return attempt()
}

// outlastTimeouts has nothing to do on a writer that has no deadlines.
func outlastTimeouts(w http.ResponseWriter, wait time.Duration) {
	connection, deadline := http.NewResponseController(w), time.Now().Add(wait+replyTime)
	_ = connection.SetReadDeadline(deadline)
	_ = connection.SetWriteDeadline(deadline)
}

// lifeOf returns a context that ends when the request's server begins to shut
// down. The request's own does not, since the server means to wait for it.
func (a *api) lifeOf(r *http.Request) context.Context {
	server, _ := r.Context().Value(http.ServerContextKey).(*http.Server)
	if server == nil {
		return r.Context()
	}
	a.mu.Lock()
	defer a.mu.Unlock()
	if a.servers[server] == nil {
		life, end := context.WithCancel(context.Background())
		server.RegisterOnShutdown(end)
		a.servers[server] = life
	}
	return a.servers[server]
}
