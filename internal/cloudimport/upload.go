package cloudimport

import (
	"bytes"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxUploadFiles = 10_000
	// headBytes is how much of a file is searched for a key, and the most that a script may have to go inline.
	headBytes = 64 << 10
)

var (
	privateKey = regexp.MustCompile(`-----BEGIN [A-Z ]*PRIVATE KEY|PuTTY-User-Key-File`)
	keyStore   = regexp.MustCompile(`(?i)\.(pfx|p12)$`)
)

// convertUpload keeps the folder only if no credentials would go with it. Cloudify had the key file in there.
func (t *template) convertUpload() bool {
	if t.folder == "" {
		return false
	}
	if _, checked := t.unfit[t.folder]; !checked {
		t.unfit[t.folder] = t.checkUpload()
	}
	if err := t.unfit[t.folder]; err != nil {
		t.warn(t.folderLine, "localDirectory is left out, and nothing is uploaded: %v", err)
		return false
	}
	t.out.Upload = escaped(t.folder)
	return true
}

func (t *template) checkUpload() error {
	const remedy = "which would be copied to every machine; move that out, then set upload"
	if info, err := os.Stat(t.folder); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", t.folder)
	}
	for _, file := range t.private {
		if config.Within(t.folder, file) {
			return fmt.Errorf("it holds %s, %s", filepath.Base(file), remedy)
		}
	}
	seen := 0
	return fs.WalkDir(os.DirFS(t.folder), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if seen++; seen > maxUploadFiles {
			return fmt.Errorf("it has more than %d files, too many to search for keys", maxUploadFiles)
		}
		content, err := head(filepath.Join(t.folder, name))
		if privateKey.Match(content) || keyStore.MatchString(name) {
			return fmt.Errorf("it holds the private key %s, %s", name, remedy)
		}
		return err
	})
}

// hook returns the optional script of that name. If its folder is not uploaded, it goes inline.
func (t *template) hook(name string, uploaded bool) []config.MachineScript {
	if t.folder == "" {
		return nil
	}
	if t.out.OS == windows {
		if exists(filepath.Join(t.folder, name+".bat")) {
			t.warn(t.folderLine, "%s.bat is not run: rewrite it in PowerShell, and add it to before or after", name)
		}
		return nil
	}
	name += ".sh"
	if !exists(filepath.Join(t.folder, name)) {
		return nil
	}
	if uploaded {
		return t.asLoginUser(config.MachineScript{Path: name})
	}
	content, err := head(filepath.Join(t.folder, name))
	whole := err == nil && len(content) < headBytes
	if content, err = text.UTF8(content); err != nil || !whole || len(content) == 0 || privateKey.Match(content) {
		t.warn(t.folderLine, "%s is left out: it is not uploaded, and not fit to go inline", name)
		return nil
	}
	t.warn(t.folderLine, "%s goes inline, and will not find the files that lay beside it", name)
	return t.asLoginUser(config.MachineScript{Inline: string(bytes.ReplaceAll(content, []byte("\r\n"), []byte("\n")))})
}

// head returns the start of a file, and nothing for a folder or a pipe.
func head(path string) ([]byte, error) {
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return nil, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	return io.ReadAll(io.LimitReader(file, headBytes))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
