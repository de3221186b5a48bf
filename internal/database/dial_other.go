//go:build !linux

package database

import "syscall"

// noticeDeadPeer leaves that to the system's own timeouts.
func noticeDeadPeer(string, string, syscall.RawConn) error { return nil }
