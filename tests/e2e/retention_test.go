package e2e_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestStatusURLsOutliveRetention(t *testing.T) {
	t.Parallel()
	s := serve(t, "operations: {retention: 1s}")
	install := s.Install("loop", s.RegisterType(auditedBlueprint), harness.Inputs{"name": "loop"})
	s.Succeeds(install)
	harness.Until(t, "the install has expired", func() bool { return len(s.Events(install)) == 0 })
	assert.Equal(t, "installed", s.Deployment("loop").State)

	uninstall := s.Uninstall("loop")
	s.Succeeds(uninstall)
	harness.Until(t, "the uninstall has expired", func() bool { return len(s.Events(uninstall)) == 0 })
	assert.Equal(t, []string{"succeeded", "succeeded"}, []string{s.Poll(install).Status, s.Poll(uninstall).Status})
}
