package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/store"
)

// Deployments meet in DMaaP: they share channels, and add members that look
// alike. The undo logs tell them of each other. Each side writes its own entry
// or note before it reads the others', so of two that race, one sees the other.

const peerPollInterval = 500 * time.Millisecond

// peer is an entry in some deployment's undo log.
type peer[H any] struct {
	store.Resource
	deployment  string
	incarnation string
	handle      H
	// note is what the entry's steps have said about it, if anything.
	note string
}

// peersOf returns the other entries of own's kind on this bus controller whose handles are relevant.
func peersOf[H any](ctx context.Context, s *step, own store.Resource, relevant func(H) bool) (peers []peer[H], err error) {
	holdings, err := s.store.Holdings(ctx, own.Kind)
	if err != nil {
		return nil, err
	}
	for _, h := range holdings {
		r := h.Resource
		isOwn := h.Incarnation == s.operation.Incarnation && r.Position == own.Position
		if isOwn || !s.sameTarget(r.Target, s.site.DMaaP.Target()) {
			continue
		}
		p := peer[H]{Resource: r, deployment: h.DeploymentID, incarnation: h.Incarnation}
		if err := json.Unmarshal(r.Handle, &p.handle); err != nil {
			return nil, err
		}
		if !relevant(p.handle) {
			continue
		}
		if p.note, err = s.noteOn(ctx, h.Incarnation, r); err != nil {
			return nil, err
		}
		peers = append(peers, p)
	}
	return peers, nil
}

// enlist writes an entry to the undo log ahead of any call, so that peers see it.
func (s *step) enlist(ctx context.Context, c creation) (store.Resource, error) {
	r, err := s.create(ctx, c, func(context.Context) error { return nil })
	if err != nil {
		return r, err
	}
	// Read again, it shows only the calls of earlier attempts as in flight.
	return s.store.Resource(ctx, s.operation.Incarnation, r.Position)
}

func noteName(r store.Resource) string { return "note on " + r.Name }

func (s *step) putNote(ctx context.Context, r store.Resource, note string) error {
	return s.store.SetAttribute(ctx, s.operation.Incarnation, r.Instance, noteName(r), note)
}

func (s *step) noteOn(ctx context.Context, incarnation string, r store.Resource) (note string, err error) {
	if err = s.store.Attribute(ctx, incarnation, r.Instance, noteName(r), &note); errors.Is(err, store.ErrNotFound) {
		return "", nil
	}
	return note, err
}

// awaitPeers waits for as long as inTheWay names a deployment.
func (s *step) awaitPeers(ctx context.Context, inTheWay func() (deployment string, err error)) error {
	const patience = 30 * time.Second
	for began, reported := time.Now(), false; ; reported = true {
		deployment, err := inTheWay()
		if err != nil || deployment == "" {
			return err
		}
		if !reported {
			s.report(ctx, store.Info, fmt.Sprintf("%s: waiting for deployment %s, which is changing the same thing", s.subject.Title, deployment))
		}
		if time.Since(began) > patience {
			return GiveUp(ctx, "deployment "+deployment+" may need its place in the pool")
		}
		if err := clock.Sleep(ctx, peerPollInterval); err != nil {
			return err
		}
	}
}
