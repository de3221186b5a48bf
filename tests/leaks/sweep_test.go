package leaks_test

import (
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
)

func TestSweepTakesALaunchThatLandsAfterItsRelease(t *testing.T) {
	t.Parallel()
	s := newSite(t, 1, 2*time.Second)
	c := s.clouds[0]
	var first string
	c.SetFaults(func(call ec2test.Call) ec2test.Fault {
		switch token := call.Form.Get("ClientToken"); {
		case call.Action != "RunInstances":
		case first == "":
			first = token
			return ec2test.Fault{Late: never}
		case token == first:
			return ec2test.Fault{Code: "InsufficientInstanceCapacity"}
		}
		return ec2test.Fault{}
	})
	plain, _, _, _ := templates()
	host := place{node: "host", template: plain}
	s.Succeeds(s.install("late", host))
	givenUp := s.machines("state=released")
	require.Len(t, givenUp, 1)
	assert.Empty(t, instanceStates(t, c, givenUp[0].ID))

	c.Settle()
	harness.Until(t, "the sweep has ended the instance", func() bool { return slices.Equal(instanceStates(t, c, givenUp[0].ID), []string{"terminated"}) })
	s.judge(host)
}
