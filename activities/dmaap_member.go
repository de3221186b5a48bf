package activities

import (
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"slices"
	"time"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/store"
)

// A member can carry no mark, and the bus controller lets any number look alike.
// So ours is the one that was not there before we asked for it, and deployments
// that want the same take turns. Once its id is known, that is the entry's note.

// membership is the handle of a member.
type membership struct {
	Channel   dmaap.Ref       `json:"channel"`
	Direction dmaap.Direction `json:"direction"`
	// Likeness is the same for members that cannot be told apart.
	Likeness string `json:"likeness"`
}

// likeness is a keyed digest, since a delivery URL or a user name may be a secret.
func (s *step) likeness(m dmaap.Member) string {
	return hex.EncodeToString(s.site.Secrets.Derive("dmaap member", string(m.Direction), m.Location, m.Role, m.Username, m.DeliveryURL)[:16])
}

// withCredentials fills in what is missing, the same at every attempt and short enough for any Data Router.
func (s *step) withCredentials(m dmaap.Member, target string) dmaap.Member {
	derive := func(what string, length int) string {
		return hex.EncodeToString(s.site.Secrets.Derive("dmaap "+what, s.owner().ID, target, string(m.Direction)))[:length]
	}
	m.Username, m.Password = cmp.Or(m.Username, "lw"+derive("username", 16)), cmp.Or(m.Password, derive("password", 32))
	s.secrets.Add(m.Password)
	return m
}

func priorName(r store.Resource) string { return "members before " + r.Name }

// join makes sure that the channel has one member for the relationship to target, and returns it.
func (s *step) join(ctx context.Context, channel dmaap.Channel, wanted dmaap.Member, target string) (dmaap.Member, error) {
	handle := membership{Channel: channel.Ref, Direction: wanted.Direction, Likeness: s.likeness(wanted)}
	c := creation{
		kind: memberKind, name: fmt.Sprintf("the %s that links %s to %s", wanted.Direction, s.instance.Node, target),
		target: s.site.DMaaP.Target(), handle: handle,
	}
	entry, err := s.enlist(ctx, c)
	if err != nil {
		return wanted, err
	}
	// What is looked for is what the first attempt recorded, which is also what an undo will look for.
	if recorded, err := busHandle[membership](s, entry); err != nil {
		return wanted, err
	} else if recorded != handle {
		return wanted, fault.Permanentf("its settings changed between two attempts: install again")
	}
	if err := s.awaitTurnToJoin(ctx, entry, handle); err != nil {
		return wanted, err
	}
	if _, err := once(ctx, s, priorName(entry), func() ([]string, error) { return s.idsOfLookalikes(ctx, handle) }); err != nil {
		return wanted, err
	}
	own, err := s.ownMembers(ctx, entry, handle)
	if err == nil && len(own) == 0 && time.Now().Before(entry.InFlightUntil) {
		// An unanswered call may yet take effect.
		if err = s.awaitSettled(ctx, entry); err == nil {
			own, err = s.ownMembers(ctx, entry, handle)
		}
	}
	if err == nil && len(own) == 0 {
		_, err = s.create(ctx, c, func(ctx context.Context) error {
			made, err := s.site.DMaaP.Join(ctx, channel, wanted)
			own = []dmaap.Member{made}
			return err
		})
	}
	if err != nil {
		return wanted, err
	}
	wanted.ID, wanted.TopicURL = own[0].ID, own[0].TopicURL
	return wanted, s.putNote(context.WithoutCancel(ctx), entry, wanted.ID)
}

// awaitTurnToJoin waits until every older entry for the same knows its member, or is undone.
func (s *step) awaitTurnToJoin(ctx context.Context, entry store.Resource, handle membership) error {
	return s.awaitPeers(ctx, func() (string, error) {
		peers, err := peersOf(ctx, s, entry, func(other membership) bool { return other == handle })
		for _, p := range peers {
			order := cmp.Or(p.RecordedAt.Compare(entry.RecordedAt), cmp.Compare(p.incarnation, s.operation.Incarnation), cmp.Compare(p.Position, entry.Position))
			if p.note == "" && order < 0 {
				return p.deployment, err
			}
		}
		return "", err
	})
}

// membersOf returns none for a channel that is gone.
func (s *step) membersOf(ctx context.Context, channel dmaap.Ref) ([]dmaap.Member, error) {
	found, err := s.findChannels(ctx, channel)
	if err != nil || len(found) == 0 {
		return nil, err
	}
	return found[0].Members, nil
}

func (s *step) idsOfLookalikes(ctx context.Context, handle membership) (ids []string, err error) {
	members, err := s.membersOf(ctx, handle.Channel)
	for _, m := range members {
		if s.likeness(m) == handle.Likeness {
			ids = append(ids, m.ID)
		}
	}
	return ids, err
}

// ownMembers returns what the calls for an entry have made.
func (s *step) ownMembers(ctx context.Context, entry store.Resource, handle membership) ([]dmaap.Member, error) {
	var prior []string
	if asked, err := s.get(ctx, entry.Instance, priorName(entry), &prior); err != nil || !asked {
		return nil, err
	}
	id, err := s.noteOn(ctx, s.operation.Incarnation, entry)
	if err != nil {
		return nil, err
	}
	members, err := s.membersOf(ctx, handle.Channel)
	return slices.DeleteFunc(members, func(m dmaap.Member) bool {
		if id != "" {
			return m.ID != id || m.Direction != handle.Direction
		}
		return s.likeness(m) != handle.Likeness || slices.Contains(prior, m.ID)
	}), err
}

func (s *step) leaveChannel(ctx context.Context, r store.Resource) error {
	handle, err := busHandle[membership](s, r)
	if err != nil {
		return err
	}
	own, err := s.ownMembers(ctx, r, handle)
	for i := 0; err == nil && i < len(own); i++ {
		err = s.site.DMaaP.Leave(ctx, dmaap.Channel{Ref: handle.Channel}, own[i])
	}
	return err
}
