package sshdtest

import (
	"crypto/ed25519"
	"encoding/pem"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/crypto/bcrypt"
	"golang.org/x/crypto/ssh"
)

const (
	user = "tester"
	home = "/home/" + user
	uid  = 42000

	hostKeyFile     = "etc/ssh/host_key"
	extraConfigFile = "etc/ssh/extra_config"

	sshdConfig = `Include /` + extraConfigFile + `
ListenAddress %s
HostKey /` + hostKeyFile + `
AuthorizedKeysFile /etc/ssh/authorized_keys
StrictModes no
UsePAM yes
KbdInteractiveAuthentication no
MaxStartups 200
PidFile none
Subsystem sftp internal-sftp
`
	pamConfig = "auth required pam_unix.so nodelay\naccount required pam_permit.so\nsession required pam_permit.so\n"
)

// furnish writes the host's home, and the files that it lays over /etc.
func (h *host) furnish(password, publicKey string) error {
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.MinCost)
	if err != nil {
		return err
	}
	for _, dir := range []string{"home", "scratch", "etc/ssh", "etc/pam.d"} {
		err = errors.Join(err, os.MkdirAll(h.path(dir), 0o755))
	}
	for name, content := range map[string]string{
		"passwd":              fmt.Sprintf("root:x:0:0::/root:/bin/sh\nsshd:x:999:999::/run/sshd:/bin/false\n%s:x:%d:%[2]d::%s:/bin/sh\n", user, uid, home),
		"shadow":              fmt.Sprintf("root:*:::::::\n%s:%s:::::::\n", user, hash),
		"group":               fmt.Sprintf("root:x:0:\n%s:x:%d:\n", user, uid),
		"hosts":               "127.0.0.1 localhost " + h.name + "\n",
		"sudoers":             "Defaults !fqdn, !syslog\n" + user + " ALL=(ALL) NOPASSWD: ALL\n",
		"pam.d/sshd":          pamConfig,
		"pam.d/sudo":          pamConfig,
		"ssh/sshd_config":     fmt.Sprintf(sshdConfig, h.address),
		"ssh/authorized_keys": publicKey + "\n",
	} {
		err = errors.Join(err, os.WriteFile(filepath.Join(h.dir, "etc", name), []byte(content), 0o644))
	}
	return errors.Join(err, os.Chown(h.path("home"), uid, uid), h.newHostKey())
}

func (h *host) newHostKey() error {
	_, public, err := writeKey(h.path(hostKeyFile))
	if err != nil {
		return err
	}
	return os.WriteFile(h.path(hostKeyFile+".pub"), []byte(public), 0o644)
}

// writeKey writes a new private key to a file.
func writeKey(file string) (private []byte, public string, err error) {
	_, key, err := ed25519.GenerateKey(nil)
	if err != nil {
		return nil, "", err
	}
	block, err := ssh.MarshalPrivateKey(key, "")
	if err != nil {
		return nil, "", err
	}
	publicKey, err := ssh.NewPublicKey(key.Public())
	if err != nil {
		return nil, "", err
	}
	private = pem.EncodeToMemory(block)
	return private, strings.TrimSpace(string(ssh.MarshalAuthorizedKey(publicKey))), os.WriteFile(file, private, 0o600)
}
