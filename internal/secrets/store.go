package secrets

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/loopwright/loopwright/internal/database"
)

var (
	// ErrNotFound means that there is no secret of that name.
	ErrNotFound = errors.New("there is no such secret")
	// ErrBadName means that no secret can have that name.
	ErrBadName = errors.New("a secret's name must be 1 to 255 letters, digits, dots, hyphens and underscores")

	usableName = regexp.MustCompile(`^[A-Za-z0-9._-]{1,255}$`)
)

// Entry is all that may be shown of a secret.
type Entry struct {
	Name      string    `json:"name"`
	UpdatedAt time.Time `json:"updated_at"`
}

func scopeOf(name string) string { return "secret " + name }

// Put creates or replaces a secret.
func (v *Vault) Put(ctx context.Context, name, value string) (Entry, error) {
	if !usableName.MatchString(name) {
		return Entry{}, ErrBadName
	}
	now := time.Now().UTC().Truncate(time.Millisecond)
	_, err := v.db.Exec(ctx, `INSERT INTO secrets (name, sealed, updated_at) VALUES ($1, $2, $3)
		ON CONFLICT (name) DO UPDATE SET sealed = excluded.sealed, updated_at = excluded.updated_at`,
		name, v.seal(scopeOf(name), []byte(value)), now.UnixMilli())
	return Entry{Name: name, UpdatedAt: now}, err
}

// Reveal returns a secret's value, or ErrNotFound. Only activities call it.
func (v *Vault) Reveal(ctx context.Context, name string) (string, error) {
	var sealed []byte
	err := v.db.Reader().QueryRowContext(ctx, `SELECT sealed FROM secrets WHERE name = $1`, name).Scan(&sealed)
	if errors.Is(err, sql.ErrNoRows) {
		return "", ErrNotFound
	} else if err != nil {
		return "", err
	}
	value, ok := v.unseal(scopeOf(name), sealed)
	if !ok {
		return "", fmt.Errorf("secret %s is damaged: put it again", name)
	}
	return string(value), nil
}

func scanEntry(row database.Row) (e Entry, err error) {
	var updated int64
	if err = row.Scan(&e.Name, &updated); errors.Is(err, sql.ErrNoRows) {
		return e, ErrNotFound
	}
	e.UpdatedAt = time.UnixMilli(updated).UTC()
	return e, err
}

// Describe returns a secret's entry, or ErrNotFound.
func (v *Vault) Describe(ctx context.Context, name string) (Entry, error) {
	return scanEntry(v.db.Reader().QueryRowContext(ctx, `SELECT name, updated_at FROM secrets WHERE name = $1`, name))
}

// Missing returns, for each of the names that no secret has, a line that says so.
func (v *Vault) Missing(ctx context.Context, names []string) (map[string]string, error) {
	missing := map[string]string{}
	for _, name := range names {
		if _, err := v.Describe(ctx, name); errors.Is(err, ErrNotFound) {
			missing[name] = fmt.Sprintf("there is no secret %s: create it with PUT /api/v1/secrets/%[1]s", name)
		} else if err != nil {
			return nil, err
		}
	}
	return missing, nil
}

// List returns every entry, by name.
func (v *Vault) List(ctx context.Context) ([]Entry, error) {
	return database.All(ctx, v.db.Reader(), scanEntry, `SELECT name, updated_at FROM secrets ORDER BY name`)
}

// Delete removes a secret, or returns ErrNotFound. Components keep what they were given.
func (v *Vault) Delete(ctx context.Context, name string) error {
	deleted, err := v.db.Exec(ctx, `DELETE FROM secrets WHERE name = $1`, name)
	if err == nil && deleted == 0 {
		return ErrNotFound
	}
	return err
}
