// Package csar reads TOSCA packages, zipped or unpacked, within limits. It
// writes nothing, and inflates only the files that are asked for.
package csar

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"regexp"
	"strings"
	"syscall"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
)

// MaxBytes is the size that an archive may have, before any base64.
const MaxBytes = 16 << 20

const (
	maxEntries   = 10_000
	maxNameBytes = 1024
	maxNameDepth = 32
	maxFileBytes = document.MaxBytes
	maxReadBytes = 32 << 20
)

var errReadTooMuch = fmt.Errorf("the package's definitions together are larger than the limit of %d MiB", maxReadBytes>>20)

// Package is an open package. It counts what is read, so it serves one
// goroutine and one compilation.
type Package struct {
	// Entry is the path of the main definitions file.
	Entry string
	// Others are the paths that Other-Definitions lists.
	Others   []string
	Warnings []string

	files fs.FS
	// root is the folder of files that holds the package. fs.Sub would not do:
	// it has to open a file to describe it, and opening a pipe blocks.
	root string
	read int64
}

// OpenFolder opens an unpacked package. The folder must keep symbolic links
// from leading out of it, as the FS of an os.Root does.
func OpenFolder(folder fs.FS) (*Package, error) {
	p := Beside(folder)
	if err := p.findEntry(); err != nil {
		return nil, err
	}
	return p, nil
}

// Beside returns a package with no Entry, for the imports of a lone YAML file.
func Beside(folder fs.FS) *Package {
	return &Package{files: folder, root: "."}
}

// Read returns the file at a slash-separated path from the package's root.
// If there is none, the error is fs.ErrNotExist.
func (p *Package) Read(name string) ([]byte, error) {
	content, err := p.content(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read %q: %w", name, cause(err))
	}
	return content, nil
}

func (p *Package) content(name string) ([]byte, error) {
	if !fs.ValidPath(name) {
		return nil, errors.New("it is not a path within the package")
	}
	if p.read > maxReadBytes {
		return nil, errReadTooMuch
	}
	info, err := p.stat(name)
	switch {
	case err != nil:
		return nil, err
	case info.IsDir():
		return nil, fmt.Errorf("it is a folder: %w", fs.ErrNotExist)
	case !info.Mode().IsRegular():
		return nil, errors.New("it is a pipe, socket or device, not a file")
	}
	file, err := p.files.Open(path.Join(p.root, name))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	// Entries can share a long stream that inflates to nothing, so that counts too.
	p.read += max(int64(len(content)), packedSize(info))
	switch {
	case len(content) > maxFileBytes:
		return nil, fmt.Errorf("it is larger than the limit of %d MiB", maxFileBytes>>20)
	case err != nil:
		return nil, err
	case p.read > maxReadBytes:
		return nil, errReadTooMuch
	}
	return content, nil
}

func (p *Package) stat(name string) (fs.FileInfo, error) {
	info, err := fs.Stat(p.files, path.Join(p.root, name))
	if errors.Is(err, syscall.ENOTDIR) {
		return nil, fs.ErrNotExist
	}
	return info, err
}

// schemeOrDrive starts a URL or an absolute Windows path. Other colons are part of a name.
var schemeOrDrive = regexp.MustCompile(`^(?i:[a-z][a-z0-9+.-]*:/|file:)`)

// Resolve returns the path from the package's root of what the file from
// imports. A leading slash stands for that root. It is not ok if the import
// leaves the package or is a URL.
func Resolve(from, imported string) (name string, ok bool) {
	imported = slashed(imported)
	if imported == "" || strings.HasPrefix(imported, "//") || schemeOrDrive.MatchString(imported) {
		return "", false
	}
	if strings.HasPrefix(imported, "/") {
		from = ""
	}
	name = path.Join(path.Dir(from), imported)
	if name == "." || !fs.ValidPath(name) {
		return "", false
	}
	return name, true
}

func slashed(name string) string { return strings.ReplaceAll(name, `\`, "/") }
