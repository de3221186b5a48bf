package openstack_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
	stack "github.com/loopwright/loopwright/tests/testbed/openstacktest"
)

func TestQuota(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]stack.Settings{
		"Nova answered 403":                 {Quota: map[string]int{"server": 0}},
		"Nova answered 413":                 {Quota: map[string]int{"server": 0}, Microversion: -1},
		"409: Quota exceeded for resources": {Quota: map[string]int{"port": 1}},
		"floatingip":                        {Quota: map[string]int{"floatingip": 0}},
		"Cinder answered 413":               {Quota: map[string]int{"volume": 1}},
	} {
		t.Run(name, func(t *testing.T) {
			s, request := newSite(t), newRequest()
			s.Set(func(c *stack.Settings) { *c = settings })
			id, err := s.driver.Start(t.Context(), request)
			if err == nil {
				s.await(cloud.Ref{ID: request.ID}, cloud.Running)
				err = s.driver.Finish(t.Context(), request, id)
			}
			assert.ErrorIs(t, err, cloud.ErrQuota)
			assert.ErrorContains(t, err, name)
			assert.False(t, fault.IsPermanent(err))
			assert.Equal(t, 1, s.Calls(stack.LogIn))

			assert.Equal(t, []string{request.ID}, s.list())
			s.release(cloud.Ref{ID: request.ID})
			assert.Empty(t, s.Objects())
		})
	}
}

func TestFullNetworkIsNoCapacity(t *testing.T) {
	s := newSite(t, "127.0.9.1")
	s.start(newRequest())
	_, err := s.driver.Start(t.Context(), newRequest())
	assert.ErrorIs(t, err, cloud.ErrNoCapacity)
}

func TestRefusalsAndUnknownOutcomes(t *testing.T) {
	s, request := newSite(t), newRequest()
	for status, permanent := range map[int]bool{307: false, 400: true, 403: true, 404: true, 408: false, 409: true, 500: false, 503: false, 504: false} {
		before := s.Calls(stack.CreateServer)
		s.Refuse(stack.CreateServer, status, "Not now.")
		_, err := s.driver.Start(t.Context(), request)
		require.ErrorContains(t, err, "Not now.")
		assert.Equal(t, permanent, fault.OutcomeKnown(err), err)
		assert.NotErrorIs(t, err, cloud.ErrQuota)
		assert.Equal(t, before+1, s.Calls(stack.CreateServer), "a create is not repeated blindly")
	}
}

func TestThrottlingBacksOff(t *testing.T) {
	s := newSite(t)
	s.Refuse(stack.LogIn, http.StatusTooManyRequests, "Slow down.")
	s.Refuse(stack.CreateServer, http.StatusTooManyRequests, "Slow down.")
	s.Refuse(stack.CreateServer, http.StatusTooManyRequests, "Slow down.")
	s.start(newRequest())
	assert.Equal(t, 3, s.Calls(stack.CreateServer))
	assert.Len(t, s.State().Servers, 1)
}

func TestTokenIsRenewed(t *testing.T) {
	s := newSite(t)
	assert.Zero(t, s.Calls(stack.LogIn))
	ref := s.run(newRequest())
	s.ExpireTokens()
	assert.Equal(t, cloud.Running, s.find(ref).State)
	assert.Equal(t, 2, s.Calls(stack.LogIn))

	for status, permanent := range map[int]bool{401: true, 404: true, 503: false} {
		s.ExpireTokens()
		s.Refuse(stack.LogIn, status, "No.")
		_, err := s.driver.Find(t.Context(), ref)
		require.ErrorContains(t, err, "the token could not be renewed: Keystone", "and Keystone's 404 is not Nova's")
		assert.Equal(t, permanent, fault.IsPermanent(err))
	}
}

func TestFailedNegotiationIsNotRemembered(t *testing.T) {
	s := newSite(t)
	s.RefuseAsProxy(stack.NovaVersion, http.StatusBadGateway)
	_, err := s.driver.Target(t.Context())
	require.Error(t, err)
	s.start(newRequest())
	assert.NotEmpty(t, s.State().Servers[0].Tags)
}
