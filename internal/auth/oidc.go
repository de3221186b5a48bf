package auth

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"golang.org/x/sync/singleflight"
	"golang.org/x/time/rate"

	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
)

const (
	providerTimeout = 10 * time.Second
	// rediscoverAfter bounds how long a key that the provider has withdrawn is believed.
	rediscoverAfter  = 15 * time.Minute
	maxProviderBytes = 1 << 20
)

// provider checks the tokens of an OpenID Connect provider, which it first calls when one arrives.
type provider struct {
	settings    config.OIDC
	client      *http.Client
	discovering singleflight.Group
	latest      atomic.Pointer[discovery]
}

type discovery struct {
	verifier *oidc.IDTokenVerifier
	at       time.Time
}

func newProvider(settings config.OIDC) (*provider, error) {
	trust, err := certs.Trust("auth.oidc", settings.CAFile)
	if err != nil {
		return nil, err
	}
	transport := http.DefaultTransport.(*http.Transport).Clone()
	transport.TLSClientConfig = trust
	paced := pacedTransport{transport, rate.NewLimiter(rate.Every(time.Second), 10)}
	return &provider{settings: settings, client: &http.Client{Transport: paced, Timeout: providerTimeout}}, nil
}

func (p *provider) identify(ctx context.Context, raw string) (Caller, error) {
	verifier, err := p.verifier(ctx, raw)
	if err != nil {
		return Caller{}, fmt.Errorf("%w: %w", ErrProviderDown, err)
	}
	token, err := verifier.Verify(ctx, raw)
	if keysUnavailable(err) {
		return Caller{}, fmt.Errorf("%w: %w", ErrProviderDown, err)
	} else if err != nil {
		return Caller{}, err
	}
	var all claims
	if err := token.Claims(&all); err != nil {
		return Caller{}, err
	}
	return all.caller(p.settings)
}

// keysUnavailable goes by words, since the library tells this failure from a bad signature in no other way.
func keysUnavailable(err error) bool {
	return err != nil && strings.HasPrefix(err.Error(), "failed to verify signature: fetching keys")
}

// verifier waits only for the first discovery. Later ones happen aside, and change nothing if they fail.
func (p *provider) verifier(ctx context.Context, raw string) (*oidc.IDTokenVerifier, error) {
	discover := func() (any, error) { return nil, p.discover(context.WithoutCancel(ctx), raw) }
	if known := p.latest.Load(); known != nil {
		if time.Since(known.at) > rediscoverAfter {
			p.discovering.DoChan("", discover)
		}
		return known.verifier, nil
	}
	if _, err, _ := p.discovering.Do("", discover); err != nil {
		return nil, err
	}
	return p.latest.Load().verifier, nil
}

// discover tries a token on the new verifier, which fetches no keys before that.
// Otherwise it could replace one that knows them just before the provider goes down.
func (p *provider) discover(ctx context.Context, raw string) error {
	found, err := oidc.NewProvider(oidc.ClientContext(ctx, p.client), p.settings.Issuer)
	if err != nil {
		return err
	}
	verifier := found.Verifier(&oidc.Config{ClientID: p.settings.Audience})
	if _, err := verifier.Verify(ctx, raw); keysUnavailable(err) {
		return err
	}
	p.latest.Store(&discovery{verifier, time.Now()})
	return nil
}

// pacedTransport spares the provider, whose keys are fetched anew for any token that no known key has signed.
type pacedTransport struct {
	next    http.RoundTripper
	limiter *rate.Limiter
}

func (t pacedTransport) RoundTrip(r *http.Request) (*http.Response, error) {
	if err := t.limiter.Wait(r.Context()); err != nil {
		return nil, err
	}
	response, err := t.next.RoundTrip(r)
	if err == nil {
		response.Body = http.MaxBytesReader(nil, response.Body, maxProviderBytes)
	}
	return response, err
}
