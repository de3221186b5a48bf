package secrets

import (
	"crypto/subtle"
	"encoding/hex"
	"strings"

	"github.com/loopwright/loopwright/drivers/kv"
)

// BindingToken lets one component, and no later one of its name, read its keys from config binding.
func (v *Vault) BindingToken(claim kv.Claim) string {
	return claim.Owner + "." + hex.EncodeToString(v.Derive("config binding token", claim.Name, claim.Owner)[:16])
}

// BearerOf returns the owner that a token was made for, or "" if it is not a token for that name.
func (v *Vault) BearerOf(name, token string) (owner string) {
	owner, _, _ = strings.Cut(token, ".")
	if subtle.ConstantTimeCompare([]byte(token), []byte(v.BindingToken(kv.Claim{Name: name, Owner: owner}))) != 1 {
		return ""
	}
	return owner
}
