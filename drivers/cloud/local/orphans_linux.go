package local

import "golang.org/x/sys/unix"

// adoptOrphans keeps daemons among this process's descendants, so that they are found even without the mark.
func adoptOrphans() error { return unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0) }
