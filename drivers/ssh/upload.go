package ssh

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strings"

	"github.com/pkg/sftp"
	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/internal/fault"
)

// Upload copies files into the Directory, each replacing its namesake at once, and leaves
// others alone. It checks the whole folder first. A link within it arrives as a copy, and a
// script that was saved for another system is repaired.
func (c *Client) Upload(ctx context.Context, files fs.FS) error { return c.UploadTo(ctx, ".", files) }

// UploadTo is Upload into a folder under the Directory, which it creates.
func (c *Client) UploadTo(ctx context.Context, under string, files fs.FS) error {
	source := &folder{files: files, shell: c.shell}
	if err := source.add(ctx, ".", ".", 1); err != nil {
		return c.failed(ctx, "upload to "+c.directory, fault.Permanent(err))
	}
	return c.transfer(ctx, func(t *transfer) error { return t.send(source, path.Join(t.root, under)) })
}

// Put writes one file under the Directory, byte for byte, and replaces its namesake at once.
func (c *Client) Put(ctx context.Context, name string, content io.Reader, mode fs.FileMode) error {
	return c.transfer(ctx, func(t *transfer) error {
		name := path.Join(t.root, name)
		if err := t.putFolder(path.Dir(name)); err != nil {
			return err
		}
		return t.putFile(name, content, mode)
	})
}

func (c *Client) transfer(ctx context.Context, send func(*transfer) error) error {
	if err := c.overSFTP(ctx, send); err != nil {
		if errors.Is(err, fs.ErrPermission) {
			err = fmt.Errorf("%w; choose a directory in which %s may write", err, c.user)
		}
		return c.failed(ctx, "upload to "+c.directory, err)
	}
	return nil
}

func (c *Client) overSFTP(ctx context.Context, send func(*transfer) error) error {
	root := c.directory
	if c.shell == PowerShell && c.shell.isAbsolute(root) {
		// Outside the home only an access list makes a directory private, and the runner gives it one.
		if _, err := c.run(ctx, Script{Inline: "exit"}, root, nil); err != nil {
			return err
		}
		root = path.Join("/", root) // SFTP spells C:/x as /C:/x
	}
	ch, err := c.open(ctx, func(session *ssh.Session) error { return session.RequestSubsystem("sftp") })
	if err != nil {
		return fmt.Errorf("start SFTP, which sshd must offer: %w", err)
	}
	defer ch.release()
	_, err = await(ctx, func() (*sftp.Client, error) {
		remote, err := sftp.NewClientPipe(ch.stdout, ch.stdin, sftp.UseConcurrentWrites(true))
		if err != nil {
			return nil, fmt.Errorf("start SFTP, which fails if the login shell prints anything: %w", err)
		}
		t := &transfer{shell: c.shell, remote: remote, root: root}
		if err := t.prepareRoot(); err != nil {
			return remote, err
		}
		return remote, send(t)
	})
	return err
}

// transfer is one upload in progress.
type transfer struct {
	shell  Shell
	remote *sftp.Client
	root   string
	// mask is taken off every mode.
	mask fs.FileMode
}

func (t *transfer) send(source *folder, to string) error {
	if err := t.putFolder(to); err != nil {
		return err
	}
	for _, e := range source.entries {
		if err := t.putEntry(source.files, e, path.Join(to, e.name)); err != nil {
			return fmt.Errorf("%s: %w", e.name, err)
		}
	}
	return nil
}

// prepareRoot makes the directory private if it is new or under the home. Any other, such as
// /tmp or the home itself, is not ours to lock, so there the files are made private instead.
func (t *transfer) prepareRoot() error {
	home, err := t.remote.Getwd()
	if err != nil {
		return err
	}
	if !path.IsAbs(t.root) {
		t.root = path.Join(home, t.root)
	}
	found, err := t.remote.Stat(t.root)
	if err == nil && !strings.HasPrefix(t.root, home+"/") {
		if found.Mode()&0o077 != 0 {
			t.mask = 0o077
		}
		return nil
	}
	if err := t.remote.MkdirAll(t.root); err != nil {
		return err
	}
	return t.chmod(t.root, 0o700)
}

func (t *transfer) chmod(name string, mode fs.FileMode) error {
	if t.shell == PowerShell {
		return nil
	}
	return t.remote.Chmod(name, mode&^t.mask)
}

func (t *transfer) putFolder(name string) error {
	if found, err := t.remote.Stat(name); err == nil && found.IsDir() {
		return nil
	}
	if err := t.remote.MkdirAll(name); err != nil {
		return err
	}
	return t.chmod(name, 0o755)
}

func (t *transfer) putEntry(files fs.FS, e entry, name string) error {
	if e.IsDir() {
		return t.putFolder(name)
	}
	local, err := files.Open(e.source)
	if err != nil {
		return err
	}
	defer local.Close()
	content := io.LimitReader(local, e.Size())
	if e.Size() <= maxScript {
		whole, err := io.ReadAll(content)
		if err != nil {
			return err
		}
		content = bytes.NewReader(t.shell.repair(e.name, whole))
	}
	// A file that is private here, such as a key, stays so.
	mode := 0o600 | e.Mode().Perm()&0o055
	if e.Mode()&0o111 != 0 {
		mode |= 0o100
	}
	return t.putFile(name, content, mode)
}

// putFile writes beside the file and renames, so that a script or program that is running is not disturbed.
func (t *transfer) putFile(name string, content io.Reader, mode fs.FileMode) error {
	partial := path.Join(path.Dir(name), ".upload-"+rand.Text())
	err := t.write(partial, content, mode)
	if err == nil {
		err = t.replace(partial, name)
	}
	if err != nil {
		_ = t.remote.Remove(partial)
	}
	return err
}

func (t *transfer) write(name string, content io.Reader, mode fs.FileMode) error {
	remote, err := t.remote.Create(name)
	if err != nil {
		return err
	}
	if err = t.chmod(name, mode); err == nil {
		_, err = remote.ReadFrom(content)
	}
	return errors.Join(err, remote.Close())
}

func (t *transfer) replace(partial, name string) error {
	if _, ok := t.remote.HasExtension("posix-rename@openssh.com"); ok {
		return t.remote.PosixRename(partial, name)
	}
	_ = t.remote.Remove(name) // if it stays, Rename says so
	return t.remote.Rename(partial, name)
}
