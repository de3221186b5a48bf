package fault_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/fault"
)

func TestClassification(t *testing.T) {
	for name, c := range map[string]struct {
		err              error
		permanent, known bool
	}{
		"success":         {fault.Permanent(nil), false, true},
		"wrapped refusal": {fmt.Errorf("create: %w", fault.Permanentf("forbidden")), true, true},
		"never sent":      {fmt.Errorf("create: %w", &net.OpError{Op: "dial", Err: errors.New("refused")}), false, true},
		"reply lost":      {&net.OpError{Op: "read", Err: io.EOF}, false, false},
		"timed out":       {context.DeadlineExceeded, false, false},
	} {
		assert.Equal(t, c.permanent, fault.IsPermanent(c.err), name)
		assert.Equal(t, c.known, fault.OutcomeKnown(c.err), name)
	}
}

func TestPermanentKeepsTheCause(t *testing.T) {
	assert.ErrorIs(t, fault.Permanent(io.EOF), io.EOF)
}
