// Package backup saves and restores a data directory, and moves its store to PostgreSQL.
package backup

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// The parts of a data directory have the same names in a backup.
const (
	storeFile    = "loopwright.db"
	temporalFile = "temporal.db"
	keyFile      = "secret.key"
	certsFolder  = "certs"
)

// These mark a data directory that must not be served as it is.
const (
	restoringFolder = "unfinished-restore"
	movingFile      = "moving-to-postgres"
	movedFile       = "moved-to-postgres"
)

// CheckServable refuses a data directory whose store is incomplete, or is not the one that the configuration names.
func CheckServable(dir string, onPostgres bool) error {
	has := func(name string) bool { return exists(filepath.Join(dir, name)) }
	switch {
	case has(restoringFolder):
		return fmt.Errorf("a restore into %s was interrupted: run loopwright restore again", dir)
	case has(movingFile):
		return fmt.Errorf("the move of %s to PostgreSQL was interrupted: run loopwright move-to-postgres again", dir)
	case has(movedFile) && !onPostgres:
		return fmt.Errorf("the store in %s has moved to PostgreSQL: use the configuration that has the database section", dir)
	case has(storeFile) && !has(movedFile) && onPostgres:
		return fmt.Errorf("%s has a store of its own, which the database section would hide: run loopwright move-to-postgres, or choose another folder with --data-dir", dir)
	}
	return nil
}

// RequireStore refuses a folder that has no store in use.
func RequireStore(dir string) error {
	if err := CheckServable(dir, false); err != nil {
		return err
	}
	if _, err := os.Stat(filepath.Join(dir, storeFile)); err != nil {
		return fmt.Errorf("%w; name the server's folder with --data-dir", err)
	}
	return nil
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !errors.Is(err, fs.ErrNotExist)
}

// flush takes a file, or a folder's list of names, to the disk.
func flush(path string) error {
	handle, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}

func rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return flush(filepath.Dir(to))
}
