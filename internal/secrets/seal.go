package secrets

import (
	"bytes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"regexp"

	"golang.org/x/crypto/chacha20poly1305"
)

const sealPrefix = "loopwright-sealed:1:"

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// Derive returns 32 bytes that depend on the key and on every part of the
// purpose, and that tell nothing of the key.
func (v *Vault) Derive(purpose ...string) []byte {
	mac := hmac.New(sha256.New, v.key)
	for _, part := range purpose {
		fmt.Fprintf(mac, "%d:%s", len(part), part)
	}
	return mac.Sum(nil)
}

func (v *Vault) cipher(scope string) cipher.AEAD {
	aead, _ := chacha20poly1305.NewX(v.Derive("seal", scope)) // the key has the right length
	return aead
}

// seal gives the same result every time, so that repeating a write changes nothing.
func (v *Vault) seal(scope string, plain []byte) string {
	nonce := v.Derive("nonce", scope, string(plain))[:chacha20poly1305.NonceSizeX]
	return sealPrefix + base64.RawURLEncoding.EncodeToString(v.cipher(scope).Seal(nonce, nonce, plain, nil))
}

func (v *Vault) unseal(scope string, sealed []byte) (plain []byte, ok bool) {
	encoded, ok := bytes.CutPrefix(sealed, []byte(sealPrefix))
	if !ok {
		return nil, false
	}
	box, err := base64.RawURLEncoding.AppendDecode(nil, encoded)
	if err != nil || len(box) < chacha20poly1305.NonceSizeX {
		return nil, false
	}
	plain, err = v.cipher(scope).Open(nil, box[:chacha20poly1305.NonceSizeX], box[chacha20poly1305.NonceSizeX:], nil)
	return plain, err == nil
}

// SealJSON encrypts each string of a document that holds one of the secrets, and
// then the whole if a secret reaches beyond one string, as in JSON text that is
// itself a secret. Only UnsealJSON with the same scope can read the result.
func (v *Vault) SealJSON(scope string, document []byte, secrets *Set) []byte {
	if secrets.Empty() {
		return document
	}
	seal := func(part []byte) []byte { return []byte(`"` + v.seal(scope, part) + `"`) }
	sealed := jsonString.ReplaceAllFunc(document, func(literal []byte) []byte {
		var text string
		if json.Unmarshal(literal, &text) == nil && secrets.In(text) || secrets.In(string(literal)) {
			return seal(literal)
		}
		return literal
	})
	if secrets.reachBeyondStrings(string(document)) {
		return seal(sealed)
	}
	return sealed
}

// UnsealJSON undoes SealJSON, and adds what it reveals to found, unless that is
// nil. A string that was sealed for another scope stays as it is.
func (v *Vault) UnsealJSON(scope string, document []byte, found *Set) []byte {
	if !bytes.Contains(document, []byte(sealPrefix)) {
		return document
	}
	return jsonString.ReplaceAllFunc(document, func(literal []byte) []byte {
		plain, ok := v.unseal(scope, literal[1:len(literal)-1])
		if !ok {
			return literal
		}
		var text string
		if found != nil && json.Unmarshal(plain, &text) == nil {
			found.Add(text)
		}
		return v.UnsealJSON(scope, plain, found)
	})
}

// MaskJSON puts Mask in the place of all that is sealed, and needs no key.
func MaskJSON(document []byte) []byte {
	return jsonString.ReplaceAllFunc(document, func(literal []byte) []byte {
		if bytes.HasPrefix(literal[1:], []byte(sealPrefix)) {
			return []byte(`"` + Mask + `"`)
		}
		return literal
	})
}
