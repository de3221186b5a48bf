package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAuthProblems(t *testing.T) {
	hash := strings.Repeat("ab", 32)
	for content, want := range map[string][]string{
		"auth: {}\ntls: {cert_file: c}": {"auth lets nobody in", "tls needs cert_file and key_file"},
		"auth: {users: {a: {password_hash: hunter2, role: root}, 'b:c': {}}}": {
			"auth.users.a.password_hash must be a bcrypt hash", "auth.users.a.role must be viewer, operator or admin", "without a colon",
		},
		"auth: {tokens: {a: {sha256: hunter2}, b: {sha256: " + hash + "}, c: {sha256: " + strings.ToUpper(hash) + "}}}": {
			"auth.tokens.a.sha256 must be 64 hex digits", "auth.tokens.a.role must", "auth.tokens.c has the same sha256 as b",
		},
		"auth: {oidc: {issuer: 'http://id.example.org'}}": {"issuer must start with https://", "audience must be given", "roles must map"},
		"auth: {oidc: {roles: {ops: boss}}}":              {"issuer must be a URL", "auth.oidc.roles.ops must be viewer"},
	} {
		_, err := load(t, content)
		for _, problem := range want {
			require.ErrorContains(t, err, problem)
		}
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
