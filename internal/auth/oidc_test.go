package auth

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"maps"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-jose/go-jose/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/config"
)

// issuer is an identity provider on loopback, with one key at a time.
type issuer struct {
	*httptest.Server
	t     *testing.T
	key   atomic.Pointer[jose.JSONWebKey]
	down  atomic.Bool
	calls atomic.Int32
}

func newIssuer(t *testing.T) (*issuer, *Authenticator) {
	i := &issuer{t: t}
	i.rotate()
	i.Server = httptest.NewTLSServer(i)
	t.Cleanup(i.Close)
	caFile := filepath.Join(t.TempDir(), "ca.pem")
	require.NoError(t, os.WriteFile(caFile, pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: i.Certificate().Raw}), 0o600))
	a, err := New(config.Auth{OIDC: &config.OIDC{Issuer: i.URL, Audience: "loopwright", CAFile: caFile, Roles: map[string]string{"ops": "operator"}}})
	require.NoError(t, err)
	return i, a
}

func (i *issuer) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	i.calls.Add(1)
	var reply any = claims{"issuer": i.URL, "jwks_uri": i.URL + "/keys", "id_token_signing_alg_values_supported": []string{"ES256", "HS256", "none"}}
	if r.URL.Path == "/keys" {
		reply = jose.JSONWebKeySet{Keys: []jose.JSONWebKey{i.key.Load().Public()}}
	}
	if i.down.Load() {
		w.WriteHeader(http.StatusBadGateway)
	}
	assert.NoError(i.t, json.NewEncoder(w).Encode(reply))
}

func (i *issuer) rotate() {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	require.NoError(i.t, err)
	i.key.Store(&jose.JSONWebKey{Key: key, KeyID: rand.Text()})
}

// bearer returns the header of a good token, but for changes.
func (i *issuer) bearer(changes claims) string {
	all := claims{"iss": i.URL, "aud": []string{"other", "loopwright"}, "sub": "alice", "exp": time.Now().Add(time.Hour).Unix(), "roles": []string{"ops"}}
	maps.Copy(all, changes)
	maps.DeleteFunc(all, func(_ string, value any) bool { return value == nil })
	payload, err := json.Marshal(all)
	require.NoError(i.t, err)
	signer, err := jose.NewSigner(jose.SigningKey{Algorithm: jose.ES256, Key: i.key.Load()}, nil)
	require.NoError(i.t, err)
	signed, err := signer.Sign(payload)
	require.NoError(i.t, err)
	token, err := signed.CompactSerialize()
	require.NoError(i.t, err)
	return "Bearer " + token
}

func TestOnlyTheProvidersCurrentTokensForThisServerPass(t *testing.T) {
	i, a := newIssuer(t)
	caller, err := identify(t, a, i.bearer(nil))
	require.NoError(t, err)
	assert.Equal(t, Caller{"oidc:alice", Operator}, caller)

	stranger, _ := newIssuer(t)
	good, other := strings.Split(i.bearer(nil), "."), strings.Split(i.bearer(claims{"sub": "bob"}), ".")
	for name, header := range map[string]string{
		"expired":          i.bearer(claims{"exp": time.Now().Add(-time.Minute).Unix()}),
		"no expiry":        i.bearer(claims{"exp": nil}),
		"not yet valid":    i.bearer(claims{"nbf": time.Now().Add(time.Hour).Unix()}),
		"another audience": i.bearer(claims{"aud": "other"}),
		"another issuer":   i.bearer(claims{"iss": stranger.URL}),
		"no subject":       i.bearer(claims{"sub": nil}),
		"another key":      stranger.bearer(claims{"iss": i.URL}),
		"altered":          good[0] + "." + other[1] + "." + good[2],
		"unsigned":         "Bearer " + base64.RawURLEncoding.EncodeToString([]byte(`{"alg":"none"}`)) + "." + good[1] + ".",
	} {
		_, err := identify(t, a, header)
		require.Error(t, err, name)
		assert.NotErrorIs(t, err, ErrProviderDown, name)
	}
	assert.Zero(t, stranger.calls.Load())
}

func TestTheProviderMayBeDownAndMayChangeItsKey(t *testing.T) {
	i, a := newIssuer(t)
	check := func(header string) error {
		_, err := identify(t, a, header)
		return err
	}
	age := func() { a.provider.latest.Store(&discovery{verifier: a.provider.latest.Load().verifier}) }
	assert.Zero(t, i.calls.Load(), "calls before the first token")
	first := i.bearer(nil)
	i.down.Store(true)
	require.ErrorIs(t, check(first), ErrProviderDown)
	i.down.Store(false)
	require.NoError(t, check(first))

	i.rotate()
	second := i.bearer(nil)
	i.down.Store(true)
	age()
	require.NoError(t, check(first), "a known key needs no provider")
	require.ErrorIs(t, check(second), ErrProviderDown)
	i.down.Store(false)
	require.Eventually(t, func() bool { return check(second) == nil }, time.Minute, 10*time.Millisecond)

	i.rotate()
	require.Eventually(t, func() bool {
		age() // each time, since a discovery from before the rotation may only now be ending
		return check(second) != nil
	}, time.Minute, 10*time.Millisecond, "a withdrawn key is dropped unprompted")
}

func TestKeysAreStillKnownAfterARediscovery(t *testing.T) {
	i, a := newIssuer(t)
	token := i.bearer(nil)
	_, err := identify(t, a, token)
	require.NoError(t, err)
	old := &discovery{verifier: a.provider.latest.Load().verifier}
	a.provider.latest.Store(old)
	_, err = identify(t, a, token)
	require.NoError(t, err)
	require.Eventually(t, func() bool { return a.provider.latest.Load() != old }, time.Minute, 10*time.Millisecond)

	i.down.Store(true)
	_, err = identify(t, a, token)
	assert.NoError(t, err)
}

func TestRolesComeFromAClaim(t *testing.T) {
	var all claims
	require.NoError(t, json.Unmarshal([]byte(`{"sub": "7", "email": "a@example.org\n", "one": "ops", "list": ["staff", 1, "root", "ops"], "own": "admin",
		"realm": {"roles": ["ops"]}, "https://example.org/roles": ["staff"], "clients": {"lw.example": {"roles": ["root"]}}}`), &all))
	settings := config.OIDC{NameClaim: "email", Roles: map[string]string{"staff": "viewer", "ops": "operator", "root": "admin"}}
	for path, role := range map[string]Role{
		"one": Operator, "list": Admin, "realm.roles": Operator, "https://example.org/roles": Viewer, "clients.lw.example.roles": Admin,
		"own": NoRole, "realm": NoRole, "one.deeper": NoRole, "missing": NoRole,
	} {
		settings.RolesClaim = path
		caller, err := all.caller(settings)
		require.NoError(t, err)
		assert.Equal(t, Caller{"oidc:a@example.org", role}, caller, path)
	}
}
