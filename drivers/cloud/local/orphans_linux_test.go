package local_test

import (
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/internal/proc"
)

func TestReleaseEndsDaemonsHoweverTheyDetach(t *testing.T) {
	t.Parallel()
	s := newSite(t)
	m, neighbour := s.run(), s.run()
	spared := neighbour.process("setsid " + daemon)
	doomed := []proc.Identity{
		m.server(),
		m.process("setsid " + daemon),
		m.process("env -i setsid " + daemon),
		m.process("trap '' TERM; env -i setsid " + daemon),
	}
	// This one leaves an heir that no list made beforehand can hold.
	m.output(`env -i setsid sh -c 'trap "env -i HOME=\"\$0\" sleep 600 & exit" TERM; touch ready; sleep 600 & wait; sleep 600' "$HOME" >/dev/null 2>&1 &
		until [ -e ready ]; do sleep 0.01; done`)

	s.release(m.id)
	for _, p := range doomed {
		assert.False(t, p.Running(), p.PID)
	}
	assert.ElementsMatch(t, []proc.Identity{neighbour.server(), spared}, s.processes())
}

func TestOrphansLeaveNoZombies(t *testing.T) {
	t.Parallel()
	m := newSite(t).run()
	orphan := m.process(daemon)
	assert.NoError(t, orphan.Signal(syscall.SIGKILL))
	eventually(t, "the orphan is collected", func() bool {
		now, err := proc.Inspect(orphan.PID)
		return err != nil || now.Identity != orphan
	})
}
