package byon_test

import (
	"context"
	"errors"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/fault"
)

func failToClean(context.Context, string) error { return errors.New("the disk is busy") }

func TestStartCleansADirtyHostOnlyWhenNoOtherIsFree(t *testing.T) {
	t.Parallel()
	a, b := greet(t, sshGreeting).address, greet(t, sshGreeting).address
	s := newSite(t, a, b)
	s.cleanWith(failToClean)
	s.start("1")
	s.release("1")
	assert.Equal(t, byon.Host{Address: a, Templates: []string{"small"}, State: byon.Dirty, Holder: "1", Problem: "not cleaned: the disk is busy"}, s.hosts()[0])
	_, err := s.try("1")
	assert.True(t, fault.IsPermanent(err), "a late start does not revive a released machine")

	var cleaned []string
	s.cleanWith(func(_ context.Context, id string) error {
		cleaned = append(cleaned, id)
		return nil
	})
	assert.Equal(t, b, s.start("2"))
	assert.Empty(t, cleaned)

	other := *s
	other.Name = "another cloud"
	_, err = other.try("3")
	assert.ErrorIs(t, err, cloud.ErrNoCapacity, "only the holder's cloud knows what to clean")
	assert.Empty(t, other.list())

	assert.Equal(t, a, s.start("3"))
	assert.Equal(t, []string{"1"}, cleaned)
	assert.Equal(t, []string{"2", "3"}, s.list())
}

func TestNothingElseTouchesAHostWhileItIsCleaned(t *testing.T) {
	t.Parallel()
	s := newSite(t, greet(t, sshGreeting).address)
	cleanings := 0
	s.cleanWith(func(context.Context, string) error {
		if cleanings++; cleanings == 1 {
			s.release("1")
			_, err := s.try("2")
			assert.ErrorIs(t, err, cloud.ErrNoCapacity)
		}
		return nil
	})
	s.start("1")
	s.release("1")
	assert.Equal(t, 1, cleanings)
	assert.Empty(t, s.list())
}

func TestACleanerThatDiedIsReplacedOnceItsLeaseEnds(t *testing.T) {
	t.Parallel()
	s := newSite(t, greet(t, sshGreeting).address)
	s.start("1")
	s.exec(`UPDATE hosts SET phase = 'dirty', cleaner = 'dead', cleaner_until = 99999999999999`)
	s.release("1")
	assert.Equal(t, []string{"1"}, s.list())
	s.exec(`UPDATE hosts SET cleaner_until = 1`)
	s.release("1")
	assert.Empty(t, s.list())
}

func TestACleaningThatHangsDoesNotFailTheRelease(t *testing.T) {
	t.Parallel()
	s := newSite(t, greet(t, sshGreeting).address)
	s.cleanWith(func(ctx context.Context, _ string) error {
		<-ctx.Done()
		return ctx.Err()
	})
	s.start("1")
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Second)
	defer cancel()
	ended, err := s.driver().Release(ctx, cloud.Ref{ID: "1"})
	require.NoError(t, err)
	assert.True(t, ended)
	assert.Equal(t, []byon.State{byon.Dirty}, s.states())
}

func TestAHostTakenOutOfTheConfigurationIsStillReleased(t *testing.T) {
	t.Parallel()
	address := greet(t, sshGreeting).address
	s := newSite(t, address)
	s.start("1")
	s.Templates = nil
	assert.Equal(t, address, s.start("1"))
	assert.Equal(t, cloud.Running, s.find("1").State)
	assert.Equal(t, []byon.Host{{Address: address, Templates: []string{}, State: byon.InUse, Holder: "1"}}, s.hosts())

	var cleaned []string
	s.Clean = func(_ context.Context, template string, machine cloud.Machine, id string) error {
		cleaned = []string{template, machine.HostID, id}
		return nil
	}
	s.release("1")
	assert.Equal(t, []string{"small", address, "1"}, cleaned)
	assert.Empty(t, s.hosts())
}

func TestADirtyHostIsLeftInPeaceWhileOutOfTheConfiguration(t *testing.T) {
	t.Parallel()
	address := greet(t, sshGreeting).address
	s := newSite(t, address)
	s.cleanWith(failToClean)
	s.start("1")
	s.release("1")

	s.Templates = nil
	assert.Empty(t, s.list())
	assert.Equal(t, []byon.State{byon.Dirty}, s.states())
	s.configure(address)
	assert.Equal(t, []string{"1"}, s.list())
}
