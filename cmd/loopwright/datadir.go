package main

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/gofrs/flock"
)

func defaultDataDir(name string) string {
	if base := os.Getenv("XDG_DATA_HOME"); filepath.IsAbs(base) {
		return filepath.Join(base, "loopwright", name)
	}
	if home, err := os.UserHomeDir(); err == nil {
		return filepath.Join(home, ".local", "share", "loopwright", name)
	}
	return filepath.Join("loopwright-data", name)
}

// dataDir is the folder that holds all state. One server at a time may use it.
type dataDir struct {
	root string
	lock *flock.Flock
}

func openDataDir(path string) (*dataDir, error) {
	root, err := filepath.Abs(path)
	if err == nil {
		err = os.MkdirAll(root, 0o700)
	}
	if err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --data-dir", err)
	}
	d := &dataDir{root: root, lock: flock.New(filepath.Join(root, "lock"))}
	locked, err := d.lock.TryLock()
	if err != nil {
		return nil, fmt.Errorf("%w; choose another folder with --data-dir", err)
	}
	if !locked {
		return nil, fmt.Errorf("another Loopwright is using %s: stop it, or choose another folder with --data-dir", root)
	}
	return d, nil
}

func (d *dataDir) database() string  { return filepath.Join(d.root, "loopwright.db") }
func (d *dataDir) temporal() string  { return filepath.Join(d.root, "temporal.db") }
func (d *dataDir) processes() string { return filepath.Join(d.root, "processes") }
func (d *dataDir) machines() string  { return filepath.Join(d.root, "machines") }
func (d *dataDir) secretKey() string { return filepath.Join(d.root, "secret.key") }
func (d *dataDir) certs() string     { return filepath.Join(d.root, "certs") }

func (d *dataDir) Close() error { return d.lock.Unlock() }
