//go:build !linux

package postgrestest

import "syscall"

// unprivilegedChild is only possible on Linux. Elsewhere, run the tests as an ordinary user.
func unprivilegedChild() *syscall.SysProcAttr { return nil }
