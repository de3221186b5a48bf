package cli

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/preview"
)

// standardInput is its name where a file is asked for.
const standardInput = "-"

// CheckFiles refuses files that cannot all be read by one command.
func CheckFiles(paths []string) error {
	if first := slices.Index(paths, standardInput); first >= 0 && slices.Contains(paths[first+1:], standardInput) {
		return Usagef("standard input can be read only once: give - for one file at most")
	}
	return nil
}

// OpenSource takes YAML, a CSAR or an unpacked CSAR. The folder that it opens stays open until the command ends.
func OpenSource(cmd *cobra.Command, path string) (source blueprint.Source, err error) {
	if info, err := os.Stat(path); path != standardInput && err == nil && info.IsDir() {
		root, err := os.OpenRoot(path)
		if err != nil {
			return source, err
		}
		return blueprint.Source{File: filepath.Clean(path), Folder: root.FS()}, nil
	}
	if source.File, source.Content, err = ReadFile(cmd, path, catalog.MaxTypeBytes); err != nil {
		return source, err
	}
	folder, within := importRoot(path)
	// A file may be readable in a folder that is not. It then has nothing beside it.
	if root, err := os.OpenRoot(folder); err == nil {
		source.Folder = root.FS()
	}
	if filepath.Dir(within) != "." {
		if source.Path = within; !strings.HasSuffix(source.File, within) {
			source.File = within
		}
	}
	return source, nil
}

// importRoot returns the folder that a file's imports may not leave, and the file's path within it:
// the working directory if the file is under it, so that ../types.yaml works, and else the file's own folder.
func importRoot(path string) (folder, within string) {
	working, _ := realPath(".")
	own, err := realPath(filepath.Dir(path))
	if below, unrelated := filepath.Rel(working, own); err == nil && unrelated == nil && filepath.IsLocal(below) {
		return ".", filepath.Join(below, filepath.Base(path))
	}
	return filepath.Dir(path), filepath.Base(path)
}

func realPath(path string) (string, error) {
	absolute, err := filepath.Abs(path)
	if err != nil {
		return "", err
	}
	return filepath.EvalSymlinks(absolute)
}

// ReadFile stops one byte past the limit, which is enough for the compiler to refuse the file.
func ReadFile(cmd *cobra.Command, path string, limit int64) (name string, content []byte, err error) {
	name, reader := "<stdin>", cmd.InOrStdin()
	if path != standardInput {
		file, err := os.Open(path)
		if err != nil {
			return path, nil, err
		}
		defer file.Close()
		name, reader = path, file
	}
	content, err = io.ReadAll(io.LimitReader(reader, limit+1))
	return name, content, err
}

// Report prints a verdict on standard error, with the problems last, where they are seen.
func Report(cmd *cobra.Command, verdict preview.Verdict) {
	log := harmless{cmd.ErrOrStderr()}
	for _, warning := range verdict.Warnings {
		warning.Message = "warning: " + warning.Message
		log.printf("%s\n", warning)
	}
	for _, problem := range verdict.Problems {
		log.printf("%s\n", problem)
	}
}
