package apiserver

import (
	"errors"
	"log/slog"
	"net/http"
	"time"

	"github.com/gin-gonic/gin"
	"golang.org/x/time/rate"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/internal/telemetry"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	// anonymous is every caller of a server without authentication.
	anonymous = "anonymous"
	// whoAreYou is the deployment handler's message.
	whoAreYou = "Authentication required"

	maxLoggedRunes = 300
)

// Gate lets callers through by their role. The nil Gate lets everyone do everything.
type Gate struct {
	authenticator *auth.Authenticator
	log           *slog.Logger
	// logging keeps strangers from filling the log.
	logging rate.Sometimes
}

// NewGate returns a gate that logs those whom it turns away.
func NewGate(authenticator *auth.Authenticator, log *slog.Logger) *Gate {
	return &Gate{authenticator: authenticator, log: log, logging: rate.Sometimes{First: 100, Interval: time.Second}}
}

// Protect is for a handler whose routes are not ours: a viewer may read, and only an admin may do more.
func (g *Gate) Protect(next http.Handler) http.Handler {
	if g == nil {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if _, refusal := g.admit(w.Header(), r, defaultRole(r.Method), false); refusal != nil {
			sendError(w, refusal)
			return
		}
		r = r.Clone(r.Context())
		r.Header.Del("Authorization") // Temporal's Web UI would pass it on
		next.ServeHTTP(w, r)
	})
}

// check comes before every handler of a router, and puts the caller into the request's context.
func (g *Gate) check(c *gin.Context) error {
	caller := auth.Caller{Name: anonymous, Role: auth.Admin}
	var refusal *web.Error
	if g != nil {
		needed := auth.Viewer // to learn that there is no such route
		if route := c.FullPath(); route != "" {
			needed = roleFor(c.Request.Method, asDescribed(route))
		}
		caller, refusal = g.admit(c.Writer.Header(), c.Request, needed, isLegacy(c.Request.URL.Path))
	}
	// Also if the role is too low, since the request's log line names the caller.
	c.Request = c.Request.WithContext(auth.With(c.Request.Context(), caller))
	if refusal != nil {
		c.Writer.Header().Del("Allow")
		return refusal
	}
	return nil
}

// admit returns the caller or a refusal, whose headers it sets in reply.
func (g *Gate) admit(reply http.Header, r *http.Request, needed auth.Role, legacy bool) (auth.Caller, *web.Error) {
	if needed == auth.NoRole {
		return auth.Caller{Name: anonymous}, nil
	}
	caller, err := g.authenticator.Identify(r)
	switch {
	case err == nil && caller.Role >= needed:
		return caller, nil
	case err == nil:
		refusal := web.Errorf(http.StatusForbidden, "this needs the role %s, and the role of %s is %s", needed, caller.Name, caller.Role)
		g.note(r, refusal)
		return caller, refusal
	case legacy || !errors.Is(err, auth.ErrNoCredentials): // where a challenge follows, a browser tries without first
		g.note(r, err)
	}
	switch {
	case errors.Is(err, auth.ErrBusy):
		reply.Set("Retry-After", "5")
		return caller, web.Errorf(http.StatusTooManyRequests, "%v: try again soon", auth.ErrBusy)
	case errors.Is(err, auth.ErrProviderDown):
		reply.Set("Retry-After", "5")
		return caller, web.Errorf(http.StatusServiceUnavailable, "%v; the server's log has the cause", auth.ErrProviderDown)
	case legacy:
		return caller, web.Errorf(http.StatusForbidden, whoAreYou)
	}
	reply.Add("WWW-Authenticate", `Basic realm="Loopwright", charset="UTF-8"`)
	reply.Add("WWW-Authenticate", `Bearer realm="Loopwright"`)
	return caller, web.Errorf(http.StatusUnauthorized, whoAreYou)
}

func (g *Gate) note(r *http.Request, cause error) {
	g.logging.Do(func() {
		ctx := r.Context()
		g.log.With(telemetry.Noted(ctx).Pairs(ctx)...).WarnContext(ctx, "request refused",
			"request", text.OneLine(r.Method+" "+r.URL.Path, maxLoggedRunes), "from", r.RemoteAddr, "cause", text.OneLine(cause.Error(), maxLoggedRunes))
	})
}
