package byon_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/database/databasetest"
)

// replicas returns a maker of drivers that each have connections of their own to one database.
func replicas(t *testing.T) func(byon.Options) *byon.Driver {
	open := databasetest.Shared(t)
	return func(options byon.Options) *byon.Driver {
		driver, err := byon.New(open(), options)
		require.NoError(t, err)
		return driver
	}
}

func TestFiftyClaimsOnTenHostsHaveTenWinners(t *testing.T) {
	t.Parallel()
	open := replicas(t)
	_, addresses := startHosts(t, 10)
	var drivers []*byon.Driver
	for i := range 5 {
		// Clouds and templates that list the same hosts share them.
		drivers = append(drivers, open(byon.Options{Installation: "ours", Name: strconv.Itoa(i % 2), Templates: map[string][]byon.Entry{
			"0": {{Addresses: addresses}}, "1": {{Addresses: addresses[5:]}, {Addresses: addresses}},
		}}))
	}
	var (
		claims sync.WaitGroup
		got    [50]string
		errs   [50]error
	)
	for i := range got {
		request := cloud.Request{ID: strconv.Itoa(i), Template: cloud.Template{Name: strconv.Itoa(i % 2)}}
		claims.Go(func() { got[i], errs[i] = drivers[i%len(drivers)].Start(t.Context(), request) })
	}
	claims.Wait()
	var won []string
	for i, err := range errs {
		if err == nil {
			won = append(won, got[i])
		} else {
			assert.ErrorIs(t, err, cloud.ErrNoCapacity)
			assert.ErrorContains(t, err, "10 in use, 0 set aside")
		}
	}
	assert.ElementsMatch(t, addresses, won)
}

// Each request is made and released by two calls at once, beside a dead host and cleanings that fail.
func TestNoHostHasTwoUsersUnderChurn(t *testing.T) {
	t.Parallel()
	open := replicas(t)
	addresses := []string{greet(t, httpGreeting).address, greet(t, sshGreeting).address, greet(t, sshGreeting).address, greet(t, sshGreeting).address}
	var users, failedOnce sync.Map // by host; by ID
	driver := open(byon.Options{
		Installation: "ours", Templates: map[string][]byon.Entry{small.Name: {{Addresses: addresses}}},
		Clean: func(_ context.Context, _ string, machine cloud.Machine, id string) error {
			if _, again := failedOnce.LoadOrStore(id, true); !again && id[len(id)-1]%3 == 0 {
				return errors.New("the disk is busy")
			}
			assert.True(t, users.CompareAndDelete(machine.HostID, id), "%s cleaned a host that was not its own", id)
			return nil
		},
	})
	twice := func(call func(i int)) {
		var calls sync.WaitGroup
		calls.Go(func() { call(0) })
		call(1)
		calls.Wait()
	}
	use := func(id string) bool {
		var got [2]string
		twice(func(i int) {
			var err error
			if got[i], err = driver.Start(t.Context(), cloud.Request{ID: id, Template: small}); err != nil {
				assert.ErrorIs(t, err, cloud.ErrNoCapacity)
			}
		})
		host := max(got[0], got[1])
		if host == "" {
			return false
		}
		assert.Subset(t, []string{host, ""}, got[:])
		other, taken := users.LoadOrStore(host, id)
		assert.False(t, taken, "%s went to %s before it was cleaned after %v", host, id, other)
		twice(func(int) {
			_, err := driver.Release(t.Context(), cloud.Ref{ID: id})
			assert.NoError(t, err)
		})
		return true
	}
	var workers sync.WaitGroup
	for worker := range 4 {
		workers.Go(func() {
			for attempt, served := 0, 0; served < 10 && !t.Failed(); attempt++ {
				if use(fmt.Sprint(worker, "-", attempt)) {
					served++
				}
			}
		})
	}
	workers.Wait()

	dirty, err := driver.List(t.Context())
	require.NoError(t, err)
	for _, id := range dirty {
		_, err := driver.Release(t.Context(), cloud.Ref{ID: id})
		require.NoError(t, err)
	}
	left, err := driver.List(t.Context())
	require.NoError(t, err)
	assert.Empty(t, left)
}
