package secrets_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/builtin"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store/storetest"
)

func TestDatabaseOpensOnlyWithItsOwnKey(t *testing.T) {
	db, file := databasetest.Open(t), filepath.Join(t.TempDir(), "key")
	vault, err := secrets.Open(t.Context(), db, file)
	require.NoError(t, err)
	_, err = vault.Put(t.Context(), "cmpass", "hunter2")
	require.NoError(t, err)
	stored, err := database.All(t.Context(), db.Reader(), database.Column[string], `SELECT sealed FROM secrets`)
	require.NoError(t, err)
	assert.NotContains(t, stored[0], "hunter2")

	key, err := os.ReadFile(file)
	require.NoError(t, err)
	require.NoError(t, os.Remove(file))
	_, err = secrets.Open(t.Context(), db, file)
	require.ErrorContains(t, err, "restore it")
	assert.NoFileExists(t, file)

	require.NoError(t, os.WriteFile(file, []byte(strings.Repeat("0", 64)), 0o600))
	_, err = secrets.Open(t.Context(), db, file)
	require.ErrorContains(t, err, "is not the key")

	require.NoError(t, os.WriteFile(file, []byte("\ufeff"+string(key)+"\r\n"), 0o600))
	vault, err = secrets.Open(t.Context(), db, file)
	require.NoError(t, err)
	value, err := vault.Reveal(t.Context(), "cmpass")
	require.NoError(t, err)
	assert.Equal(t, "hunter2", value)
}

func TestComponentReadsItsOwnSealedSecretsOnly(t *testing.T) {
	db := databasetest.Open(t)
	vault, keys := storetest.Vault(t, db), builtin.New(db)
	var touched secrets.Set
	touched.Add(`hun"ter<2>`)
	const plain = `{"url": "db://me:hun\"ter\u003c2>@host", "n": 1.0, "other": ["\\", "text"]}`
	sealed := vault.SealJSON(secrets.ComponentScope("mine"), []byte(plain), &touched)
	assert.Regexp(t, `^{"url": "loopwright-sealed:1:[\w-]+", "n": 1.0, "other": \["\\\\", "text"]}$`, string(sealed))
	assert.Equal(t, sealed, vault.SealJSON(secrets.ComponentScope("mine"), []byte(plain), &touched), "a repeat writes the same")

	for name, want := range map[string]string{"mine": plain, "thief": string(sealed)} {
		require.NoError(t, keys.Publish(t.Context(), kv.Component{
			Claim: kv.Claim{Name: name, Owner: name}, Config: sealed, Extras: map[string]json.RawMessage{"dmaap": sealed},
		}))
		snapshot, err := vault.Unsealing(keys).Read(t.Context(), name)
		require.NoError(t, err)
		assert.Equal(t, []string{want, want}, []string{string(snapshot.Config), string(snapshot.Extras[0].Value)})
	}
}

func TestSecretIsSealedWhereverItStandsInTheText(t *testing.T) {
	vault := storetest.Vault(t, databasetest.Open(t))
	for secret, document := range map[string]string{
		`{"password": "hunter2"}`: `{"password": "hunter2"}`,
		`"a": "hunter2", "b"`:     `{"a": "hunter2", "b": "other"}`,
		`4711`:                    `{"pin": 4711, "again": "4711", "b": "other"}`,
		`hunter2\u00e4`:           `{"a": "hunter2\u00e4"}`,
		`'hunter2"`:               `"['\\'hunter2\"']"`,
	} {
		var touched, found secrets.Set
		touched.Add(secret)
		touched.Add("other")
		sealed := vault.SealJSON("scope", []byte(document), &touched)
		assert.True(t, json.Valid(sealed), secret)
		assert.NotRegexp(t, "hunter2|4711", string(secrets.MaskJSON(sealed)), secret)
		assert.Equal(t, document, string(vault.UnsealJSON("scope", sealed, &found)))
		assert.Equal(t, strings.Contains(document, "other"), found.In("other"), "secrets within stay known as such")
	}
}

func TestMaskingLeavesNoPartShowing(t *testing.T) {
	var touched secrets.Set
	for _, secret := range []string{"", "pass", "password", "a\nb", "***"} {
		touched.Add(secret)
	}
	assert.Equal(t, `******** "********" ok`, touched.Masked(`password "a\nb" ok`))
	assert.False(t, touched.In("ok"))

	var stars secrets.Set
	stars.Add(secrets.Mask)
	assert.True(t, stars.In(secrets.Mask))
}
