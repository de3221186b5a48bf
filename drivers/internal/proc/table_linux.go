package proc

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

// Table lists the processes of this machine.
func Table() ([]Entry, error) {
	names, err := os.ReadDir("/proc")
	var table []Entry
	for _, name := range names {
		pid, err := strconv.Atoi(name.Name())
		if err != nil {
			continue
		}
		if p, err := Inspect(pid); err == nil {
			table = append(table, p)
		}
	}
	return table, err
}

// Inspect fails for a process that is gone.
func Inspect(pid int) (Entry, error) {
	// Positions in /proc/PID/stat, counted from after the program's name, which may hold spaces.
	const state, parent, group, startTicks = 0, 1, 2, 19
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return Entry{}, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTicks {
		return Entry{}, fmt.Errorf("/proc/%d/stat is too short", pid)
	}
	// Ticks count from the boot. A sandbox may hide its id, and then they must do alone.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	p := Entry{
		Identity: Identity{PID: pid, Birth: strings.TrimSpace(string(boot)) + "+" + fields[startTicks]},
		Zombie:   fields[state] == "Z" || fields[state] == "X",
	}
	if p.Parent, err = strconv.Atoi(fields[parent]); err != nil {
		return Entry{}, err
	}
	p.Group, err = strconv.Atoi(fields[group])
	return p, err
}

// Environment is empty for a process that is gone or is another user's.
func Environment(pid int) []string {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return strings.Split(string(environment), "\x00")
}

// WritesTo reports whether a file is the standard output or error of a process.
func WritesTo(pid int, file string) bool {
	want, err := os.Stat(file)
	return err == nil && slices.ContainsFunc([]int{1, 2}, func(descriptor int) bool {
		have, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%d", pid, descriptor))
		return err == nil && os.SameFile(have, want)
	})
}
