package consultest

import "syscall"

// dieWithParent stops the agent even if the test process is killed or times out.
func dieWithParent() *syscall.SysProcAttr {
	return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL}
}
