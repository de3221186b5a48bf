package config

import (
	"encoding/base64"
	"maps"
	"slices"

	"github.com/loopwright/loopwright/drivers/pgaas"
)

// Postgres is the servers that hold components' databases.
type Postgres struct {
	// Servers are keyed by the writerfqdn that blueprints give.
	Servers map[string]PostgresServer `yaml:"servers"`
}

// PostgresServer says how one server is reached. docs/databases.md describes each key.
type PostgresServer struct {
	Address       string            `yaml:"address"`
	Reader        string            `yaml:"reader"`
	Username      string            `yaml:"username"`
	Password      string            `yaml:"password"`
	SSLMode       pgaas.SSLMode     `yaml:"sslmode"`
	CAFile        string            `yaml:"ca_file"`
	CloudifyKey   string            `yaml:"cloudify_key"`
	CloudifySalts map[string]string `yaml:"cloudify_salts"`
}

func (p *problems) checkPostgres(c Postgres) {
	spellings := map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(c.Servers)) {
		key := "postgres.servers." + name
		address, err := pgaas.ParseAddress(name)
		p.unless(err == nil, "%s: the name %v", key, err)
		earlier, taken := spellings[address.String()]
		p.unless(err != nil || !taken, "%s is the same server as %s", key, earlier)
		spellings[address.String()] = key
		p.checkPostgresServer(key, c.Servers[name])
	}
}

func (p *problems) checkPostgresServer(key string, s PostgresServer) {
	_, err := pgaas.ParseAddress(s.Address)
	p.unless(err == nil || s.Address == "", "%s.address %v", key, err)
	_, err = pgaas.ParseAddress(s.Reader)
	p.unless(err == nil || s.Reader == "", "%s.reader %v", key, err)
	p.unless(s.Password != "" || s.CloudifyKey != "", "%s needs a password, or the cloudify_key that it follows from", key)
	p.unless(slices.Contains([]pgaas.SSLMode{"", pgaas.SSLDisable, pgaas.SSLPrefer, pgaas.SSLRequire, pgaas.SSLVerifyFull}, s.SSLMode),
		"%s.sslmode must be disable, prefer, require or verify-full", key)
	p.unless(s.CAFile == "" || s.SSLMode == "" || s.SSLMode == pgaas.SSLVerifyFull, "%s.ca_file is only used with sslmode verify-full", key)
	_, err = base64.StdEncoding.DecodeString(s.CloudifyKey)
	p.unless(err == nil, `%s.cloudify_key must be the base64 text under "data" in Cloudify's file for the server`, key)
	p.unless(len(s.CloudifySalts) == 0 || s.CloudifyKey != "", "%s.cloudify_salts needs cloudify_key", key)
}
