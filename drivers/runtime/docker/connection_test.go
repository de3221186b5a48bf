package docker_test

import (
	"crypto/tls"
	"crypto/x509"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed"
)

func TestMutualTLS(t *testing.T) {
	t.Parallel()
	engine := testbed.Docker(t)
	ca, err := os.ReadFile(engine.CAFile)
	require.NoError(t, err)
	roots := x509.NewCertPool()
	require.True(t, roots.AppendCertsFromPEM(ca))
	certificate, err := tls.LoadX509KeyPair(engine.CertFile, engine.KeyFile)
	require.NoError(t, err)
	over := func(config *tls.Config) host {
		return newHost(t, func(o *docker.Options) { o.Address, o.TLS = engine.TCP, config })
	}

	h := over(&tls.Config{RootCAs: roots, Certificates: []tls.Certificate{certificate}})
	c := h.component()
	assert.True(t, strings.HasPrefix(h.run(c)[0], engine.HostIP.String()+":"))
	exit, err := h.Execute(h.ctx, c.Owner, c.Name, runtime.Command{Arguments: []string{"cat"}, Input: []byte("to its end")})
	require.NoError(t, err)
	assert.Equal(t, runtime.Exit{Output: "to its end"}, exit)

	for name, config := range map[string]*tls.Config{"unknown engine": {Certificates: []tls.Certificate{certificate}}, "no certificate": {RootCAs: roots}, "no TLS": nil} {
		err := over(config).Prepare(h.ctx, newComponent())
		require.ErrorContains(t, err, "ca_file", name)
		assert.True(t, fault.IsPermanent(err), name)
	}
}

func TestOnlyTheGivenAddressIsUsed(t *testing.T) {
	t.Setenv("DOCKER_HOST", testbed.Docker(t).Socket)
	for _, address := range []string{"", "unix://", "tcp://127.0.0.1", "http://127.0.0.1:1", "tcp://user:secret@127.0.0.1:1"} {
		_, err := docker.New(docker.Options{Address: address})
		require.ErrorContains(t, err, "must be unix:///", address)
	}
	absent := "unix://" + filepath.Join(t.TempDir(), "absent.sock")
	err := newDriver(t, docker.Options{Address: absent}).Remove(t.Context(), newComponent().Owner)
	require.ErrorContains(t, err, absent, "an engine that is down proves no absence")
	assert.False(t, fault.IsPermanent(err))
}

func TestAFleetRecallsOnlyItsOwnTargets(t *testing.T) {
	fleet := docker.Fleet{Port: 2376}
	for _, host := range []string{"127.0.0.2", "::1", "localhost"} {
		engine, err := fleet.At(host)
		require.NoError(t, err)
		recalled, found := fleet.Recall(engine.Target())
		require.True(t, found, host)
		assert.Equal(t, engine.Target(), recalled.Target())
	}
	for _, target := range []string{"", "docker:tcp://127.0.0.2:2375", "docker:unix:///a.sock", "127.0.0.2:2376"} {
		_, found := fleet.Recall(target)
		assert.False(t, found, target)
	}
}
