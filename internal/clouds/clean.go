package clouds

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"path"
	"slices"

	"github.com/loopwright/loopwright/drivers/cloud"
)

// clean makes a host fit for its next user. The directory goes last, since the script may be in it.
func (c *Cloud) clean(ctx context.Context, templateName string, machine cloud.Machine, id string) error {
	shell, err := c.Connect(ctx, templateName, id, machine)
	if err != nil {
		return err
	}
	defer shell.Close()
	ours, err := shell.ClaimDirectory(ctx)
	if err != nil {
		return err
	}
	if err := shell.purgeContainers(ctx); err != nil {
		return err
	}
	if err := shell.runCleanScript(ctx); err != nil {
		return fmt.Errorf("clean_script: %w", err)
	}
	if err := shell.Remove(ctx, shell.Template.Sudo, shell.Template.CleanPaths...); err != nil {
		return err
	}
	if ours {
		return shell.RemoveDirectory(ctx, shell.Template.Sudo)
	}
	return shell.removeUploadedFiles(ctx)
}

func (s *Shell) runCleanScript(ctx context.Context) (err error) {
	if s.Template.CleanScript == nil {
		return nil
	}
	script := s.Script(*s.Template.CleanScript)
	if script.Env, err = s.Env(ctx); err != nil {
		return err
	}
	// An earlier clean may have taken the script away, or the install may never have brought it.
	if script.Path != "" {
		if err := s.uploadFolder(ctx); err != nil {
			return err
		}
	}
	code, err := s.Run(ctx, script, nil)
	if err == nil && code != 0 {
		err = fmt.Errorf("it exited with %d", code)
	}
	return err
}

// removeUploadedFiles is for a directory that was there before us, in which nothing else is known to be ours.
func (s *Shell) removeUploadedFiles(ctx context.Context) error {
	if s.Template.Upload == "" {
		return nil
	}
	var files []string
	err := fs.WalkDir(os.DirFS(s.Template.Upload), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files = append(files, path.Join(s.directory, name))
		}
		return err
	})
	const filesAtOnce = 100
	for some := range slices.Chunk(files, filesAtOnce) {
		if err == nil {
			err = s.Remove(ctx, false, some...)
		}
	}
	return err
}
