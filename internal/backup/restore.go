package backup

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fleet"
)

func parts() []string { return []string{certsFolder, keyFile, temporalFile, storeFile} }

// Restore fills an empty data directory, which the caller has locked, and puts sweeps on hold.
// Until it ends the directory cannot be served, and another Restore starts it over.
func Restore(ctx context.Context, file, dir string) (manifest Manifest, err error) {
	archive, err := zip.OpenReader(file)
	if _, unreadable := errors.AsType[*fs.PathError](err); unreadable {
		return manifest, err
	} else if err != nil {
		return manifest, damaged(err)
	}
	defer archive.Close()
	if manifest, err = readManifest(archive); err != nil {
		return manifest, err
	}
	staging := filepath.Join(dir, restoringFolder)
	if exists(staging) {
		if err := discard(dir); err != nil {
			return manifest, err
		}
	}
	if err := requireEmpty(dir); err != nil {
		return manifest, err
	}
	if err := os.Mkdir(staging, 0o700); err != nil {
		return manifest, err
	}
	if err = errors.Join(flush(dir), stage(ctx, archive, manifest, staging)); err == nil {
		err = install(staging, dir)
	}
	if err != nil {
		return manifest, errors.Join(err, discard(dir))
	}
	return manifest, nil
}

func requireEmpty(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		if !slices.Contains([]string{"lock", "lost+found"}, entry.Name()) {
			return fmt.Errorf("%s is not empty, as it has %s: move it aside, or choose another folder with --data-dir", dir, entry.Name())
		}
	}
	return err
}

func stage(ctx context.Context, archive fs.FS, manifest Manifest, staging string) (err error) {
	for name, sum := range manifest.Files {
		if err := unpack(ctx, archive, name, sum, staging); err != nil {
			return err
		}
	}
	db, err := database.Open(ctx, filepath.Join(staging, storeFile))
	if err != nil {
		return fmt.Errorf("%w (the backup was taken by version %s)", err, manifest.Version)
	}
	// Closing also folds the journal into the file, which can then be moved alone.
	defer func() { err = errors.Join(err, db.Close()) }()
	if _, err := (Source{Dir: staging}).identify(ctx, db); err != nil {
		return err
	}
	return fleet.New(db).HoldSweeps(ctx, "restored from a backup taken at "+manifest.TakenAt.Format(time.RFC3339))
}

// install moves the parts one by one, since the directory itself may be a mount point.
func install(staging, dir string) error {
	for _, name := range parts() {
		if from := filepath.Join(staging, name); exists(from) {
			if err := rename(from, filepath.Join(dir, name)); err != nil {
				return err
			}
		}
	}
	return errors.Join(os.Remove(staging), flush(dir))
}

// discard removes what an unfinished restore has written, and its mark last.
func discard(dir string) error {
	for _, name := range append(parts(), restoringFolder) {
		if err := errors.Join(os.RemoveAll(filepath.Join(dir, name)), flush(dir)); err != nil {
			return err
		}
	}
	return nil
}
