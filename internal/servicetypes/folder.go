package servicetypes

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"iter"
	"math"
	"path"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/catalog"
)

// anyVersion is that of a file, which has none of its own.
const anyVersion = math.MinInt64

// Folder stands in for an Inventory. Each file in it is the type of that name,
// with or without its extension, in every version.
type Folder struct{ fs.FS }

// ActiveTypes yields the files in the order of their names.
func (f Folder) ActiveTypes(_ context.Context, name string) iter.Seq2[inventory.Blueprint, error] {
	return func(yield func(inventory.Blueprint, error) bool) {
		files, err := f.files(name)
		if err != nil {
			yield(inventory.Blueprint{}, fmt.Errorf("list the catalogue's folder: %w", err))
			return
		}
		for _, file := range files {
			content, err := f.read(file)
			if err != nil {
				yield(inventory.Blueprint{}, fmt.Errorf("read the catalogue's folder: %w", err))
				return
			}
			if content != nil && !yield(inventory.Blueprint{TypeName: file, Version: anyVersion, Template: string(content)}, nil) {
				return
			}
		}
	}
}

func (f Folder) files(name string) (files []string, err error) {
	entries, err := fs.ReadDir(f.FS, ".")
	for _, entry := range entries {
		file := entry.Name()
		if !strings.HasPrefix(file, ".") && slices.Contains([]string{"", file, strings.TrimSuffix(file, path.Ext(file))}, name) {
			files = append(files, file)
		}
	}
	return files, err
}

// read returns nil for what is no plain file. It stops past the limit, which is enough for the compiler to refuse.
func (f Folder) read(name string) ([]byte, error) {
	if info, err := fs.Stat(f.FS, name); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	file, err := f.Open(name)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, catalog.MaxTypeBytes+1))
}
