package pgaas

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"os"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
)

// maintenanceDatabase is where roles and databases are made from.
const maintenanceDatabase = "postgres"

// Ping checks that the configured login works.
func (s Server) Ping(ctx context.Context) error {
	return s.explain(s.try(ctx, maintenanceDatabase, s.Username, s.Password))
}

// TryPassword checks that a password is that of the configured login.
func (s Server) TryPassword(ctx context.Context, password string) error {
	return s.explainLogin(s.Username, s.try(ctx, maintenanceDatabase, s.Username, password))
}

// TryLogins checks that each of a database's logins gets in.
func (s Server) TryLogins(ctx context.Context, database Name, passwords Passwords) error {
	for _, login := range database.logins() {
		if err := s.try(ctx, string(database), login, passwords(login)); err != nil {
			return s.explainLogin(login, err)
		}
	}
	return nil
}

func (s Server) try(ctx context.Context, database, login, password string) error {
	conn, err := s.connect(ctx, database, login, password)
	if err == nil {
		_ = conn.Close(ctx) // it got in
	}
	return err
}

func (s Server) connect(ctx context.Context, database, login, password string) (*pgx.Conn, error) {
	config, err := blankConfig()
	if err != nil {
		return nil, err
	}
	config.Host, config.Port = s.Address.Host, s.Address.Port
	config.Database, config.User, config.Password = database, login, password
	config.DefaultQueryExecMode = pgx.QueryExecModeExec
	config.RuntimeParams = map[string]string{
		"application_name": "loopwright", "client_encoding": "UTF8",
		// No function of a component's can stand in for a built-in one.
		"search_path": "pg_catalog",
		// The server lets go of the lock within a minute if this machine vanishes.
		"tcp_keepalives_idle": "30", "tcp_keepalives_interval": "10", "tcp_keepalives_count": "3",
	}
	if s.SSLMode != SSLDisable {
		config.TLSConfig = &tls.Config{ServerName: s.Address.Host, RootCAs: s.Roots, InsecureSkipVerify: s.SSLMode != SSLVerifyFull}
	}
	if s.SSLMode == SSLPrefer || s.SSLMode == "" {
		config.Fallbacks = []*pgconn.FallbackConfig{{Host: config.Host, Port: config.Port}}
	}
	return pgx.ConnectConfig(ctx, config)
}

// blankConfig owes nothing to PG* variables or to files in the home folder. pgx
// takes no configuration but one that it parsed, and fills from those whatever is left unsaid.
func blankConfig() (*pgx.ConnConfig, error) {
	settings := "host=unset port=5432 user=unset password=unset passfile='' connect_timeout=0 target_session_attrs=any " +
		"sslmode=disable sslrootcert='' sslcert='' sslkey='' sslnegotiation=postgres " +
		"channel_binding=prefer require_auth='' min_protocol_version=3.0 max_protocol_version=3.0"
	if os.Getenv("PGSERVICE") == "" {
		return pgx.ParseConfig(settings)
	}
	// A service cannot be unsaid, only replaced by an empty one.
	services, err := os.CreateTemp("", "loopwright-pg-service-")
	if err != nil {
		return nil, err
	}
	defer os.Remove(services.Name())
	_, err = services.WriteString("[none]\n")
	if err = errors.Join(err, services.Close()); err != nil {
		return nil, err
	}
	return pgx.ParseConfig(fmt.Sprintf("%s service=none servicefile='%s'", settings, services.Name()))
}
