package proc

import (
	"fmt"
	"io/fs"
	"os"

	"golang.org/x/sys/unix"
)

// Locked runs change while no other call does so for the folder. That keeps two
// attempts, one of them given up for dead, from both starting a process. If the
// folder is gone, or goes during the wait, the error matches fs.ErrNotExist.
func Locked(folder string, change func() error) error {
	handle, err := os.Open(folder)
	if err != nil {
		return err
	}
	defer handle.Close()
	if err := unix.Flock(int(handle.Fd()), unix.LOCK_EX); err != nil {
		return fmt.Errorf("lock %s: %w", folder, err)
	}
	locked, err := handle.Stat()
	if err != nil {
		return err
	}
	current, err := os.Stat(folder)
	if err != nil {
		return err
	}
	if !os.SameFile(locked, current) {
		return fmt.Errorf("lock %s: %w", folder, fs.ErrNotExist)
	}
	return change()
}
