package local

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/loopwright/loopwright/drivers/internal/proc"
)

// end returns once no process of the machine is left. The server goes last:
// frozen, it starts nothing more, but orphans still become its children.
func (m machine) end(ctx context.Context) error {
	server, err := m.server()
	if err != nil {
		return err
	}
	if err := server.Signal(unix.SIGSTOP); err != nil {
		return err
	}
	if err := m.endGuests(ctx, server); err != nil {
		return err
	}
	if err := server.Signal(unix.SIGKILL); err != nil {
		return err
	}
	return proc.End(ctx, func() ([]proc.Identity, error) {
		if server.Running() {
			return []proc.Identity{server}, nil
		}
		return nil, nil
	})
}

// endGuests ends all that carries the mark or descends from the server, with
// their descendants, but not the server itself.
func (m machine) endGuests(ctx context.Context, server proc.Identity) error {
	return proc.End(ctx, func() ([]proc.Identity, error) {
		table, err := proc.Table()
		if err != nil {
			return nil, fmt.Errorf("list processes: %w", err)
		}
		var family []proc.Entry
		children := map[int][]proc.Entry{}
		for _, p := range table {
			if p.Identity == server || slices.Contains(proc.Environment(p.PID), m.mark()) {
				family = append(family, p)
			} else {
				children[p.Parent] = append(children[p.Parent], p)
			}
		}
		var guests []proc.Identity
		for i := 0; i < len(family); i++ {
			p := family[i]
			if family = append(family, children[p.PID]...); p.Identity != server && !p.Zombie {
				guests = append(guests, p.Identity)
			}
		}
		return guests, nil
	})
}

// removeTree also removes folders that a script made read-only. It follows no links.
func removeTree(dir string) error {
	if err := os.RemoveAll(dir); !errors.Is(err, fs.ErrPermission) {
		return err
	}
	// What this cannot open up, the second removal reports.
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	return os.RemoveAll(dir)
}
