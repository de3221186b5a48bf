package apiserver

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/secrets"
)

func TestSecretsAreStoredAndNeverShown(t *testing.T) {
	var vault *secrets.Vault
	f := newFixture(t, func(o *Options) { vault = o.Desk.Secrets })
	const target = "/api/v1/secrets/db.password"
	assert.JSONEq(t, `{"secrets": []}`, f.Do(http.MethodGet, "/api/v1/secrets", "").Body.String())

	f.expect(http.StatusOK, http.MethodPut, target, `{"value": "first"}`)
	entry := f.Do(http.MethodPut, target, `{"value": " hunter2\n"}`).Body.String()
	assert.NotContains(t, entry, "hunter2")
	assert.JSONEq(t, entry, f.Do(http.MethodGet, target, "").Body.String())
	assert.JSONEq(t, `{"secrets": [`+entry+`]}`, f.Do(http.MethodGet, "/api/v1/secrets", "").Body.String())
	value, err := vault.Reveal(t.Context(), "db.password")
	require.NoError(t, err)
	assert.Equal(t, " hunter2\n", value)

	assert.Equal(t, http.StatusNoContent, f.Do(http.MethodDelete, target, "").Code)
	f.expect(http.StatusNotFound, http.MethodGet, target, "")
	f.expect(http.StatusNotFound, http.MethodDelete, target, "")
}

func TestBadSecretsAreRefusedWithoutBeingQuoted(t *testing.T) {
	f := newFixture(t)
	const target = "/api/v1/secrets/a"
	for _, body := range []string{`{}`, `{"value": null}`, `{"value": 7}`, `{"value": Zebra}`, `"Zebra"`} {
		assert.NotContains(t, f.expect(http.StatusBadRequest, http.MethodPut, target, body).Message, "Z")
	}
	f.expect(http.StatusBadRequest, http.MethodPut, "/api/v1/secrets/a%20b", `{"value": "x"}`)
	f.expect(http.StatusUnsupportedMediaType, http.MethodPut, target, "x", "Content-Type", "text/plain")
	f.expect(http.StatusRequestEntityTooLarge, http.MethodPut, target, `{"value": "`+strings.Repeat("x", 1<<20+1)+`"}`)
	f.expect(http.StatusOK, http.MethodPut, target, `{"value": "`+strings.Repeat(`\n`, 1<<20)+`"}`)
}
