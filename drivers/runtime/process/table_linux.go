package process

import (
	"bytes"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
)

func processTable() ([]entry, error) {
	names, err := os.ReadDir("/proc")
	var table []entry
	for _, name := range names {
		pid, err := strconv.Atoi(name.Name())
		if err != nil {
			continue
		}
		if p, err := inspect(pid); err == nil {
			table = append(table, p)
		}
	}
	return table, err
}

func inspect(pid int) (entry, error) {
	// Positions in /proc/PID/stat, counted from after the program's name, which may hold spaces.
	const state, group, startTicks = 0, 2, 19
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return entry{}, err
	}
	fields := strings.Fields(string(stat[bytes.LastIndexByte(stat, ')')+1:]))
	if len(fields) <= startTicks {
		return entry{}, fmt.Errorf("/proc/%d/stat is too short", pid)
	}
	// Ticks count from the boot. A sandbox may hide its id, and then they must do alone.
	boot, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	p := entry{
		identity: identity{PID: pid, Birth: strings.TrimSpace(string(boot)) + "+" + fields[startTicks]},
		zombie:   fields[state] == "Z" || fields[state] == "X",
	}
	p.group, err = strconv.Atoi(fields[group])
	return p, err
}

// environmentOf is empty for a process that is gone or is another user's.
func environmentOf(pid int) []string {
	environment, _ := os.ReadFile(fmt.Sprintf("/proc/%d/environ", pid))
	return strings.Split(string(environment), "\x00")
}

// writesTo reports whether a file is the standard output or error of a process.
func writesTo(pid int, file string) bool {
	want, err := os.Stat(file)
	return err == nil && slices.ContainsFunc([]int{1, 2}, func(descriptor int) bool {
		have, err := os.Stat(fmt.Sprintf("/proc/%d/fd/%d", pid, descriptor))
		return err == nil && os.SameFile(have, want)
	})
}
