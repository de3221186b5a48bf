package local

import (
	"os"
	"os/signal"
	"sync"
	"syscall"
)

// children is the only waiter for this process's children. It collects adopted
// orphans too, which rules out exec.Cmd: the two would take each other's exit statuses.
type children struct {
	mutex sync.Mutex // while it is held nothing is collected, so no id in exits can be reused
	exits map[int]chan syscall.WaitStatus
}

// child is a process that leads a session of its own.
type child struct {
	pid  int
	exit chan syscall.WaitStatus
}

// watchChildren lasts as long as the process.
func watchChildren() *children {
	c := &children{exits: map[int]chan syscall.WaitStatus{}}
	ended := make(chan os.Signal, 1)
	signal.Notify(ended, syscall.SIGCHLD)
	go func() {
		for range ended {
			c.collect()
		}
	}()
	return c
}

func (c *children) collect() {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, syscall.WNOHANG, nil)
		if err != nil || pid <= 0 {
			return
		}
		if exit, awaited := c.exits[pid]; awaited {
			exit <- status
			delete(c.exits, pid)
		}
	}
}

func (c *children) start(command []string, attributes os.ProcAttr) (child, error) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	attributes.Sys = &syscall.SysProcAttr{Setsid: true}
	process, err := os.StartProcess(command[0], command, &attributes)
	if err != nil {
		return child{}, err
	}
	started := child{pid: process.Pid, exit: make(chan syscall.WaitStatus, 1)}
	c.exits[started.pid] = started.exit
	return started, process.Release()
}

// signal reaches the child's process group, as OpenSSH's does, unless the child has ended.
func (c *children) signal(target child, signal syscall.Signal) bool {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	exit, running := c.exits[target.pid]
	return running && exit == target.exit && syscall.Kill(-target.pid, signal) == nil
}
