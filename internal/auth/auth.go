// Package auth finds out who sent a request, and in what role.
package auth

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
)

// Role is what a caller may do. Each includes those before it.
type Role int

// NoRole is that of a stranger, and all that an open route asks for.
const (
	NoRole Role = iota
	Viewer
	Operator
	Admin
)

func (r Role) String() string { return [...]string{"none", "viewer", "operator", "admin"}[r] }

func roleNamed(name string) Role {
	for role := Viewer; role <= Admin; role++ {
		if role.String() == name {
			return role
		}
	}
	return NoRole
}

// Caller is who sent a request.
type Caller struct {
	// Name starts with the kind of credentials, as in user:clamp, token:ci or oidc:alice.
	Name string
	Role Role
}

type callerKey struct{}

// With returns a context that carries caller.
func With(ctx context.Context, caller Caller) context.Context {
	return context.WithValue(ctx, callerKey{}, caller)
}

// From returns the caller that ctx carries, or the zero Caller.
func From(ctx context.Context) Caller {
	caller, _ := ctx.Value(callerKey{}).(Caller)
	return caller
}

// These errors, unlike all others of Identify, do not mean that the credentials are wrong.
var (
	ErrNoCredentials = errors.New("no credentials")
	ErrBusy          = errors.New("too many passwords are waiting to be checked")
	ErrProviderDown  = errors.New("the identity provider cannot be asked")
)

// Authenticator checks credentials.
type Authenticator struct {
	passwords *passwords
	tokens    tokens
	provider  *provider
}

// New takes settings that have passed validation. It calls nobody.
func New(settings config.Auth) (a *Authenticator, err error) {
	a = &Authenticator{passwords: newPasswords(settings.Users), tokens: newTokens(settings.Tokens)}
	if settings.OIDC != nil {
		if a.provider, err = newProvider(*settings.OIDC); err != nil {
			return nil, err
		}
	}
	return a, nil
}

// Identify returns who sent a request. Its errors are for the log, not for the caller.
func (a *Authenticator) Identify(r *http.Request) (Caller, error) {
	if name, password, ok := r.BasicAuth(); ok {
		return a.passwords.identify(r.Context(), name, password)
	}
	scheme, token, _ := strings.Cut(r.Header.Get("Authorization"), " ")
	if scheme == "" {
		return Caller{}, ErrNoCredentials
	}
	if token = strings.TrimSpace(token); token == "" || !strings.EqualFold(scheme, "Bearer") {
		return Caller{}, errors.New("the Authorization header holds neither Basic credentials nor a bearer token")
	}
	if caller, found := a.tokens.identify(token); found {
		return caller, nil
	}
	if isJWT := strings.Count(token, ".") == 2; isJWT && a.provider != nil {
		return a.provider.identify(r.Context(), token)
	}
	return Caller{}, errors.New("unknown token")
}
