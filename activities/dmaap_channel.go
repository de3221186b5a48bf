package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/store"
)

// Every node that uses a channel holds it, by an entry in its undo log. The last
// to let go deletes the channel, provided that it made it or is its heir: it held
// the channel when its maker, or an earlier heir, let go.

// released is the note on the entry of a node that has let go.
const released = "released"

// installationMark starts the mark in the description of every channel that this installation makes.
func (s *step) installationMark() string { return "[loopwright " + s.installation + " " }

func (s *step) instanceMark() string { return s.installationMark() + s.owner().ID + "]" }

func (s *step) provideChannel(ctx context.Context) error {
	wanted, _, err := decodeNode(ctx, s, nodes.DecodeChannel)
	if err != nil {
		return err
	}
	if !wanted.MustExist {
		wanted.Name = cmp.Or(wanted.Name, "lw"+s.owner().ID[:16])
		wanted.Description = strings.TrimSpace(wanted.Description + " " + s.instanceMark())
	}
	found, err := s.holdChannel(ctx, wanted.Ref)
	if err == nil && len(found) == 0 && !wanted.MustExist {
		found, err = s.createChannel(ctx, wanted.Spec)
	}
	switch {
	case errors.Is(err, dmaap.ErrTaken), err == nil && !wanted.UseExisting && !strings.HasSuffix(found[0].Description, s.instanceMark()):
		return fault.Permanentf("%s already exists: choose another name, or set useExisting to share it", channelName(wanted.Ref))
	case err != nil:
		return err
	case len(found) == 0:
		return fault.Permanentf("there is no %s: create it, then install again", channelName(wanted.Ref))
	case len(found) > 1:
		err = s.warn(ctx, "%d %ss have the name %s, and the one with id %s is used", len(found), wanted.Kind, wanted.Name, found[0].ID)
	}
	channel := found[0]
	if channel.Kind == dmaap.Topic {
		return errors.Join(err, s.set(ctx, "fqtn", channel.ID))
	}
	return errors.Join(err, s.set(ctx, "feed_id", channel.ID), s.set(ctx, "publish_url", channel.PublishURL), s.set(ctx, "log_url", channel.LogURL))
}

func channelName(ref dmaap.Ref) string {
	name := fmt.Sprintf("%s %s", ref.Kind, cmp.Or(ref.ID, ref.Name))
	if ref.Version != "" {
		name += " version " + ref.Version
	}
	return name
}

func (s *step) channelEntry(ref dmaap.Ref) creation {
	return creation{kind: channelKind, name: channelName(ref), target: s.site.DMaaP.Target(), handle: ref}
}

func (s *step) findChannels(ctx context.Context, ref dmaap.Ref) ([]dmaap.Channel, error) {
	return ask(ctx, s, func(ctx context.Context) ([]dmaap.Channel, error) { return s.site.DMaaP.Find(ctx, ref) })
}

// holdChannel returns what ref matches, once no other deployment can be about to delete that.
func (s *step) holdChannel(ctx context.Context, ref dmaap.Ref) (found []dmaap.Channel, err error) {
	if _, err := s.bus(); err != nil {
		return nil, err
	}
	entry, err := s.enlist(ctx, s.channelEntry(ref))
	if err != nil {
		return nil, err
	}
	err = s.awaitPeers(ctx, func() (string, error) {
		peers, err := peersOf(ctx, s, entry, func(held dmaap.Ref) bool { return held.Kind == ref.Kind })
		if err != nil {
			return "", err
		}
		found, err = s.findChannels(ctx, ref)
		for _, p := range peers {
			if p.note == released && slices.ContainsFunc(found, p.handle.Matches) {
				return p.deployment, err
			}
		}
		return "", err
	})
	return found, err
}

