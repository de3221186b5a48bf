package database

import (
	"cmp"
	"context"
	"crypto/tls"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"log/slog"
	"net"
	"slices"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"
	"github.com/pressly/goose/v3"

	"github.com/loopwright/loopwright/internal/clock"
)

const (
	// writeLock names the advisory lock that writers and migrations take. It spells "loopwrit".
	writeLock = "7813586407342106996"

	defaultConnections = 10
	defaultStall       = 15 * time.Second
	connectTimeout     = 10 * time.Second
)

// Postgres says how to reach a PostgreSQL database.
type Postgres struct {
	// URL is as libpq takes it. Password, if set, goes before one in it.
	URL, Password string
	// MaxConnections is for this process: one writes, and the rest read.
	MaxConnections int
	// Stall is how long the database lets a silent process keep all others from writing.
	Stall time.Duration
}

// Await is Open, but waits for as long as the server is down.
func (p Postgres) Await(ctx context.Context, log *slog.Logger) (*DB, error) {
	for pause := 250 * time.Millisecond; ; pause = min(2*pause, 5*time.Second) {
		db, err := p.Open(ctx)
		if !isOutage(err) {
			return db, err
		}
		log.Warn("waiting for the database", "error", err)
		if clock.Sleep(ctx, pause) != nil {
			return nil, fmt.Errorf("stopped while waiting: %w", err)
		}
	}
}

// Open connects to the database, which must exist, and migrates it as needed.
func (p Postgres) Open(ctx context.Context) (*DB, error) {
	target, err := p.parse()
	if err != nil {
		return nil, err
	}
	stall := cmp.Or(p.Stall, defaultStall)
	alone := exclusive(target, stall)
	defer alone.Close()
	if err := migratePostgres(ctx, alone); err != nil {
		return nil, fmt.Errorf("open database %s on %s: %w", target.Database, target.Host, err)
	}
	return &DB{
		// Each statement takes a new snapshot, so those after awaitTurn see the work of the writer before.
		writer: newPool(target, 1, limits(stall), set("statement_timeout", 4*stall), set("transaction_timeout", 8*stall),
			"SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL READ COMMITTED"),
		reader: newPool(target, max(cmp.Or(p.MaxConnections, defaultConnections)-1, 1), limits(4*stall),
			"SET SESSION CHARACTERISTICS AS TRANSACTION ISOLATION LEVEL REPEATABLE READ, READ ONLY"),
		awaitTurn: "SELECT pg_advisory_xact_lock(" + writeLock + ")",
	}, nil
}

func (p Postgres) parse() (*pgx.ConnConfig, error) {
	target, err := pgx.ParseConfig(p.URL)
	if missing, ok := errors.AsType[*fs.PathError](err); ok {
		return nil, fmt.Errorf("database.url: %w", missing)
	}
	// The parser's own words may quote a password, and one that is not escaped spills into the names.
	if err != nil || strings.Contains(target.Host+target.Database, "@") {
		return nil, errors.New("database.url is not like postgres://user@host:5432/name?sslmode=verify-full; a password goes in database.password")
	}
	target.Password = cmp.Or(p.Password, target.Password)
	target.ConnectTimeout = cmp.Or(target.ConnectTimeout, connectTimeout)
	target.DialFunc = (&net.Dialer{Timeout: target.ConnectTimeout, Control: noticeDeadPeer}).DialContext
	target.RuntimeParams["client_encoding"] = "UTF8"
	target.RuntimeParams["application_name"] = cmp.Or(target.RuntimeParams["application_name"], "loopwright")
	return target, nil
}

// newPool runs the setup statements on each connection that it makes.
func newPool(target *pgx.ConnConfig, connections int, setup ...string) *sql.DB {
	pool := sql.OpenDB(connector{stdlib.GetConnector(*target, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		if _, err := conn.Exec(ctx, strings.Join(setup, ";")); err != nil {
			return errors.Join(err, conn.Close(ctx))
		}
		return nil
	}))})
	pool.SetMaxOpenConns(connections)
	pool.SetMaxIdleConns(connections)
	return pool
}

// exclusive is one connection that keeps all other writers and migrations out until it is closed.
func exclusive(target *pgx.ConnConfig, stall time.Duration) *sql.DB {
	return newPool(target, 1, limits(stall), set("idle_session_timeout", stall), "SELECT pg_advisory_lock("+writeLock+")")
}

// limits has the server drop a client that stops sending, or reading, within a transaction.
func limits(stall time.Duration) string {
	return set("idle_in_transaction_session_timeout", stall) + ";" + set("tcp_user_timeout", stall)
}

// set sets a timeout for the session, unless the server is too old to have it.
func set(name string, timeout time.Duration) string {
	return fmt.Sprintf("SELECT set_config('%[1]s', '%[2]d', false) WHERE current_setting('%[1]s', true) IS NOT NULL", name, timeout.Milliseconds())
}

func migratePostgres(ctx context.Context, pool *sql.DB) error {
	var encoding string
	if err := pool.QueryRowContext(ctx, `SHOW server_encoding`).Scan(&encoding); err != nil {
		return err
	}
	if encoding != "UTF8" {
		return fmt.Errorf("its encoding is %s: create it with ENCODING 'UTF8'", encoding)
	}
	return migrate(ctx, goose.DialectPostgres, pool, postgresScripts{migrations})
}

// isOutage tells a server that is down, starting or full from one that refuses these settings.
func isOutage(err error) bool {
	if reply, ok := errors.AsType[*pgconn.PgError](err); ok {
		const connection, resources, shutdown = "08", "53", "57"
		return slices.ContainsFunc([]string{connection, resources, shutdown}, func(class string) bool { return strings.HasPrefix(reply.Code, class) })
	}
	_, untrusted := errors.AsType[*tls.CertificateVerificationError](err)
	_, connecting := errors.AsType[*pgconn.ConnectError](err)
	_, network := errors.AsType[*net.OpError](err)
	return !untrusted && (connecting || network)
}
