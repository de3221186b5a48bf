//go:build !linux

package temporaltest

import "syscall"

// diesWithParent is only possible on Linux.
func diesWithParent() *syscall.SysProcAttr { return nil }
