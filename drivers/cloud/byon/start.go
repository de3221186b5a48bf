package byon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
)

// lastCall is the time before its deadline at which Start tries no further host.
const lastCall = time.Second

// Start claims a host that answers. The claim comes before the probe, so that
// many requests at once do not all knock on one host, which sshd would punish.
func (d *Driver) Start(ctx context.Context, request cloud.Request) (string, error) {
	addresses, noHosts := d.hostsOf(request.Template)
	s := search{Driver: d, request: request, addresses: addresses, probed: map[string]bool{}, cleaned: map[string]bool{}}
	for {
		// One read says both what this ID holds and what is free, since another call may have the same ID.
		all, err := d.pool.all(ctx)
		if err != nil {
			return "", err
		}
		switch held, found := s.held(all); {
		case !found && noHosts != nil:
			return "", fault.Permanent(noHosts)
		case !found:
			err = s.advance(ctx, all)
		case held.phase == probing:
			err = s.try(ctx, held)
		case held.phase == used:
			return held.address, nil
		default:
			return "", fault.Permanentf("machine %s has been released", request.ID)
		}
		if err != nil {
			return "", err
		}
	}
}

// search is one call of Start. It probes and cleans each host at most once.
type search struct {
	*Driver
	request         cloud.Request
	addresses       []string
	probed, cleaned map[string]bool
}

func (s search) held(all records) (record, bool) {
	for _, r := range all {
		if r.holder == s.request.ID && s.pool.ours(r) {
			return r, true
		}
	}
	return record{}, false
}

// advance claims or cleans the best host. Losing it to another call is no error.
func (s search) advance(ctx context.Context, all records) error {
	next, found := s.best(all)
	deadline, limited := ctx.Deadline()
	late := limited && time.Until(deadline) < lastCall && len(s.probed)+len(s.cleaned) > 0
	switch {
	case !found || late && next.state() != Free:
		return s.noCapacity(all)
	case late:
		return fmt.Errorf("time ran out after %d hosts of template %s did not answer; others are yet to be tried", len(s.probed), s.request.Template.Name)
	case next.phase == dirty:
		s.cleaned[next.address] = true
		return s.reclaim(ctx, next)
	}
	err := s.pool.claim(ctx, next.address, s.request.ID, s.request.Template.Name)
	if err != nil {
		if _, twinWon, _ := s.pool.heldBy(ctx, s.request.ID); twinWon {
			return nil
		}
	}
	return err
}

// best is the host that has waited longest. Those in their backoff come after all others that are free, and dirty ones last.
func (s search) best(all records) (record, bool) {
	var candidates []record
	for _, address := range s.addresses {
		r := all.of(address)
		if r.phase == free && !s.probed[address] || r.phase == dirty && s.pool.ours(r) && !s.cleaned[address] {
			candidates = append(candidates, r)
		}
	}
	if len(candidates) == 0 {
		return record{}, false
	}
	now := time.Now().UnixMilli()
	rank := func(r record) int {
		switch {
		case r.phase == dirty:
			return 2
		case r.retryAt > now:
			return 1
		}
		return 0
	}
	return slices.MinFunc(candidates, func(a, b record) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.turn, b.turn))
	}), true
}

// try probes a claimed host, and hands it out or sets it aside.
func (s search) try(ctx context.Context, held record) error {
	s.probed[held.address] = true
	probeCtx, cancel := share(ctx, probeTimeout, 0.5)
	defer cancel()
	problem := probe(probeCtx, held.address)
	if ctx.Err() != nil { // which says nothing of the host
		afterwards, cancel := aftermath(ctx)
		defer cancel()
		_, err := s.pool.unclaim(afterwards, held)
		return errors.Join(ctx.Err(), err)
	}
	if problem != nil {
		return s.pool.setAside(ctx, held, problem)
	}
	return s.pool.handOut(ctx, held)
}

func (s search) noCapacity(all records) error {
	count, example := map[State]int{}, ""
	for _, address := range s.addresses {
		r := all.of(address)
		if count[r.state()]++; example == "" && r.problem != "" {
			example = fmt.Sprintf(" (%s: %s)", address, r.problem)
		}
	}
	return fmt.Errorf("%w: of template %s's hosts, %d in use, %d set aside, %d dirty%s",
		cloud.ErrNoCapacity, s.request.Template.Name, count[InUse], count[SetAside], count[Dirty], example)
}
