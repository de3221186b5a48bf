package pgaas_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/pgaas"
)

func TestAddresses(t *testing.T) {
	for written, want := range map[string]string{
		"DB.example": "db.example", "db.example:5432": "db.example", "db:15432": "db:15432", "[::1]": "[::1]", "[::1]:6432": "[::1]:6432",
	} {
		assert.Equal(t, want, address(t, written).String())
	}
	for _, written := range []string{"", "db:", "db:0", "db:65536", "a,b", "a b", "/run/postgresql", "user:secret@db", "::1", "postgres://db"} {
		_, err := pgaas.ParseAddress(written)
		assert.Error(t, err, written)
	}
}

func TestOnlyNamedServersAreFound(t *testing.T) {
	servers := pgaas.Servers{{Name: address(t, "db.example")}}
	_, err := servers.Find(address(t, "DB.example:5432"))
	assert.NoError(t, err)
	_, err = servers.Find(address(t, "db.example:6432"))
	assert.ErrorContains(t, err, "add postgres.servers.db.example:6432 to")
}

// The sums are sha256sum's, of the login, the salt's line and the key.
func TestCloudifyPasswords(t *testing.T) {
	key := pgaas.CloudifyKey{Private: []byte("key"), Salts: map[string]string{"salted": "00ff"}}
	assert.Equal(t, "67573100fe4a353fc8c2213ab1bc5169f2f817c8289171c9fc13ecd4dfa24780", key.Passwords("shop")("shop_admin"))
	assert.Equal(t, "5c8b20fdd75dc3115965f3a56bb72516b70510c220f0649ef898c33383bcd32b", key.Passwords("Salted")("Salted_user"))
}
