package proc

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

const zombieState = 5 // SZOMB in sys/proc.h

// Table lists the processes of this machine.
func Table() ([]Entry, error) {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]Entry, len(processes))
	for i := range processes {
		table[i] = entryOf(&processes[i])
	}
	return table, err
}

// Inspect fails for a process that is gone.
func Inspect(pid int) (Entry, error) {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return Entry{}, err
	}
	return entryOf(p), nil
}

func entryOf(p *unix.KinfoProc) Entry {
	return Entry{
		Identity: Identity{PID: int(p.Proc.P_pid), Birth: fmt.Sprintf("%d.%06d", p.Proc.P_starttime.Sec, p.Proc.P_starttime.Usec)},
		Parent:   int(p.Eproc.Ppid),
		Group:    int(p.Eproc.Pgid),
		Zombie:   p.Proc.P_stat == zombieState,
	}
}

// Environment is empty for a process that is gone or is another user's. The
// arguments come first in what the system returns, and are left in.
func Environment(pid int) []string {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(raw), "\x00")
}

// WritesTo would need libproc, and so cgo. Here it reports nothing.
func WritesTo(int, string) bool { return false }
