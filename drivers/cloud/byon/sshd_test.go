package byon_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

func startHosts(t *testing.T, count int) (hosts *sshdtest.Hosts, addresses []string) {
	var ips []string
	for i := range count {
		ips = append(ips, fmt.Sprint("127.0.7.", i+1))
	}
	hosts = sshdtest.Start(t, ips...)
	for i := range count {
		addresses = append(addresses, hosts.Target(i).Address)
	}
	return hosts, addresses
}

func TestConformance(t *testing.T) {
	t.Parallel()
	hosts, _ := startHosts(t, 4)
	conformance.Cloud(t, func(t *testing.T) conformance.CloudSite {
		t.Parallel()
		s := newSite(t)
		s.Templates[small.Name] = []byon.Entry{{Addresses: []string{"127.0.7.1-127.0.7.4"}, Login: cloud.Login{Port: hosts.Port}}}
		return conformance.CloudSite{
			Template: small,
			Open: func(installation string) cloud.Driver {
				s.Installation = installation
				return s.driver()
			},
			Objects: func() []string {
				held, err := database.All(t.Context(), s.db.Reader(), database.Column[string], `SELECT address FROM hosts WHERE holder IS NOT NULL`)
				require.NoError(t, err)
				return held
			},
		}
	})
}

func TestAHostThatDiesIsCleanedWhenItReturns(t *testing.T) {
	t.Parallel()
	hosts, addresses := startHosts(t, 2)
	s := newSite(t, addresses...)
	s.Clean = func(ctx context.Context, _ string, machine cloud.Machine, id string) error {
		client, err := ssh.Dial(ctx, hosts.Target(slices.Index(hosts.Addresses, machine.PrivateAddress)))
		if err != nil {
			return err
		}
		defer client.Close()
		return client.Remove(ctx, false, id)
	}
	require.Equal(t, addresses[0], s.start("first"))
	left := filepath.Join(hosts.Home(0), "first")
	require.NoError(t, os.WriteFile(left, nil, 0o600))

	hosts.Stop(0)
	s.release("first")
	assert.Equal(t, cloud.Absent, s.find("first").State)
	assert.Equal(t, addresses[1], s.start("replacement"))
	assert.Equal(t, []string{"first", "replacement"}, s.list())
	assert.Equal(t, []byon.State{byon.Dirty, byon.InUse}, s.states())
	assert.Contains(t, s.hosts()[0].Problem, "connection refused")
	_, err := s.try("third")
	assert.ErrorContains(t, err, "1 in use, 0 set aside, 1 dirty")

	hosts.Restart(0)
	require.FileExists(t, left)
	s.release("first")
	assert.NoFileExists(t, left)
	assert.Equal(t, []string{"replacement"}, s.list())
	assert.Equal(t, byon.Host{Address: addresses[0], Templates: []string{"small"}, State: byon.Free}, s.hosts()[0])
}

func TestUnreachableHostsAreSetAsideAndTriedAgain(t *testing.T) {
	t.Parallel()
	hosts, addresses := startHosts(t, 2)
	s := newSite(t, addresses...)
	hosts.Stop(0)
	assert.Empty(t, s.driver().Validate(t.Context(), small))
	assert.Equal(t, addresses[1], s.start("first"))
	assert.Equal(t, []byon.State{byon.SetAside, byon.InUse}, s.states())

	_, err := s.try("second")
	require.ErrorIs(t, err, cloud.ErrNoCapacity)
	assert.ErrorContains(t, err, "1 in use, 1 set aside")
	assert.ErrorContains(t, err, "connection refused")
	assert.Equal(t, []string{"first"}, s.list())

	hosts.Restart(0)
	assert.Equal(t, addresses[0], s.start("second"), "no other is free, so the backoff does not count")
	assert.Equal(t, byon.Host{Address: addresses[0], Templates: []string{"small"}, State: byon.InUse, Holder: "second"}, s.hosts()[0])
}
