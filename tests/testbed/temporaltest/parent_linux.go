package temporaltest

import "syscall"

// diesWithParent stops the server even if the test process is killed.
func diesWithParent() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL} }
