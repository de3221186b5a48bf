// Package fault classifies errors by what a caller should do next. An
// unmarked error is passing, and the call that returned it may have had its
// effect.
package fault

import (
	"errors"
	"fmt"
	"net"
)

type permanent struct{ error }

func (p permanent) Unwrap() error { return p.error }

// Permanent marks a refusal: the call had no effect and repeating it will not help.
func Permanent(err error) error {
	if err == nil {
		return nil
	}
	return permanent{err}
}

// Permanentf is Permanent of fmt.Errorf.
func Permanentf(format string, args ...any) error {
	return permanent{fmt.Errorf(format, args...)}
}

// IsPermanent reports whether err was marked by Permanent.
func IsPermanent(err error) bool {
	_, ok := errors.AsType[permanent](err)
	return ok
}

// OutcomeKnown reports whether the call that returned err is certainly over.
// If it is not, its effect may still appear later.
func OutcomeKnown(err error) bool {
	if err == nil || IsPermanent(err) {
		return true
	}
	network, ok := errors.AsType[*net.OpError](err)
	return ok && network.Op == "dial"
}
