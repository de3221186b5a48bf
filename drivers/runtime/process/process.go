// Package process runs components as programs on this machine. Like containers,
// they outlive the controller: all that is known of them is on disk.
//
//	<dir>/<name>@<owner id>/owner.json             whose it is
//	                        <replica>/record.json  which process this is, and what it was given
//	                                  output.log   what it printed
//	                                  ready        exists once it has been ready
//	                                  exit         how it ended, if we saw that
//	                                  work/        its home and working folder
package process

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"

	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/fault"
)

// Options say which programs may run, and what they are given.
type Options struct {
	// Dir holds a folder for each component. Several processes on one machine may share it.
	// Without it the runtime only plans.
	Dir string
	// IDFile, if set, keeps a random id that tells Dir from every other such folder.
	IDFile string
	// FailureLog is the file that keeps the last output of processes that ended too soon.
	FailureLog string
	// Images maps an image pattern, in which * stands for any text, to a command.
	Images map[string][]string
	// Scripts holds, by the same patterns, the commands that stand in for the scripts of an image.
	Scripts   map[string]map[string][]string
	Discovery runtime.Discovery
	// CAFile, if set, makes components reach config binding over HTTPS.
	CAFile string
}

// Runtime is a runtime.Runtime on this machine.
type Runtime struct {
	options Options
	target  string
}

var _ interface {
	runtime.Runtime
	runtime.Adviser
	runtime.Executor
	runtime.Keeper
} = (*Runtime)(nil)

// New prepares the folder.
func New(options Options) (*Runtime, error) {
	// Under nohup, components would inherit the ignoring of SIGHUP, by which policy scripts
	// wake them. A signal that is caught and dropped is as harmless, and is not inherited.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	hostname, err := os.Hostname()
	if err != nil {
		return nil, fmt.Errorf("read this machine's name: %w", err)
	}
	if options.Dir == "" {
		return &Runtime{options: options, target: "process:" + hostname}, nil
	}
	if options.Dir, err = filepath.Abs(options.Dir); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(options.Dir, 0o700); err != nil {
		return nil, err
	}
	r := &Runtime{options: options, target: "process:" + hostname}
	if options.IDFile != "" {
		id, err := folderID(options.Dir, options.IDFile)
		if err != nil {
			return nil, fmt.Errorf("identify the folder of the processes: %w", err)
		}
		r.target += "/" + id
	}
	return r, nil
}

// folderID makes one up the first time.
func folderID(dir, file string) (id string, err error) {
	err = proc.Locked(dir, func() error {
		content, err := os.ReadFile(file)
		if id = strings.TrimSpace(string(content)); id != "" || err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		id = strings.ToLower(rand.Text()[:12])
		written, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_SYNC, 0o600)
		if err != nil {
			return err
		}
		_, err = written.WriteString(id + "\n")
		return errors.Join(err, written.Close())
	})
	return id, err
}

// Target is this machine's name and the folder's id. A process is absent from every other folder, even while it runs.
func (r *Runtime) Target() string { return r.target }

// Start starts each replica that is not running.
func (r *Runtime) Start(ctx context.Context, c runtime.Component) error {
	if err := r.claim(c); err != nil {
		return err
	}
	return proc.Locked(r.folder(c), func() error { return r.startMissing(ctx, c) })
}

// claim makes the component's folder, unless it must be refused.
func (r *Runtime) claim(c runtime.Component) error {
	if err := errors.Join(r.Check(c)...); err != nil {
		return fault.Permanent(err)
	}
	rivals, err := r.folders(func(name, owner string) bool { return name == c.Name && owner != c.Owner.ID })
	if err != nil {
		return err
	}
	if len(rivals) > 0 {
		return fault.Permanentf("another component already runs under the name %s: choose another name, or uninstall that one", c.Name)
	}
	return os.MkdirAll(r.folder(c), 0o700)
}

// startMissing needs the lock on the component's folder.
func (r *Runtime) startMissing(ctx context.Context, c runtime.Component) error {
	if err := writeJSON(filepath.Join(r.folder(c), ownerFile), c.Owner); err != nil {
		return err
	}
	wanted := r.recipe(c)
	for _, each := range r.replicas(c) {
		if err := each.ensure(ctx, wanted); err != nil {
			return err
		}
	}
	return nil
}

// Remove ends the owner's processes, with all that they started, and deletes their folders.
func (r *Runtime) Remove(ctx context.Context, owner runtime.Owner) error {
	folders, err := r.folders(func(_, id string) bool { return id == owner.ID })
	if err != nil {
		return err
	}
	for _, folder := range folders {
		err := proc.Locked(folder, func() error {
			replicas, err := replicasIn(folder, owner)
			if err != nil {
				return err
			}
			if err := end(ctx, replicas...); err != nil {
				return err
			}
			return os.RemoveAll(folder)
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (r *Runtime) folder(c runtime.Component) string {
	return filepath.Join(r.options.Dir, c.Name+"@"+c.Owner.ID)
}

func (r *Runtime) folders(wanted func(name, ownerID string) bool) ([]string, error) {
	entries, err := os.ReadDir(r.options.Dir)
	var folders []string
	for _, entry := range entries {
		if name, owner, ok := strings.Cut(entry.Name(), "@"); ok && wanted(name, owner) {
			folders = append(folders, filepath.Join(r.options.Dir, entry.Name()))
		}
	}
	return folders, err
}

func (r *Runtime) replicas(c runtime.Component) []replica {
	replicas := make([]replica, c.Replicas)
	for i := range replicas {
		replicas[i] = newReplica(r.folder(c), c.Owner, strconv.Itoa(i))
	}
	return replicas
}

// replicasIn returns those that have a folder, whether or not they run.
func replicasIn(folder string, owner runtime.Owner) (replicas []replica, err error) {
	entries, err := os.ReadDir(folder)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	for _, entry := range entries {
		if entry.IsDir() {
			replicas = append(replicas, newReplica(folder, owner, entry.Name()))
		}
	}
	return replicas, err
}
