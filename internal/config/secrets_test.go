package config_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/config"
)

func TestWhichInputsAreSecret(t *testing.T) {
	secret := config.Secrets{}.InputRule()
	for name := range strings.FieldsSeq(`password aaiEnrichmentPasswd tca.aai.password postgres_password_inventory DB_PWD userpw db_pass
		client_secret clientSecret API_TOKEN tokenValue ssh_private_key privateKey api-key aaf_credentials`) {
		assert.True(t, secret(name), name)
	}
	for name := range strings.FieldsSeq(`key_store_password_file keyStorePasswordFile token_url secret_name auth_method key_pair public_key
		bypass pass_through passive tokenizer secretary policy_id`) {
		assert.False(t, secret(name), name)
	}
	own := config.Secrets{InputPattern: "^db_url$"}.InputRule()
	assert.Equal(t, []bool{true, false}, []bool{own("db_url"), own("password")})

	_, err := load(t, `secrets: {input_pattern: "("}`)
	assert.ErrorContains(t, err, "secrets.input_pattern must be a regular expression")
}
