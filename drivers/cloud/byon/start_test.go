package byon_test

import (
	"context"
	"net"
	"strconv"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/fault"
)

func TestTheHostThatWaitedLongestIsNext(t *testing.T) {
	t.Parallel()
	a, b, c := greet(t, sshGreeting).address, greet(t, sshGreeting).address, greet(t, sshGreeting).address
	s := newSite(t, a, b, c)
	assert.Equal(t, []string{a, b}, []string{s.start("1"), s.start("2")})
	s.release("2")
	s.release("1")
	assert.Equal(t, []string{c, b, a}, []string{s.start("3"), s.start("4"), s.start("5")})
}

func TestASetAsideHostWaitsOutItsBackoff(t *testing.T) {
	t.Parallel()
	flaky, steady := greet(t, httpGreeting), greet(t, sshGreeting)
	s := newSite(t, flaky.address, steady.address)
	for _, backoff := range []time.Duration{30 * time.Second, time.Minute} {
		before := time.Now().Truncate(time.Millisecond)
		for _, id := range []string{"1", "2"} {
			assert.Equal(t, steady.address, s.start(id))
			s.release(id)
		}
		assert.WithinRange(t, s.hosts()[0].RetryAt, before.Add(backoff), time.Now().Add(backoff))
		s.exec(`UPDATE hosts SET retry_at = 1`)
	}
	assert.EqualValues(t, 2, flaky.knocks.Load())
	assert.Contains(t, s.hosts()[0].Problem, "no SSH server")

	flaky.greeting.Store(sshGreeting)
	assert.Equal(t, flaky.address, s.start("3"))
}

func TestAHostThatHangsLeavesTimeForTheNext(t *testing.T) {
	t.Parallel()
	good := greet(t, sshGreeting).address
	s := newSite(t, greet(t, "").address, good)
	ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
	defer cancel()
	address, err := s.driver().Start(ctx, cloud.Request{ID: "1", Template: small})
	require.NoError(t, err)
	assert.Equal(t, good, address)
	assert.Equal(t, []byon.State{byon.SetAside, byon.InUse}, s.states())
}

func TestACancelledStartClaimsAndBlamesNothing(t *testing.T) {
	t.Parallel()
	hung := greet(t, "")
	s := newSite(t, hung.address)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	done, driver := make(chan error, 1), s.driver()
	go func() {
		_, err := driver.Start(ctx, cloud.Request{ID: "1", Template: small})
		done <- err
	}()
	require.Eventually(t, func() bool { return hung.knocks.Load() > 0 }, time.Minute, time.Millisecond)
	cancel()
	require.ErrorIs(t, <-done, context.Canceled)
	assert.Equal(t, []byon.State{byon.Free}, s.states())
}

func TestACrashDuringTheProbeIsResumedOrReleased(t *testing.T) {
	t.Parallel()
	a, b := greet(t, sshGreeting).address, greet(t, sshGreeting).address
	s := newSite(t, a, b)
	s.cleanWith(func(context.Context, string) error {
		t.Error("a host that was never handed out was cleaned")
		return nil
	})
	s.start("1")
	s.start("2")
	s.exec(`UPDATE hosts SET phase = 'probing'`)
	assert.Equal(t, cloud.Booting, s.find("1").State)
	assert.Equal(t, []string{"1", "2"}, s.list())

	ended, err := s.driver().Release(t.Context(), cloud.Ref{ID: "1"})
	require.NoError(t, err)
	assert.False(t, ended)
	assert.Equal(t, b, s.start("2"))
	assert.Equal(t, []byon.State{byon.Free, byon.InUse}, s.states())
}

func TestAMachineHasItsFirstEntrysLogin(t *testing.T) {
	t.Parallel()
	address := greet(t, sshGreeting).address
	s := newSite(t)
	s.Templates = map[string][]byon.Entry{
		"large": {{Addresses: []string{address}, Login: cloud.Login{User: "other"}}},
		"small": {{Addresses: []string{address}, Login: cloud.Login{User: "first"}}, {Addresses: []string{address}, Login: cloud.Login{User: "second"}}},
	}
	s.start("1")
	machine := s.find("1")
	assert.Equal(t, "first", machine.Login.User)
	assert.Equal(t, address, machine.HostID)
	assert.Equal(t, address, net.JoinHostPort(machine.PrivateAddress, strconv.Itoa(machine.Login.Port)))
	assert.Equal(t, []string{"large", "small"}, s.hosts()[0].Templates)
}

func TestTargetOutlastsNewHosts(t *testing.T) {
	t.Parallel()
	s := newSite(t, "192.0.2.1")
	before, err := s.driver().Target(t.Context())
	require.NoError(t, err)
	s.configure("192.0.2.0/24")
	after, err := s.driver().Target(t.Context())
	require.NoError(t, err)
	assert.Equal(t, before, after)
}

func TestTemplatesThatCannotStart(t *testing.T) {
	t.Parallel()
	s := newSite(t, greet(t, httpGreeting).address, greet(t, httpGreeting).address)
	problems := s.driver().Validate(t.Context(), small)
	require.Len(t, problems, 1)
	assert.ErrorContains(t, problems[0], "no host of template small answers (2 of 2 tried)")
	assert.Equal(t, []byon.State{byon.Free, byon.Free}, s.states())

	s.Templates = nil
	assert.Len(t, s.driver().Validate(t.Context(), small), 1)
	_, err := s.try("1")
	assert.ErrorContains(t, err, "template small has no hosts")
	assert.True(t, fault.IsPermanent(err))
}
