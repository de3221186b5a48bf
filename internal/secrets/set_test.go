package secrets_test

import (
	"encoding/json"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func TestMasking(t *testing.T) {
	for _, test := range []struct{ secret, text, want string }{
		{"1", "exited with 1 at 10.0.0.1", "exited with 1 at 10.0.0.1"},
		{"a", "a", "********"},
		{"admin", "administrator me:admin@host", "administrator me:********@host"},
		{"hunter2", "xhunter2hunter2", "x****************"},
		{"a b/c&d=e", `?p=a+b%2Fc%26d%3De /a%20b%2Fc&d=e "a b/c\u0026d=e"`, `?p=******** /******** "********"`},
		{"open-sesame", "b3Blbi1zZXNhbWU= Basic bWU6b3Blbi1zZXNhbWU= dTpvcGVuLXNlc2FtZQ==", "******** Basic bWU6******** dTp********Q=="},
		{"open-sesame", "it said open-ses… and ope…", "it said ********… and ope…"},
		{"two  spaces", "two spaces", "********"},
	} {
		var touched secrets.Set
		touched.Add(test.secret)
		assert.Equal(t, test.want, touched.Masked(test.text))
	}
}

func TestAShortSecretSealsOnlyWhereItStandsAlone(t *testing.T) {
	var touched secrets.Set
	touched.Add("a")
	sealed := storetest.Vault(t, databasetest.Open(t)).SealJSON("scope", []byte(`{"name": "alarms", "url": "me:a@host", "password": "a", "on": false}`), &touched)
	assert.JSONEq(t, `{"name": "alarms", "url": "********", "password": "********", "on": false}`, string(secrets.MaskJSON(sealed)))
}

func TestAnInputOpensOnlyForItsDeployment(t *testing.T) {
	vault := storetest.Vault(t, databasetest.Open(t))
	reference := plan.InputPrefix + vault.SealInput("mine", json.Number("4711"))
	var found secrets.Set
	_, err := vault.RevealInput("other", reference, &found)
	require.ErrorContains(t, err, "another deployment")
	value, err := vault.RevealInput("mine", reference, &found)
	require.NoError(t, err)
	assert.Equal(t, json.Number("4711"), value)
	assert.True(t, found.In("pin 4711"))
}
