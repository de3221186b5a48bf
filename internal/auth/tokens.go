package auth

import (
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
)

// NewToken returns a new API token, and the hash of it that goes into the configuration.
func NewToken() (token, sha256Hex string) {
	token = "lw_" + rand.Text()
	return token, hashToken(token)
}

func hashToken(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:])
}

// tokens holds callers by the hash of their token.
type tokens map[string]Caller

func newTokens(configured map[string]config.Token) tokens {
	t := tokens{}
	for name, token := range configured {
		t[strings.ToLower(token.SHA256)] = Caller{Name: "token:" + name, Role: roleNamed(token.Role)}
	}
	return t
}

// identify compares with every hash, so that its time says nothing about any of them.
func (t tokens) identify(token string) (caller Caller, found bool) {
	sent := []byte(hashToken(token))
	for hash, holder := range t {
		if subtle.ConstantTimeCompare(sent, []byte(hash)) == 1 {
			caller, found = holder, true
		}
	}
	return caller, found
}
