package replay

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	historypb "go.temporal.io/api/history/v1"
	"go.temporal.io/sdk/client"

	"github.com/loopwright/loopwright/internal/text"
)

// maxFileBytes leaves room for Temporal's largest history, 50 MB, as JSON.
const maxFileBytes = 256 << 20

// Folder reports on each .json file in a folder and below it, or on one file.
func (c *Checker) Folder(ctx context.Context, root string, report func(Result)) error {
	info, err := os.Stat(root)
	if err != nil {
		return err
	} else if !info.IsDir() {
		report(c.checkFile(root))
		return nil
	}
	return fs.WalkDir(os.DirFS(root), ".", func(path string, entry fs.DirEntry, err error) error {
		hidden := path != "." && strings.HasPrefix(filepath.Base(path), ".") // such as the ._ files of macOS
		switch {
		case err != nil:
			return fmt.Errorf("read %s: %w", root, err)
		case hidden && entry.IsDir():
			return fs.SkipDir
		case !hidden && !entry.IsDir() && strings.EqualFold(filepath.Ext(path), ".json"):
			report(c.checkFile(filepath.Join(root, path)))
		}
		return ctx.Err()
	})
}

func (c *Checker) checkFile(path string) Result {
	history, err := readHistory(path)
	if err != nil {
		return Result{Source: path, Err: err}
	}
	return c.check(path, history)
}

func readHistory(path string) (*historypb.History, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err != nil {
		return nil, err
	} else if len(content) > maxFileBytes {
		return nil, fmt.Errorf("the file is over the limit of %d MiB", maxFileBytes>>20)
	}
	if content, err = text.JSON(content); err != nil {
		return nil, fmt.Errorf("not JSON: %w", err)
	} else if content == nil {
		return nil, errors.New("the file is empty")
	}
	if bytes.HasPrefix(bytes.TrimSpace(content), []byte("[")) { // older exports are the bare events
		content = fmt.Appendf(nil, `{"events": %s}`, content)
	}
	history, err := client.HistoryFromJSON(bytes.NewReader(content), client.HistoryJSONOptions{})
	if err != nil {
		return nil, fmt.Errorf("not a workflow history with encoded payloads: %w", err)
	}
	return history, nil
}
