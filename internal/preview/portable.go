package preview

import (
	"archive/zip"
	"bytes"
	"cmp"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/servicetypes"
)

// portable turns a source into text that needs no folder. Of a folder, only the
// files that the compiler reads are zipped: nothing else there leaves this machine.
// gathered says that a lone file has become a package.
func portable(source blueprint.Source) (template string, gathered bool, err error) {
	read := &watchedFolder{FS: source.Folder, opened: map[string]bool{}}
	if source.Folder != nil {
		source.Folder = read
	}
	// Any other problem is for the server to find, since it has the catalogue.
	_, _, problems := blueprint.Load(source)
	if len(read.opened) == 0 {
		template, err := servicetypes.Template(source.Content)
		if problems != nil && (err != nil || source.Content == nil || len(template) > catalog.MaxTypeBytes) {
			return "", false, problems
		}
		return template, false, err
	}
	files := map[string][]byte{}
	for name := range read.opened {
		content, err := fs.ReadFile(read.FS, name)
		if err != nil {
			return "", false, err
		}
		files[name] = content
	}
	if source.Content != nil {
		files[entryOf(source)] = source.Content
		files["TOSCA-Metadata/TOSCA.meta"] = fmt.Appendf(nil, "Entry-Definitions: %s\n", entryOf(source))
	}
	archive, err := zipOf(files)
	if err != nil {
		return "", false, err
	}
	template, err = servicetypes.Template(archive)
	return template, source.Content != nil, err
}

func entryOf(source blueprint.Source) string { return cmp.Or(source.Path, filepath.Base(source.File)) }

// relabel gives back their names to the files that went along with a lone one. The server took that for their package.
func relabel(found blueprint.Problems, source blueprint.Source) {
	for i, problem := range found {
		if within, packed := strings.CutPrefix(problem.File, source.File+"/"); packed {
			found[i].File = strings.TrimSuffix(source.File, entryOf(source)) + within
		}
	}
}

// watchedFolder notes the files that are opened, except those too large to compile.
type watchedFolder struct {
	fs.FS
	opened map[string]bool
}

func (w *watchedFolder) Open(name string) (fs.File, error) {
	if info, err := w.Stat(name); err == nil && info.Mode().IsRegular() && info.Size() <= blueprint.MaxPackageBytes {
		w.opened[name] = true
	}
	return w.FS.Open(name)
}

// Stat keeps a look at a file from opening it.
func (w *watchedFolder) Stat(name string) (fs.FileInfo, error) { return fs.Stat(w.FS, name) }

func zipOf(files map[string][]byte) ([]byte, error) {
	var archive bytes.Buffer
	writer := zip.NewWriter(&archive)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		entry, err := writer.Create(name)
		if err == nil {
			_, err = entry.Write(files[name])
		}
		if err != nil {
			return nil, err
		}
	}
	err := writer.Close()
	return archive.Bytes(), err
}
