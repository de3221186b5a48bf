package ec2_test

import (
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/ec2"
	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
)

const (
	installation = "lab"
	// untilSettled outlasts any test.
	untilSettled = time.Hour
)

// site is an account, and a driver for it.
type site struct {
	*ec2test.Cloud
	t      testing.TB
	driver *ec2.Driver
}

func newSite(t *testing.T, addresses ...string) site {
	t.Parallel()
	return openSite(t, addresses...)
}

func openSite(t testing.TB, addresses ...string) site {
	s := site{Cloud: ec2test.Start(t, addresses...), t: t}
	s.driver = s.open(func(*ec2.Options) {})
	return s
}

func (s site) open(change func(*ec2.Options)) *ec2.Driver {
	options := ec2.Options{
		Installation: installation, Region: ec2test.Region, Endpoint: s.URL,
		AccessKeyID: ec2test.AccessKeyID, SecretAccessKey: ec2test.SecretAccessKey,
	}
	change(&options)
	driver, err := ec2.New(options)
	require.NoError(s.t, err)
	return driver
}

func (s site) template() cloud.Template {
	return cloud.Template{
		Name: "worker", Image: s.Image, Hardware: ec2test.Hardware, KeyPair: ec2test.KeyPair,
		Zones: []string{ec2test.ZoneA, ec2test.ZoneB}, Networks: []string{ec2test.SubnetA, ec2test.SubnetB},
		SecurityGroups: []string{ec2test.SecurityGroup}, PublicAddress: true,
		Volumes:  []cloud.Volume{{SizeGiB: 5}, {Device: "/dev/sdf", SizeGiB: 7, Type: "gp2"}},
		UserData: "#cloud-config\n", Tags: map[string]string{"team": "radio & <core>", "cost": "42"},
	}
}

func (s site) request() cloud.Request {
	return cloud.Request{ID: strings.ReplaceAll(uuid.NewString(), "-", ""), Name: "worker", Template: s.template(), Zone: ec2test.ZoneA}
}

func (s site) start(request cloud.Request) cloud.Ref {
	s.t.Helper()
	id, err := s.driver.Start(s.t.Context(), request)
	require.NoError(s.t, err)
	return cloud.Ref{ID: request.ID, CloudID: id}
}

func (s site) startError(request cloud.Request) error {
	s.t.Helper()
	_, err := s.driver.Start(s.t.Context(), request)
	require.Error(s.t, err)
	return err
}

func (s site) run(request cloud.Request) cloud.Ref {
	s.t.Helper()
	ref := s.start(request)
	require.NoError(s.t, s.driver.Finish(s.t.Context(), request, ref.CloudID))
	return ref
}

func (s site) find(ref cloud.Ref) cloud.Machine {
	s.t.Helper()
	machine, err := s.driver.Find(s.t.Context(), ref)
	require.NoError(s.t, err)
	return machine
}

func (s site) release(ref cloud.Ref) (ended bool) {
	s.t.Helper()
	ended, err := s.driver.Release(s.t.Context(), ref)
	require.NoError(s.t, err)
	return ended
}

func (s site) list() []string {
	s.t.Helper()
	ids, err := s.driver.List(s.t.Context())
	require.NoError(s.t, err)
	return ids
}

// once gives the next call of an action a fault.
func (s site) once(action string, f ec2test.Fault) { s.SetFaults(ec2test.Times(1, action, f)) }

func assertUnknown(t *testing.T, err error) {
	t.Helper()
	require.Error(t, err)
	assert.False(t, fault.OutcomeKnown(err), "%v", err)
	assert.NotErrorIs(t, err, cloud.ErrNoCapacity)
	assert.NotErrorIs(t, err, cloud.ErrQuota)
}

func TestConformance(t *testing.T) {
	t.Parallel()
	conformance.Cloud(t, func(t *testing.T) conformance.CloudSite {
		s := newSite(t)
		return conformance.CloudSite{
			Template: s.template(),
			Objects:  s.Objects,
			Open: func(installation string) cloud.Driver {
				return s.open(func(o *ec2.Options) { o.Installation = installation })
			},
		}
	})
}
