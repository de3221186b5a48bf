package policytest

import "net/http"

// RequireBasicAuth makes the engine answer 401 to look-ups with other credentials.
func (e *Engine) RequireBasicAuth(username, password string) {
	request := http.Request{Header: http.Header{}}
	request.SetBasicAuth(username, password)
	e.RequireHeader("Authorization", request.Header.Get("Authorization"))
}

// RequireHeader makes the engine answer 401 to look-ups unless a header, such as ClientAuth, has this value.
func (e *Engine) RequireHeader(name, value string) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.headers.Set(name, value)
}

// SetDown makes the engine drop its listeners and answer 503 to everything, or stop doing so.
func (e *Engine) SetDown(down bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.down = down
	e.SetNotificationsDown(down)
}

// SetNotificationsDown is SetDown for listeners only: look-ups still work.
func (e *Engine) SetNotificationsDown(down bool) { e.feed.setDown(down) }

// DropConnections breaks every websocket and every poll that is waiting. Listeners may come back at once.
func (e *Engine) DropConnections() { e.feed.drop() }

// SetEmpty makes the engine answer every look-up with 200 and no policies, or stop doing so.
func (e *Engine) SetEmpty(empty bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.empty = empty
}

// SetFailing makes the engine answer 500 when it is asked for this id, or stop
// doing so. A look-up by pattern still returns the policy.
func (e *Engine) SetFailing(id string, failing bool) {
	e.mu.Lock()
	defer e.mu.Unlock()
	e.failing[id] = failing
}
