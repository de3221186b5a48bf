package pgaas

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"strings"

	"github.com/jackc/pgx/v5"

	"github.com/loopwright/loopwright/internal/fault"
)

const (
	// markPrefix and an owner make the comment on a role. Servers hold it, so it must never change.
	markPrefix = "Made by Loopwright for "
	// lockClass sets these advisory locks apart from other programs'.
	lockClass = 0x4c6f6f70
)

// Origin says who made a database.
type Origin int

// The origins, as one owner sees them.
const (
	Absent  Origin = iota
	Own            // this owner made it
	Sibling        // another owner did
	Foreign        // Loopwright did not
)

type role struct {
	Name     string
	Comment  string
	CanLogIn bool
}

// survey is what a server holds under one database's names. It stays true while
// its connection, which holds the lock on those names, is open.
type survey struct {
	conn *pgx.Conn
	name Name
	mark string

	roles []role
	// databaseOwner is empty if there is no database.
	databaseOwner string
	// halfDropped is true of a database whose DROP was interrupted. It accepts nothing but another.
	halfDropped bool
}

// Inspect finds out who made a database. While another owner is part of the way
// through making or dropping it, the error is a passing one.
func (s Server) Inspect(ctx context.Context, database Name, owner string) (origin Origin, err error) {
	err = s.withSurvey(ctx, database, owner, func(found *survey) error {
		origin = found.origin()
		admin := found.admin()
		if found.originOf(admin) == Sibling && (origin == Absent || !admin.CanLogIn) {
			return fmt.Errorf("another deployment is still making or dropping database %s", database)
		}
		return nil
	})
	return origin, err
}

// withSurvey runs work alone. If an attempt is cut off, its lock lasts until its
// statement is over, so a late CREATE DATABASE cannot land behind work's back.
func (s Server) withSurvey(ctx context.Context, database Name, owner string, work func(*survey) error) error {
	if err := database.Check(); err != nil {
		return fault.Permanentf("a database's name %w", err)
	}
	conn, err := s.connect(ctx, maintenanceDatabase, s.Username, s.Password)
	if err != nil {
		return s.explain(err)
	}
	defer conn.Close(ctx)
	found := &survey{conn: conn, name: database, mark: markPrefix + owner}
	if err := found.take(ctx); err != nil {
		return s.explain(err)
	}
	return s.explain(work(found))
}

func (v *survey) take(ctx context.Context) (err error) {
	key := int32(crc32.ChecksumIEEE([]byte(v.name)))
	if _, err := v.conn.Exec(ctx, `SELECT pg_advisory_lock($1::int, $2::int)`, lockClass, key); err != nil {
		return err
	}
	rows, _ := v.conn.Query(ctx, `SELECT rolname, coalesce(shobj_description(oid, 'pg_authid'), ''), rolcanlogin
		FROM pg_roles WHERE rolname = ANY($1::name[]) ORDER BY rolname`, v.name.roles()) // rows carry the error
	if v.roles, err = pgx.CollectRows(rows, pgx.RowToStructByPos[role]); err != nil {
		return err
	}
	err = v.conn.QueryRow(ctx, `SELECT pg_get_userbyid(datdba), datconnlimit = -2 FROM pg_database WHERE datname = $1`,
		string(v.name)).Scan(&v.databaseOwner, &v.halfDropped)
	if errors.Is(err, pgx.ErrNoRows) {
		return nil
	}
	return err
}

func (v *survey) admin() role {
	for _, r := range v.roles {
		if r.Name == v.name.Admin() {
			return r
		}
	}
	return role{}
}

func (v *survey) origin() Origin {
	switch v.databaseOwner {
	case "":
		return Absent
	case v.name.Admin():
		return v.originOf(v.admin())
	}
	return Foreign
}

func (v *survey) originOf(r role) Origin {
	switch {
	case r.Comment == v.mark:
		return Own
	case strings.HasPrefix(r.Comment, markPrefix):
		return Sibling
	}
	return Foreign
}

func (v *survey) rolesOf(origin Origin) (names []string) {
	for _, r := range v.roles {
		if v.originOf(r) == origin {
			names = append(names, r.Name)
		}
	}
	return names
}

// exec runs statements in one transaction.
func (v *survey) exec(ctx context.Context, statements ...string) error {
	_, err := v.conn.Exec(ctx, strings.Join(statements, ";\n"))
	return err
}
