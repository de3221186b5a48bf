// Package ssh runs scripts on machines and puts files there. It needs no agent
// on the machine, and leaves no credentials on it.
package ssh

import (
	"context"
	"errors"
	"time"
)

// Shell is the language of a machine's scripts.
type Shell string

// The zero Shell is POSIX.
const (
	POSIX      Shell = "sh"
	PowerShell Shell = "powershell"
)

// Target is a machine and the way into it.
type Target struct {
	// Address is host:port.
	Address  string
	User     string
	Password string
	// PrivateKey is in PEM, and Passphrase unlocks it if need be.
	PrivateKey []byte
	Passphrase string
	// HostKeys, in the format of authorized_keys, and the entries for Address in KnownHosts,
	// which is the text of such a file, are the keys that the machine may show.
	HostKeys   []string
	KnownHosts []byte
	// Pin is called if there are none of either, with the key that the machine shows, before any
	// credential is sent. It returns the key that was pinned first. With no Pin the machine is refused.
	Pin   func(ctx context.Context, shown string) (pinned string, err error)
	Shell Shell
	// Directory is where files are uploaded and scripts run. If relative, it is under the user's home.
	Directory string
	// KeepAlive is how often the machine is asked for a sign of life, by default every 15 seconds.
	// After four times as long without any, the connection counts as lost.
	KeepAlive time.Duration
}

var (
	// ErrHostKey means that the machine showed a key other than the known one.
	ErrHostKey = errors.New("the host key is not the known one")
	// ErrLogin means that the credentials were refused, as they also are by a machine that is still booting.
	ErrLogin = errors.New("the login was refused")
)

// Script is one thing to run. It has either Inline or Path.
type Script struct {
	Inline string
	// Path is a file on the machine. If relative, it is under the Directory.
	Path string
	// Env reaches the script verbatim, also under Sudo, and is in no command line and no file.
	Env  map[string]string
	Sudo bool
}