// createChannel returns at least one channel, or an error.
func (s *step) createChannel(ctx context.Context, spec dmaap.Spec) ([]dmaap.Channel, error) {
	var made dmaap.Channel
	_, err := s.create(ctx, s.channelEntry(spec.Ref), func(ctx context.Context) (err error) {
		made, err = s.site.DMaaP.Create(ctx, spec)
		return err
	})
	if fault.IsPermanent(err) {
		// An earlier attempt, or another deployment, may have got there since the last look.
		if found, lookErr := s.findChannels(ctx, spec.Ref); len(found) > 0 || lookErr != nil {
			return found, lookErr
		}
	}
	if err == nil && !spec.Matches(made) {
		// The topic was made under its fully qualified name, so only that can hold it.
		_, err = s.enlist(ctx, s.channelEntry(dmaap.Ref{Kind: made.Kind, ID: made.ID}))
	}
	return []dmaap.Channel{made}, err
}

func (s *step) releaseChannel(ctx context.Context, r store.Resource) error {
	ref, err := busHandle[dmaap.Ref](s, r)
	if err != nil {
		return err
	}
	if err := s.putNote(ctx, r, released); err != nil {
		return err
	}
	// Read after the note is written, so that either this sees a bequest or its giver sees the note.
	heir, err := s.get(ctx, r.Instance, heirName(r), new(bool))
	if err != nil {
		return err
	}
	found, err := s.findChannels(ctx, ref)
	for _, channel := range found {
		if strings.Contains(channel.Description, s.instanceMark()) || heir && strings.Contains(channel.Description, s.installationMark()) {
			err = errors.Join(err, s.deleteIfUnused(ctx, r, channel))
		}
	}
	return err
}

func heirName(r store.Resource) string { return "heir of " + r.Name }

// bequeath makes heirs of all that still hold a channel. It returns the
// deployment of one that had not let go by then, or "" if there is none.
func (s *step) bequeath(ctx context.Context, r store.Resource, channel dmaap.Channel) (string, error) {
	for heirs := map[string]bool{}; ; {
		peers, err := peersOf(ctx, s, r, func(held dmaap.Ref) bool { return held.Matches(channel) })
		if err != nil {
			return "", err
		}
		holders := slices.DeleteFunc(peers, func(p peer[dmaap.Ref]) bool { return p.note == released })
		for _, p := range holders {
			id := fmt.Sprint(p.incarnation, p.Position)
			if heirs[id] {
				return p.deployment, nil
			}
			if err := s.store.SetAttribute(ctx, p.incarnation, p.Instance, heirName(p.Resource), true); err != nil {
				return "", err
			}
			heirs[id] = true
		}
		if len(holders) == 0 {
			return "", nil
		}
	}
}

func (s *step) deleteIfUnused(ctx context.Context, r store.Resource, channel dmaap.Channel) error {
	user, err := s.bequeath(ctx, r, channel)
	if err != nil {
		return err
	}
	if user != "" {
		s.report(ctx, store.Info, fmt.Sprintf("%s stays, since deployment %s uses it", r.Name, user))
		return nil
	}
	// Only now are the members of all peers certain to be gone.
	members, err := s.membersOf(ctx, channel.Ref)
	if err != nil {
		return err
	}
	if len(members) > 0 {
		return s.warn(ctx, "%s stays, since deleting it would also delete publishers or subscribers that others added", r.Name)
	}
	return s.site.DMaaP.Delete(ctx, channel)
}

// channelOf returns the channel that a topic or feed node has provided, without its members.
func (s *step) channelOf(ctx context.Context, of store.Instance, kind dmaap.Kind) (dmaap.Channel, error) {
	c := dmaap.Channel{Ref: dmaap.Ref{Kind: kind}}
	attributes := map[string]*string{"fqtn": &c.ID}
	if kind == dmaap.Feed {
		attributes = map[string]*string{"feed_id": &c.ID, "publish_url": &c.PublishURL, "log_url": &c.LogURL}
	}
	for name, into := range attributes {
		if found, err := s.get(ctx, of, name, into); err != nil {
			return c, err
		} else if !found {
			return c, fault.Permanentf("node %s has no instance, so there is no %s to use", of.Node, kind)
		}
	}
	_, err := s.bus()
	return c, err
}
