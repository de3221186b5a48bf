package process

import (
	"fmt"
	"strings"

	"golang.org/x/sys/unix"
)

const zombieState = 5 // SZOMB in sys/proc.h

func processTable() ([]entry, error) {
	processes, err := unix.SysctlKinfoProcSlice("kern.proc.all")
	table := make([]entry, len(processes))
	for i := range processes {
		table[i] = entryOf(&processes[i])
	}
	return table, err
}

func inspect(pid int) (entry, error) {
	p, err := unix.SysctlKinfoProc("kern.proc.pid", pid)
	if err != nil {
		return entry{}, err
	}
	return entryOf(p), nil
}

func entryOf(p *unix.KinfoProc) entry {
	return entry{
		identity: identity{PID: int(p.Proc.P_pid), Birth: fmt.Sprintf("%d.%06d", p.Proc.P_starttime.Sec, p.Proc.P_starttime.Usec)},
		group:    int(p.Eproc.Pgid),
		zombie:   p.Proc.P_stat == zombieState,
	}
}

// environmentOf is empty for a process that is gone or is another user's. The
// arguments come first in what the system returns, and are left in.
func environmentOf(pid int) []string {
	raw, _ := unix.SysctlRaw("kern.procargs2", pid)
	return strings.Split(string(raw), "\x00")
}

// writesTo would need libproc, and so cgo. Here only the mark finds the children of a leader that has ended.
func writesTo(int, string) bool { return false }
