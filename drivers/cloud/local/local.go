// Package local makes machines on this host. Each is a folder and a small SSH
// server, which outlives the controller. They are not isolated from anything.
//
//	<dir>/<installation's digest>-<machine id>/login_key, host_key
//	                                           process     which process the server is
//	                                           port        where it listens, once it does
//	                                           server.log  what it printed
//	                                           home/, tmp/
package local

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/internal/fault"
)

// maxMachines keeps a mistyped count from filling the host with processes.
const maxMachines = 256

var machineID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// Options say where machines live and what serves them.
type Options struct {
	Installation string
	// Dir holds a folder for each machine.
	Dir string
	// Command is given a machine's folder as one more argument, and calls Serve with it.
	Command []string
}

// Driver is a cloud.Driver on this host. A machine's cloud id is the name of its folder.
type Driver struct {
	dir, prefix string
	command     []string
}

var _ cloud.Driver = (*Driver)(nil)

// New makes nothing yet.
func New(options Options) (*Driver, error) {
	if options.Installation == "" || options.Dir == "" || len(options.Command) == 0 {
		return nil, errors.New("the local driver needs the installation's id, a folder and a command")
	}
	dir, err := filepath.Abs(options.Dir)
	if err != nil {
		return nil, err
	}
	digest := sha256.Sum256([]byte(options.Installation))
	return &Driver{dir: dir, prefix: fmt.Sprintf("%x-", digest[:6]), command: options.Command}, nil
}

// Target is this host's name and the folder. A machine is absent from every other folder, even while it runs.
func (d *Driver) Target(context.Context) (string, error) {
	hostname, err := os.Hostname()
	if err != nil {
		return "", fmt.Errorf("read this host's name: %w", err)
	}
	return "local:" + hostname + ":" + d.dir, nil
}

// Validate accepts any template, since nothing in one bears on a local machine.
func (d *Driver) Validate(ctx context.Context, _ cloud.Template) []error {
	_, program := d.program()
	_, folder := d.List(ctx)
	return slices.DeleteFunc([]error{program, folder}, func(err error) bool { return err == nil })
}

// Start makes the folder first, so that whatever a crash leaves is listed.
func (d *Driver) Start(ctx context.Context, request cloud.Request) (string, error) {
	m, valid := d.machine(request.ID)
	if !valid {
		return "", fault.Permanentf("a machine's ID is 32 hex digits, not %q", request.ID)
	}
	program, err := d.program()
	if err != nil {
		return "", fault.Permanent(err)
	}
	ids, err := d.List(ctx)
	if err != nil {
		return "", err
	}
	if len(ids) >= maxMachines && !slices.Contains(ids, request.ID) {
		return "", fmt.Errorf("%w: a local cloud has at most %d machines", cloud.ErrQuota, maxMachines)
	}
	if err := os.MkdirAll(m.dir, 0o700); err != nil {
		return "", err
	}
	if err := proc.Locked(m.dir, func() error { return m.ensure(ctx, program, d.command[1:]) }); err != nil {
		return "", fmt.Errorf("start a local machine: %w", err)
	}
	return filepath.Base(m.dir), nil
}

// Find gives the whole login, so a template needs none.
func (d *Driver) Find(_ context.Context, ref cloud.Ref) (cloud.Machine, error) {
	if m, valid := d.machine(ref.ID); valid {
		// A file that is missing from a running machine is being removed with it.
		if found, err := m.describe(); !errors.Is(err, fs.ErrNotExist) {
			return found, err
		}
	}
	return cloud.Machine{State: cloud.Absent}, nil
}

// Release ends the server with all that was started through it, and then removes the folder.
func (d *Driver) Release(ctx context.Context, ref cloud.Ref) (bool, error) {
	m, valid := d.machine(ref.ID)
	if !valid {
		return false, nil
	}
	found := false
	err := proc.Locked(m.dir, func() error {
		found = true
		if err := m.end(ctx); err != nil {
			return err
		}
		return removeTree(m.dir)
	})
	if err != nil && (found || !errors.Is(err, fs.ErrNotExist)) {
		return false, fmt.Errorf("release the local machine in %s: %w", m.dir, err)
	}
	return found, nil
}

// List reads the names of the folders.
func (d *Driver) List(context.Context) ([]string, error) {
	entries, err := os.ReadDir(d.dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("list local machines: %w", err)
	}
	var ids []string
	for _, entry := range entries {
		if id, ours := strings.CutPrefix(entry.Name(), d.prefix); ours && machineID.MatchString(id) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (d *Driver) machine(id string) (m machine, valid bool) {
	return machine{dir: filepath.Join(d.dir, d.prefix+id)}, machineID.MatchString(id)
}

// program is absolute, because it is run in the machine's folder.
func (d *Driver) program() (string, error) {
	path, err := exec.LookPath(d.command[0])
	if err != nil {
		return "", fmt.Errorf("the program that serves local machines cannot be run: %w", err)
	}
	return filepath.Abs(path)
}
