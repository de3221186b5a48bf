package docker_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed"
)

func TestAContainerThatNeverGetsHealthyIsRemoved(t *testing.T) {
	s := newSite(t, fmt.Sprintf("docker: {hosts: {dockerhost: {address: %q, locations: [east]}}}", testbed.Docker(t).Socket))
	cause := s.Fails(s.Install("ill", s.RegisterType(onSelectedHost), harness.Inputs{"endpoint": "/missing", "max_wait": 3}))
	assert.Contains(t, cause, "max_wait")
	assert.Contains(t, cause, "health check")
	s.requireEmpty()
}

func TestAnUnconfiguredSiteRefusesAtOnce(t *testing.T) {
	t.Setenv("DOCKER_HOST", testbed.Docker(t).Socket)
	s := newSite(t, "")
	assert.Contains(t, s.refusal(s.RegisterType(onSelectedHost), harness.Inputs{}), "docker.hosts")
	assert.Contains(t, s.refusal(s.RegisterType(containerized), harness.Inputs{}), "docker.run_containerized_on")
	s.requireEmpty()
}
