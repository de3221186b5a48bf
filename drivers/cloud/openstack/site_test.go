package openstack_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/openstack"
	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/internal/fault"
	stack "github.com/loopwright/loopwright/tests/testbed/openstacktest"
)

const (
	installation = "lab"
	// wholeMachine is a server, two ports, a floating IP and two volumes.
	wholeMachine = 6
)

// site is a project, and a driver for it.
type site struct {
	*stack.Cloud
	t      *testing.T
	driver *openstack.Driver
}

func newSite(t *testing.T, addresses ...string) site {
	t.Parallel()
	s := site{Cloud: stack.Start(t, addresses...), t: t}
	s.driver = s.open(func(*openstack.Options) {})
	return s
}

func (s site) open(change func(*openstack.Options)) *openstack.Driver {
	options := openstack.Options{Installation: installation, AuthURL: s.AuthURL, Project: stack.Project, Username: stack.Username, Password: stack.Password}
	change(&options)
	driver, err := openstack.New(options)
	require.NoError(s.t, err)
	return driver
}

func template() cloud.Template {
	return cloud.Template{
		Name: "worker", Image: stack.Image, Hardware: stack.Flavor, KeyPair: stack.KeyPair, Zones: []string{stack.ZoneA, stack.ZoneB},
		Networks: []string{stack.Network, stack.SecondNetwork}, SecurityGroups: []string{stack.SecurityGroup}, PublicAddress: true,
		Volumes:  []cloud.Volume{{SizeGiB: 5}, {Device: "/dev/vdc", SizeGiB: 7, Type: stack.VolumeType}},
		UserData: "#cloud-config\n", Tags: map[string]string{"team": "radio & <core>"},
	}
}

func newRequest() cloud.Request {
	return cloud.Request{ID: strings.ReplaceAll(uuid.NewString(), "-", ""), Name: "worker", Template: template(), Zone: stack.ZoneA}
}

func (s site) start(request cloud.Request) cloud.Ref {
	s.t.Helper()
	id, err := s.driver.Start(s.t.Context(), request)
	require.NoError(s.t, err)
	return cloud.Ref{ID: request.ID, CloudID: id}
}

func (s site) find(ref cloud.Ref) cloud.Machine {
	s.t.Helper()
	machine, err := s.driver.Find(s.t.Context(), ref)
	require.NoError(s.t, err)
	return machine
}

func (s site) eventually(done func() bool) {
	s.t.Helper()
	require.Eventually(s.t, done, time.Minute, 5*time.Millisecond)
}

func (s site) await(ref cloud.Ref, state cloud.State) cloud.Machine {
	s.t.Helper()
	s.eventually(func() bool {
		machine, err := s.driver.Find(s.t.Context(), ref)
		return err == nil && machine.State == state
	})
	return s.find(ref)
}

func (s site) run(request cloud.Request) cloud.Ref {
	s.t.Helper()
	ref := s.start(request)
	s.await(ref, cloud.Running)
	require.NoError(s.t, s.driver.Finish(s.t.Context(), request, ref.CloudID))
	return ref
}

func (s site) release(ref cloud.Ref) (ended bool) {
	s.t.Helper()
	ended, err := s.driver.Release(s.t.Context(), ref)
	require.NoError(s.t, err)
	return ended
}

func (s site) releaseFails(ref cloud.Ref, with string) {
	s.t.Helper()
	ended, err := s.driver.Release(s.t.Context(), ref)
	require.ErrorContains(s.t, err, with)
	assert.False(s.t, ended)
}

func (s site) list() []string {
	s.t.Helper()
	ids, err := s.driver.List(s.t.Context())
	require.NoError(s.t, err)
	return ids
}

func (s site) pause(paused bool) { s.Set(func(c *stack.Settings) { c.Paused = paused }) }

func assertUnknownOutcome(t *testing.T, err error) {
	t.Helper()
	require.Error(t, err)
	assert.False(t, fault.OutcomeKnown(err), err)
	assert.NotErrorIs(t, err, cloud.ErrQuota)
	assert.NotErrorIs(t, err, cloud.ErrNoCapacity)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string]stack.Settings{
		"recent":          {},
		"old and awkward": {Microversion: 38, SoftDelete: true, PageSize: 2, IgnoreFilters: true},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			conformance.Cloud(t, func(t *testing.T) conformance.CloudSite {
				s := newSite(t)
				s.Set(func(c *stack.Settings) { *c = settings })
				return conformance.CloudSite{Template: template(), Objects: s.Objects, Open: func(installation string) cloud.Driver {
					return s.open(func(o *openstack.Options) { o.Installation = installation })
				}}
			})
		})
	}
}
