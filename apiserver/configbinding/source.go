package configbinding

import (
	"context"
	"errors"
	"time"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

// source is the store for the making of one reply, and notes what that reply rests on.
type source struct {
	reader kv.Reader
	access *Access
	vetted *vetted
	// bearer is the owner whose token came with the request, if tokens are asked for.
	bearer string
	// staleSince is the time of the oldest part that the store could not confirm, if any.
	staleSince time.Time
	// unanswered is true if the store is down and a part is not known at all.
	unanswered  bool
	usedCatalog bool
	unresolved  int
}

func (s *source) snapshot(ctx context.Context, name string, only ...string) (kv.Snapshot, error) {
	snapshot, err := s.reader.Read(ctx, name, only...)
	return snapshot, s.tolerate(err)
}

func (s *source) locate(ctx context.Context, service string) (string, error) {
	s.usedCatalog = true
	address, err := s.reader.Locate(ctx, service)
	return address, s.tolerate(err)
}

func (s *source) tolerate(err error) error {
	stale, ok := errors.AsType[*kv.StaleError](err)
	if !ok {
		s.unanswered = err != nil && !fault.IsPermanent(err)
		return err
	}
	if s.staleSince.IsZero() || stale.AsOf.Before(s.staleSince) {
		s.staleSince = stale.AsOf
	}
	return nil
}
