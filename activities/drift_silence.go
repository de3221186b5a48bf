package activities

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/loopwright/loopwright/drivers/drift"
)

// toleratedSilences is how many calls in a row may run out of time before a system is left alone for the rest of a check.
const toleratedSilences = 3

// silences keeps a system that hangs from costing a timeout for each deployment on it. The zero value is ready.
type silences struct {
	mutex  sync.Mutex
	inARow map[string]int
}

func (s *silences) ask(
	ctx context.Context, system string, timeout time.Duration, call func(context.Context) ([]drift.Finding, error),
) ([]drift.Finding, error) {
	silence := fmt.Errorf("%s does not answer within %s", system, timeout)
	if s.givenUp(system) {
		return nil, silence
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	findings, err := call(ctx)
	timedOut := err != nil && ctx.Err() != nil
	if s.note(system, timedOut); timedOut {
		return nil, silence
	}
	return findings, err
}

func (s *silences) givenUp(system string) bool {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	return s.inARow[system] >= toleratedSilences
}

func (s *silences) note(system string, timedOut bool) {
	s.mutex.Lock()
	defer s.mutex.Unlock()
	if !timedOut {
		delete(s.inARow, system)
		return
	}
	if s.inARow == nil {
		s.inARow = map[string]int{}
	}
	s.inARow[system]++
}
