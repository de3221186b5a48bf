// Package secrets keeps named secrets, and seals those that must be written
// elsewhere, all under one key that is not in the database.
package secrets

import (
	"bytes"
	"context"
	"crypto/rand"
	"database/sql"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/text"
)

const keyBytes = 32

// Vault is the secret store and its key.
type Vault struct {
	db  *database.DB
	key []byte
}

// Open reads the key, or makes one for a database that never had any. It
// refuses any key but the one that the database has been used with.
func Open(ctx context.Context, db *database.DB, keyFile string) (*Vault, error) {
	v := &Vault{db: db}
	return v, db.Update(ctx, func(q database.Querier) error {
		var known string
		err := q.QueryRowContext(ctx, `SELECT fingerprint FROM secret_key`).Scan(&known)
		if err != nil && !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		v.key, err = readKey(keyFile)
		if errors.Is(err, fs.ErrNotExist) && known == "" {
			v.key, err = createKey(keyFile)
		}
		if err != nil {
			return fmt.Errorf("%w; the secrets in the database cannot be read without that key file, so restore it", err)
		}
		fingerprint := hex.EncodeToString(v.Derive("fingerprint"))
		if known == "" {
			_, err = q.ExecContext(ctx, `INSERT INTO secret_key VALUES (1, $1)`, fingerprint)
		} else if known != fingerprint {
			err = fmt.Errorf("%s is not the key that this database's secrets are sealed with: restore the one that is", keyFile)
		}
		return err
	})
}

func readKey(file string) ([]byte, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	key, err := hex.DecodeString(string(bytes.TrimSpace(text.TrimBOM(content))))
	if err != nil || len(key) != keyBytes {
		return nil, fmt.Errorf("%s must hold %d hex digits", file, 2*keyBytes)
	}
	return key, nil
}

// createKey returns once the key is on disk, since the database will not open without it.
func createKey(file string) ([]byte, error) {
	key := make([]byte, keyBytes)
	_, _ = rand.Read(key) // it never fails
	draft := file + ".new"
	if err := os.WriteFile(draft, []byte(hex.EncodeToString(key)+"\n"), 0o600); err != nil {
		return nil, err
	}
	if err := flush(draft); err != nil {
		return nil, err
	}
	if err := os.Rename(draft, file); err != nil {
		return nil, err
	}
	return key, flush(filepath.Dir(file))
}

func flush(path string) error {
	handle, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}
