package clouds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strconv"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fault"
)

const maxFileBytes = 16 << 20

// Shell is a connection to a machine.
type Shell struct {
	*ssh.Client
	// Host is the address that was used, without its port.
	Host    string
	Windows bool
	// Template has its variables resolved, and no Env.
	Template config.MachineTemplate

	cloud     *Cloud
	env       map[string]string
	machineID string
	directory string
	stays     bool
}

// UnreachableError means that the machine did not answer as itself. Any other error of Connect is on this side.
type UnreachableError struct{ error }

func (e *UnreachableError) Unwrap() error { return e.error }

// Connect logs in to a machine that was made from a template.
func (c *Cloud) Connect(ctx context.Context, templateName, machineID string, machine cloud.Machine) (*Shell, error) {
	written, err := c.all.Template(c.Name, templateName)
	if err != nil {
		return nil, err
	}
	// A secret that is missing stands in the way only of what needs it.
	template := written
	template.Env, template.Tags, template.Options = nil, nil, nil
	if template, err = resolve(ctx, c, template); err != nil {
		return nil, err
	}
	shell := &Shell{Host: cmp.Or(machine.PrivateAddress, machine.PublicAddress), Windows: template.OS == "windows", Template: template}
	shell.cloud, shell.machineID, shell.env = c, machineID, written.Env
	if template.SSH.Address == "public" {
		shell.Host = cmp.Or(machine.PublicAddress, machine.PrivateAddress)
	}
	if shell.Host == "" {
		return nil, errors.New("the machine has no address yet")
	}
	target, err := c.target(shell, machine.Login)
	if err != nil {
		return nil, err
	}
	// A cloud hands addresses on, so a key is pinned to the machine, unless that is a host which stays.
	target.Pin = func(ctx context.Context, shown string) (string, error) {
		return c.all.home.Pin(ctx, cmp.Or(machine.HostID, machineID), shown)
	}
	shell.directory, shell.stays = target.Directory, machine.HostID != ""
	shell.Client, err = ssh.Dial(ctx, target)
	if err != nil && !errors.Is(err, ssh.ErrLogin) && !fault.IsPermanent(err) {
		return nil, &UnreachableError{err}
	}
	return shell, err
}

func (c *Cloud) target(shell *Shell, own cloud.Login) (ssh.Target, error) {
	settings := shell.Template.SSH
	general, err := loginOf(settings.Login)
	if err != nil {
		return ssh.Target{}, err
	}
	target := ssh.Target{
		Address: net.JoinHostPort(shell.Host, strconv.Itoa(cmp.Or(own.Port, general.Port))), Directory: cmp.Or(own.Directory, shell.Template.Directory),
		User: cmp.Or(own.User, general.User), Password: cmp.Or(own.Password, general.Password), Passphrase: settings.Passphrase,
		PrivateKey: firstGiven(own.PrivateKey, general.PrivateKey), HostKeys: firstGiven(own.HostKeys, general.HostKeys),
	}
	c.seen.Add(target.Password)
	c.seen.Add(target.Passphrase)
	if shell.Windows {
		target.Shell = ssh.PowerShell
	}
	target.KnownHosts, err = readFile("ssh.known_hosts_file", settings.KnownHostsFile)
	return target, err
}

func firstGiven[T any](first, second []T) []T {
	if len(first) > 0 {
		return first
	}
	return second
}

func loginOf(settings config.Login) (cloud.Login, error) {
	key, err := readFile("key_file", settings.KeyFile)
	return cloud.Login{
		Port: settings.Port, User: settings.User, Password: settings.Password, HostKeys: settings.HostKeys,
		PrivateKey: firstGiven([]byte(settings.Key), key),
	}, err
}

// readFile returns nil if there is no path.
func readFile(key, path string) ([]byte, error) {
	if path == "" {
		return nil, nil
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, fault.Permanentf("%s: %w", key, err)
	}
	defer file.Close()
	content, err := io.ReadAll(io.LimitReader(file, maxFileBytes+1))
	if err == nil && len(content) > maxFileBytes {
		err = fmt.Errorf("%s is over the limit of %d MiB", path, maxFileBytes>>20)
	}
	if err != nil {
		return nil, fault.Permanentf("%s: %w", key, err)
	}
	return content, nil
}

// Prepare is the first thing to do on a machine. On a host that stays, it notes whether the directory is ours to remove later.
func (s *Shell) Prepare(ctx context.Context) error {
	if s.stays {
		if _, err := s.ClaimDirectory(ctx); err != nil {
			return err
		}
	}
	return s.uploadFolder(ctx)
}

// uploadFolder copies the template's upload folder, if it has one, to the machine.
func (s *Shell) uploadFolder(ctx context.Context) error {
	if s.Template.Upload == "" {
		return nil
	}
	root, err := os.OpenRoot(s.Template.Upload)
	if err != nil {
		return fault.Permanentf("the template's upload folder cannot be read: %w", err)
	}
	defer root.Close()
	return s.Upload(ctx, root.FS())
}

// Env returns the template's variables for scripts.
func (s *Shell) Env(ctx context.Context) (map[string]string, error) {
	resolved, err := resolve(ctx, s.cloud, config.MachineTemplate{Env: s.env})
	return resolved.Env, err
}

// Script returns one of the template's scripts, without its Env.
func (s *Shell) Script(script config.MachineScript) ssh.Script {
	return ssh.Script{Inline: script.Inline, Path: script.Path, Sudo: *cmp.Or(script.Sudo, &s.Template.Sudo)}
}
