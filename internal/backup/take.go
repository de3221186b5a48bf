package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
	"github.com/loopwright/loopwright/internal/version"
)

// Source is a data directory.
type Source struct {
	Dir string
	// KeyFile is where the secret key is, if not in Dir.
	KeyFile string
}

// Take writes a backup to a new file, which appears only when it is whole. A server may be
// using the source, and it may be of another version, since nothing in it is migrated.
func (s Source) Take(ctx context.Context, file string) (Manifest, error) {
	manifest := Manifest{Format: format, Version: version.Current().Version, TakenAt: time.Now().UTC().Truncate(time.Second)}
	if err := RequireStore(s.Dir); err != nil {
		return manifest, err
	}
	if exists(file) {
		return manifest, fmt.Errorf("%s exists: choose another name", file)
	}
	scratch, err := os.MkdirTemp(filepath.Dir(file), ".unfinished-backup-")
	if err != nil {
		return manifest, err
	}
	defer os.RemoveAll(scratch)
	paths, err := s.gather(ctx, scratch)
	if err != nil {
		return manifest, err
	}
	copied, err := database.OpenAsIs(paths[storeFile])
	if err != nil {
		return manifest, err
	}
	manifest.Installation, err = s.identify(ctx, copied)
	if err = errors.Join(err, copied.Close()); err != nil {
		return manifest, err
	}
	draft, err := os.CreateTemp(scratch, "archive")
	if err != nil {
		return manifest, err
	}
	if err := errors.Join(pack(ctx, draft, &manifest, paths), draft.Sync(), draft.Close()); err != nil {
		return manifest, err
	}
	return manifest, rename(draft.Name(), file)
}

// gather copies the databases to scratch, and returns the path of each part by its name.
func (s Source) gather(ctx context.Context, scratch string) (map[string]string, error) {
	paths := map[string]string{keyFile: s.key()}
	certificates, err := os.ReadDir(filepath.Join(s.Dir, certsFolder))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, file := range certificates {
		if !file.IsDir() {
			paths[path.Join(certsFolder, file.Name())] = filepath.Join(s.Dir, certsFolder, file.Name())
		}
	}
	copyOf := func(name string) *database.FileCopy {
		paths[name] = filepath.Join(scratch, name)
		return &database.FileCopy{From: filepath.Join(s.Dir, name), To: paths[name]}
	}
	var temporal *database.FileCopy
	if exists(filepath.Join(s.Dir, temporalFile)) {
		temporal = copyOf(temporalFile)
	}
	return paths, database.Snapshot(ctx, *copyOf(storeFile), temporal)
}

func (s Source) key() string { return cmp.Or(s.KeyFile, filepath.Join(s.Dir, keyFile)) }

// identify returns the installation's id, provided that the key is the one that opens its secrets.
func (s Source) identify(ctx context.Context, db *database.DB) (string, error) {
	if _, err := os.Stat(s.key()); err != nil {
		return "", fmt.Errorf("read the secret key: %w; it must be in the data directory, or where secrets.key_file in --config says", err)
	}
	if _, err := secrets.Open(ctx, db, s.key()); err != nil {
		return "", err
	}
	records, err := store.Open(ctx, db)
	if err != nil {
		return "", err
	}
	return records.Installation(), nil
}
