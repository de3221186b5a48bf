package main

import (
	"cmp"
	"encoding/base64"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
)

func (s *site) addPostgres() error {
	var problems []error
	for _, name := range slices.Sorted(maps.Keys(s.settings.Postgres.Servers)) {
		server, err := postgresServer(name, s.settings.Postgres.Servers[name])
		s.Postgres, problems = append(s.Postgres, server), append(problems, err)
	}
	return errors.Join(problems...)
}

// postgresServer relies on config.Load, which has checked the addresses and the key.
func postgresServer(name string, settings config.PostgresServer) (pgaas.Server, error) {
	server := pgaas.Server{Username: cmp.Or(settings.Username, "postgres"), Password: settings.Password, SSLMode: settings.SSLMode}
	server.Name, _ = pgaas.ParseAddress(name)
	server.Address, _ = pgaas.ParseAddress(cmp.Or(settings.Address, name))
	server.Reader, _ = pgaas.ParseAddress(settings.Reader)
	if settings.CloudifyKey != "" {
		key := pgaas.CloudifyKey{Salts: map[string]string{}}
		key.Private, _ = base64.StdEncoding.DecodeString(settings.CloudifyKey)
		for database, salt := range settings.CloudifySalts {
			key.Salts[strings.ToLower(database)] = salt
		}
		server.Cloudify, server.Password = &key, cmp.Or(server.Password, key.Passwords("postgres")(server.Username))
	}
	trusted, err := certs.Trust(server.Setting(), settings.CAFile)
	if trusted != nil {
		server.SSLMode, server.Roots = pgaas.SSLVerifyFull, trusted.RootCAs
	}
	return server, err
}
