package auth

import (
	"context"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/bcrypt"

	"github.com/loopwright/loopwright/internal/config"
)

func identify(t *testing.T, a *Authenticator, authorization string) (Caller, error) {
	request := httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/", nil)
	request.Header.Set("Authorization", authorization)
	return a.Identify(request)
}

func basic(credentials string) string {
	return "Basic " + base64.StdEncoding.EncodeToString([]byte(credentials))
}

func TestCredentials(t *testing.T) {
	longest := strings.Repeat("x", maxPasswordBytes)
	users := map[string]config.User{}
	for name, password := range map[string]string{"clamp": "pä:ss ", "long": longest} {
		hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
		require.NoError(t, err)
		users[name] = config.User{PasswordHash: string(hash), Role: "operator"}
	}
	token, hash := NewToken()
	a, err := New(config.Auth{Users: users, Tokens: map[string]config.Token{
		"ci": {SHA256: strings.ToUpper(hash), Role: "admin"}, "unset": {SHA256: hashToken(""), Role: "admin"},
	}})
	require.NoError(t, err)

	for header, want := range map[string]Caller{
		basic("clamp:pä:ss "): {"user:clamp", Operator}, basic("long:" + longest): {"user:long", Operator},
		"Bearer " + token: {"token:ci", Admin}, "bearer  " + token: {"token:ci", Admin},
	} {
		got, err := identify(t, a, header)
		require.NoError(t, err, header)
		assert.Equal(t, want, got)
	}
	for _, header := range []string{
		"", "Basic", "Basic !", basic("clamp"), basic("clamp:"), basic("clamp:pä:ss"), basic("Clamp:pä:ss "), basic("long:" + longest + "x"),
		basic("nobody:pä:ss "), basic("nobody:" + longest), "Bearer", "Bearer ", "Bearer " + hash, "Bearer a.b.c", token, "Digest " + token,
	} {
		got, err := identify(t, a, header)
		require.Error(t, err, header)
		assert.Zero(t, got, header)
	}
}

func TestHashPassword(t *testing.T) {
	hash, err := HashPassword("correct horse")
	require.NoError(t, err)
	require.NoError(t, bcrypt.CompareHashAndPassword([]byte(hash), []byte("correct horse")))
	for password, problem := range map[string]string{"": "empty", "a\nb": "one line", strings.Repeat("é", 37): "72 bytes"} {
		_, err := HashPassword(password)
		assert.ErrorContains(t, err, problem)
	}
}

// slowPasswords has the user clamp, whose password is "right". A hash takes a second.
func slowPasswords() (p *passwords, hashed *atomic.Int32) {
	p, hashed = newPasswords(map[string]config.User{"clamp": {PasswordHash: "right", Role: "viewer"}}), new(atomic.Int32)
	p.hashing = make(chan struct{}, 1)
	p.compare = func(hash, password []byte) error {
		hashed.Add(1)
		<-time.After(time.Second)
		if string(hash) != string(password) {
			return bcrypt.ErrMismatchedHashAndPassword
		}
		return nil
	}
	return p, hashed
}

func signIn(ctx context.Context, p *passwords, name, password string) error {
	_, err := p.identify(ctx, name, password)
	return err
}

func TestOnlyRightPasswordsAreRememberedAndNotForLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, hashed := slowPasswords()
		var polls sync.WaitGroup
		for range 50 {
			polls.Go(func() { assert.NoError(t, signIn(t.Context(), p, "clamp", "right")) })
		}
		polls.Wait()
		assert.EqualValues(t, 1, hashed.Swap(0), "hashes for a crowd with the same password")

		for range 2 {
			require.ErrorIs(t, signIn(t.Context(), p, "clamp", "wrong"), errWrongPassword)
			require.ErrorIs(t, signIn(t.Context(), p, "nobody", "right"), errWrongPassword)
		}
		assert.EqualValues(t, 4, hashed.Swap(0), "an unknown user costs as much as a wrong password")

		<-time.After(rememberFor)
		require.NoError(t, signIn(t.Context(), p, "clamp", "right"))
		assert.EqualValues(t, 1, hashed.Load())
	})
}

func TestManyWrongPasswordsDoNotHoldUpAKnownClient(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p, hashed := slowPasswords()
		require.NoError(t, signIn(t.Context(), p, "clamp", "right"))
		hashed.Store(0)
		outcomes := make(chan error, 20)
		for i := range cap(outcomes) {
			go func() { outcomes <- signIn(t.Context(), p, "clamp", fmt.Sprint(i)) }()
		}
		synctest.Wait()
		require.NoError(t, signIn(t.Context(), p, "clamp", "right"))
		assert.EqualValues(t, 1, hashed.Load(), "hashes under way")

		var all []error
		for range cap(outcomes) {
			all = append(all, <-outcomes)
		}
		assert.Contains(t, all, ErrBusy)
		assert.NotContains(t, all, nil)
	})
}
