package pgaas

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/jackc/pgx/v5"
)

// PostgreSQL cuts names at 63 bytes, and the longest role adds 19 to the database's.
var databaseName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_]{0,43}$`)

// Name is that of a database, from which those of its roles and schema follow.
type Name string

// Check says why a database cannot have the name, without quoting it.
func (n Name) Check() error {
	if !databaseName.MatchString(string(n)) {
		return errors.New("must be a letter followed by at most 43 letters, digits and underscores")
	}
	if slices.Contains([]Name{"postgres", "template0", "template1"}, n) || strings.HasPrefix(n.Admin(), "pg_") {
		return errors.New("must not be one that PostgreSQL keeps for itself: postgres, template0, template1, pg or any that starts with pg_")
	}
	return nil
}

// Admin is the login that owns the database.
func (n Name) Admin() string { return string(n) + "_admin" }

// User is the login that reads and writes.
func (n Name) User() string { return string(n) + "_user" }

// Viewer is the login that only reads.
func (n Name) Viewer() string { return string(n) + "_viewer" }

func (n Name) writers() string  { return string(n) + "_common_user_role" }
func (n Name) readers() string  { return string(n) + "_common_viewer_role" }
func (n Name) schema() string   { return string(n) + "_db_common" }
func (n Name) logins() []string { return []string{n.Admin(), n.User(), n.Viewer()} }
func (n Name) roles() []string  { return append(n.logins(), n.writers(), n.readers()) }

// expand puts the quoted names in the place of {database}, {admin} and so on.
func (n Name) expand(statements string) string {
	return strings.NewReplacer(
		"{database}", identifier(string(n)), "{schema}", identifier(n.schema()),
		"{admin}", identifier(n.Admin()), "{user}", identifier(n.User()), "{viewer}", identifier(n.Viewer()),
		"{writers}", identifier(n.writers()), "{readers}", identifier(n.readers()),
	).Replace(statements)
}

func identifier(name string) string { return pgx.Identifier{name}.Sanitize() }

// literal serves the statements that take no parameters. The E form reads the
// same whatever the server's standard_conforming_strings.
func literal(text string) string {
	return "E'" + strings.NewReplacer(`\`, `\\`, `'`, `''`).Replace(text) + "'"
}
