package backup

import (
	"archive/zip"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"
)

const (
	format           = 1
	manifestFile     = "manifest.json"
	maxManifestBytes = 1 << 20
)

// Manifest describes a backup, which is a ZIP archive.
type Manifest struct {
	Format       int       `json:"format"`
	Version      string    `json:"loopwright_version"`
	Installation string    `json:"installation"`
	TakenAt      time.Time `json:"taken_at"`
	// Files are by their names in the archive.
	Files map[string]Checksum `json:"files"`
}

// Checksum tells a whole file from a damaged one.
type Checksum struct {
	Bytes  int64  `json:"bytes"`
	SHA256 string `json:"sha256"`
}

// pack writes the files, given as paths by name, and the manifest, which it completes.
func pack(ctx context.Context, to io.Writer, manifest *Manifest, paths map[string]string) error {
	archive := zip.NewWriter(to)
	create := func(name string) (io.Writer, error) {
		header := &zip.FileHeader{Name: name, Method: zip.Deflate, Modified: manifest.TakenAt}
		header.SetMode(0o600)
		return archive.CreateHeader(header)
	}
	manifest.Files = map[string]Checksum{}
	for _, name := range slices.Sorted(maps.Keys(paths)) {
		entry, err := create(name)
		if err != nil {
			return err
		}
		file, err := os.Open(paths[name])
		if err != nil {
			return err
		}
		manifest.Files[name], err = copySumming(ctx, entry, file)
		if err = errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	entry, err := create(manifestFile)
	if err != nil {
		return err
	}
	return errors.Join(json.NewEncoder(entry).Encode(manifest), archive.Close())
}

func readManifest(archive fs.FS) (manifest Manifest, err error) {
	file, err := archive.Open(manifestFile)
	if err != nil {
		return manifest, damaged(err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxManifestBytes))
	if err == nil {
		err = json.Unmarshal(content, &manifest)
	}
	if manifest.Format > format {
		return manifest, fmt.Errorf("its format is %d and this build knows only %d: restore it with Loopwright %s", manifest.Format, format, manifest.Version)
	} else if err != nil {
		return manifest, damaged(err)
	}
	for _, name := range []string{storeFile, keyFile} {
		if _, listed := manifest.Files[name]; !listed {
			return manifest, damaged(fmt.Errorf("it has no %s", name))
		}
	}
	for name := range manifest.Files {
		isCertificate := filepath.IsLocal(name) && path.Clean(name) == name && path.Dir(name) == certsFolder
		if !isCertificate && name != storeFile && name != temporalFile && name != keyFile {
			return manifest, damaged(fmt.Errorf("%.80q is no part of a data directory", name))
		}
	}
	return manifest, nil
}

// unpack writes one file of the archive as a plain, private file, whatever the archive says that it is.
func unpack(ctx context.Context, archive fs.FS, name string, want Checksum, dir string) error {
	entry, err := archive.Open(name)
	if err != nil {
		return damaged(err)
	}
	defer entry.Close()
	target := filepath.Join(dir, name)
	if err := os.MkdirAll(filepath.Dir(target), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(target, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	defer file.Close()
	got, err := copySumming(ctx, file, io.LimitReader(entry, want.Bytes+1))
	if _, diskFailed := errors.AsType[*fs.PathError](err); diskFailed || ctx.Err() != nil {
		return errors.Join(err, ctx.Err())
	}
	if err != nil || got != want {
		return damaged(fmt.Errorf("%s does not match its checksum", name))
	}
	return errors.Join(file.Sync(), flush(filepath.Dir(target)))
}

func copySumming(ctx context.Context, to io.Writer, from io.Reader) (sum Checksum, err error) {
	const bytesAtOnce = 16 << 20
	digest := sha256.New()
	for ctx.Err() == nil {
		copied, err := io.CopyN(io.MultiWriter(to, digest), from, bytesAtOnce)
		sum.Bytes += copied
		if errors.Is(err, io.EOF) {
			sum.SHA256 = hex.EncodeToString(digest.Sum(nil))
			return sum, nil
		} else if err != nil {
			return sum, err
		}
	}
	return sum, ctx.Err()
}

func damaged(cause error) error {
	return fmt.Errorf("it is damaged, or not a Loopwright backup: %w", cause)
}
