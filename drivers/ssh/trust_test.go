package ssh_test

import (
	"context"
	"crypto"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/rsa"
	"encoding/pem"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	xssh "golang.org/x/crypto/ssh"
	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

func newSigner(t *testing.T) xssh.Signer {
	_, key, err := ed25519.GenerateKey(nil)
	require.NoError(t, err)
	signer, err := xssh.NewSignerFromKey(key)
	require.NoError(t, err)
	return signer
}

func authorized(key xssh.PublicKey) string {
	return strings.TrimSpace(string(xssh.MarshalAuthorizedKey(key)))
}

func knowing(hosts *sshdtest.Hosts, knownHosts ...string) ssh.Target {
	target := hosts.Target(0)
	target.HostKeys, target.KnownHosts = nil, []byte(strings.Join(knownHosts, "\n"))
	return target
}

func pinning(hosts *sshdtest.Hosts, pinned *string) ssh.Target {
	target := knowing(hosts)
	target.Pin = func(ctx context.Context, shown string) (string, error) {
		if *pinned == "" {
			*pinned = shown
		}
		return *pinned, ctx.Err()
	}
	return target
}

func assertRefused(t *testing.T, err error, why string) {
	t.Helper()
	assert.ErrorIs(t, err, ssh.ErrHostKey)
	assert.ErrorContains(t, err, why)
	assert.True(t, fault.IsPermanent(err))
}

func TestKnownHosts(t *testing.T) {
	t.Parallel()
	hosts := sshdtest.Start(t)
	name, key, other := knownhosts.Normalize(hosts.Target(0).Address), " "+hosts.HostKey(0), " "+authorized(newSigner(t).PublicKey())
	for _, file := range []string{
		name + key + " a comment of several words",
		knownhosts.HashHostname(name) + key,
		"alpha,[127.*]:?*" + key,
		name + other + "\n" + name + key,
		"\ufeff# saved on Windows\r\n\r\nalpha ssh-future AAAA\r\n" + name + "\u00a0" + key + "\r\n",
	} {
		assert.NoError(t, dial(t, knowing(hosts, file)), file)
	}
	for file, why := range map[string]string{
		"":                                       "none is known",
		hosts.Addresses[0] + key:                 "none is known",
		"*,!" + name + key:                       "none is known",
		knownhosts.HashHostname("alpha") + key:   "none is known",
		name + other:                             "another machine",
		"@cert-authority *" + key:                "another machine",
		name + key + "\n@revoked anywhere" + key: "revoke",
	} {
		assertRefused(t, dial(t, knowing(hosts, file)), why)
	}
	for _, damaged := range []string{name + " ssh-ed25519 AAAA", "what", "@revokd *" + key} {
		err := dial(t, knowing(hosts, name+key, damaged))
		assert.ErrorContains(t, err, "line 2")
		assert.True(t, fault.IsPermanent(err))
	}
}

func TestPinning(t *testing.T) {
	t.Parallel()
	hosts := sshdtest.Start(t)
	var pinned string
	require.NoError(t, dial(t, pinning(hosts, &pinned)))
	assert.Equal(t, hosts.HostKey(0), pinned)

	hosts.Configure(0, "RekeyLimit 16K")
	ctx, cancel := context.WithCancel(t.Context())
	client, err := ssh.Dial(ctx, pinning(hosts, &pinned))
	cancel()
	require.NoError(t, err)
	defer client.Close()
	_, err = client.Run(bounded(t), ssh.Script{Inline: "seq 50000"}, nil)
	require.NoError(t, err, "renewing the session's keys needs no Pin")

	hosts.Rekey(0)
	assertRefused(t, dial(t, pinning(hosts, &pinned)), "SHA256:")

	down := errors.New("the database is down")
	target := knowing(hosts)
	target.Pin = func(context.Context, string) (string, error) { return "", down }
	err = dial(t, target)
	assert.ErrorIs(t, err, down)
	assert.False(t, fault.IsPermanent(err))
}

func TestAKeyOfAnotherTypeIsNoMismatch(t *testing.T) {
	t.Parallel()
	hosts := sshdtest.Start(t)
	key, err := rsa.GenerateKey(rand.Reader, 2048)
	require.NoError(t, err)
	block, err := xssh.MarshalPrivateKey(crypto.PrivateKey(key), "")
	require.NoError(t, err)
	public, err := xssh.NewPublicKey(key.Public())
	require.NoError(t, err)
	known := authorized(public)
	assertRefused(t, dial(t, knowing(hosts, "* "+known)), "ssh-ed25519")
	assertRefused(t, dial(t, pinning(hosts, &known)), "ssh-ed25519")

	require.NoError(t, os.WriteFile(filepath.Join(hosts.Home(0), "rsa"), pem.EncodeToMemory(block), 0o600))
	hosts.Configure(0, "HostKey /home/tester/rsa")
	assert.NoError(t, dial(t, knowing(hosts, "* "+known)))
	assert.NoError(t, dial(t, pinning(hosts, &known)))
	assert.NoError(t, dial(t, hosts.Target(0)))
}

func TestHostCertificates(t *testing.T) {
	t.Parallel()
	hosts, authority := sshdtest.Start(t), newSigner(t)
	certify := func(principal string) {
		key, _, _, _, err := xssh.ParseAuthorizedKey([]byte(hosts.HostKey(0)))
		require.NoError(t, err)
		certificate := &xssh.Certificate{Key: key, CertType: xssh.HostCert, ValidPrincipals: []string{principal}, ValidBefore: xssh.CertTimeInfinity}
		require.NoError(t, certificate.SignCert(rand.Reader, authority))
		require.NoError(t, os.WriteFile(filepath.Join(hosts.Home(0), "cert"), xssh.MarshalAuthorizedKey(certificate), 0o644))
		hosts.Configure(0, "HostCertificate /home/tester/cert")
	}
	trusted, stranger := "@cert-authority * "+authorized(authority.PublicKey()), "@cert-authority * "+authorized(newSigner(t).PublicKey())

	certify(hosts.Addresses[0])
	assert.NoError(t, dial(t, knowing(hosts, trusted)))
	assert.NoError(t, dial(t, knowing(hosts, stranger, "* "+hosts.HostKey(0))))
	assertRefused(t, dial(t, knowing(hosts, stranger)), "certificate")
	assertRefused(t, dial(t, knowing(hosts, trusted, "@revoked * "+authorized(authority.PublicKey()))), "revoke")
	certify("elsewhere")
	assertRefused(t, dial(t, knowing(hosts, trusted)), "principal")
}
