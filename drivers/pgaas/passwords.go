package pgaas

import (
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"
)

// Passwords gives the password of each of a database's logins. They must be
// printable ASCII, which SCRAM takes as it is.
type Passwords func(login string) string

// CloudifyKey is what Cloudify's pgaas plugin made a server's passwords from.
type CloudifyKey struct {
	Private []byte
	// Salts holds the last line of a database's salt file, by its name in lower case.
	Salts map[string]string
}

// Passwords returns those that Cloudify gave to the logins of a database.
func (k CloudifyKey) Passwords(database Name) Passwords {
	salt := strings.TrimSpace(k.Salts[strings.ToLower(string(database))])
	if salt != "" {
		salt += "\n" // the plugin hashed the line with its end
	}
	return func(login string) string {
		sum := sha256.Sum256(append([]byte(login+salt), k.Private...))
		return hex.EncodeToString(sum[:])
	}
}

// verifier is a password as PostgreSQL stores it (RFC 5803). It is sent in the
// password's place, since servers may log statements.
func verifier(password string) (string, error) {
	const iterations = 4096
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // it never fails
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	if err != nil {
		return "", err
	}
	key := func(purpose string) []byte {
		mac := hmac.New(sha256.New, salted)
		mac.Write([]byte(purpose))
		return mac.Sum(nil)
	}
	stored, encode := sha256.Sum256(key("Client Key")), base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(stored[:]), encode(key("Server Key"))), nil
}
