package postgrestest

import (
	"os"
	"syscall"
)

const nobody = 65534

// unprivilegedChild stops the server even if the test process is killed. Since
// PostgreSQL refuses to run as root, root goes by another uid in a user namespace,
// and so can still reach programs under its own home.
func unprivilegedChild() *syscall.SysProcAttr {
	child := &syscall.SysProcAttr{Pdeathsig: syscall.SIGQUIT}
	if os.Geteuid() == 0 {
		child.Cloneflags = syscall.CLONE_NEWUSER
		child.UidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: 0, Size: 1}}
		child.GidMappings = []syscall.SysProcIDMap{{ContainerID: nobody, HostID: os.Getegid(), Size: 1}}
	}
	return child
}
