package ssh

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"strings"
)

// The limits of an upload. What a link leads to counts again.
const (
	maxEntries = 10_000
	maxBytes   = 2 << 30
	maxDepth   = 32
	maxLinks   = 40
)

// entry is a file or folder to upload. Its source differs from its name if a link leads there.
type entry struct {
	fs.FileInfo
	name, source string
}

// folder is all that an upload will send, parents first.
type folder struct {
	files   fs.FS
	shell   Shell
	entries []entry
	bytes   int64
}

func (f *folder) add(ctx context.Context, name, source string, depth int) error {
	children, err := fs.ReadDir(f.files, source)
	if err != nil {
		return err
	}
	for _, child := range children {
		e := entry{name: path.Join(name, child.Name()), source: path.Join(source, child.Name())}
		if child.Type()&fs.ModeSymlink != 0 {
			if e.source, err = resolve(f.files, e.source); err != nil {
				return fmt.Errorf("the link %s: %w", e.name, err)
			}
		}
		if e.FileInfo, err = fs.Stat(f.files, e.source); err != nil {
			return err
		}
		if err := f.admit(e, depth); err != nil {
			return err
		}
		if err = ctx.Err(); err == nil && e.IsDir() {
			err = f.add(ctx, e.name, e.source, depth+1)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (f *folder) admit(e entry, depth int) error {
	f.entries = append(f.entries, e)
	if !e.IsDir() {
		f.bytes += e.Size()
	}
	switch {
	case !e.IsDir() && !e.Mode().IsRegular():
		return fmt.Errorf("%s is neither a file nor a folder; take it out", e.name)
	case f.shell == PowerShell && strings.ContainsAny(e.name, `\:*?"<>|`):
		return fmt.Errorf("%s is not a name that Windows allows; rename it", e.name)
	case depth > maxDepth:
		return fmt.Errorf("%s is more than %d folders deep; flatten it, or remove the link that loops", e.name, maxDepth)
	case len(f.entries) > maxEntries:
		return fmt.Errorf("there are more than %d files and folders; pack them into an archive", maxEntries)
	case f.bytes > maxBytes:
		return fmt.Errorf("the files are larger than %d GiB in all; let a script fetch the large ones", maxBytes>>30)
	}
	return nil
}

// resolve follows links one step at a time, since a file system such as os.DirFS would follow them anywhere.
func resolve(files fs.FS, name string) (string, error) {
	resolved, rest := ".", strings.Split(name, "/")
	for links := 0; len(rest) > 0; {
		next := path.Join(resolved, rest[0])
		rest = rest[1:]
		if !fs.ValidPath(next) {
			return "", errLeavesFolder
		}
		info, err := fs.Lstat(files, next)
		if err != nil {
			return "", err
		}
		if info.Mode()&fs.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := fs.ReadLink(files, next)
		switch links++; {
		case err != nil:
			return "", err
		case path.IsAbs(target), filepath.IsAbs(target):
			return "", errLeavesFolder
		case links > maxLinks:
			return "", errors.New("it loops; remove it")
		}
		rest = append(strings.Split(filepath.ToSlash(target), "/"), rest...)
	}
	return resolved, nil
}

var errLeavesFolder = errors.New("it is absolute or leaves the folder; put a copy in its place")
