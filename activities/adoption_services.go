package activities

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// These steps only look and record. DMaaP and PostgreSQL are not changed, so every credential stays.

// adoptChannel holds a topic or feed as one that someone else made.
func (s *step) adoptChannel(ctx context.Context) error {
	wanted, _, err := decodeNode(ctx, s, nodes.DecodeChannel)
	if err != nil {
		return err
	}
	if _, err := s.bus(); err != nil {
		return err
	}
	entry := s.channelEntry(wanted.Ref)
	entry.kind = store.MarkKind(entry.kind)
	if _, err := s.enlist(ctx, entry); err != nil {
		return err
	}
	found, err := s.findChannels(ctx, wanted.Ref)
	switch {
	case err != nil:
		return err
	case len(found) != 1:
		return fault.Permanentf("DMaaP has %d of %s, and it takes exactly one: check the inputs", len(found), channelName(wanted.Ref))
	case wanted.Kind == dmaap.Topic:
		return s.set(ctx, "fqtn", found[0].ID)
	}
	return errors.Join(s.set(ctx, "feed_id", found[0].ID), s.set(ctx, "publish_url", found[0].PublishURL), s.set(ctx, "log_url", found[0].LogURL))
}

// adoptMember leaves the records that join would have, for the member that the component's dmaap key names.
func (s *step) adoptMember(ctx context.Context) error {
	component, node, err := s.component(ctx)
	if err != nil {
		return err
	}
	keys, err := s.keysOf(ctx, component.Name)
	if err != nil {
		return err
	}
	relationship := node.Relationships[s.subject.Relationship]
	direction, kind := nodes.StreamOf(relationship)
	details, id := linkIn(keys, relationship.Target)
	if password, given := details["password"].(string); given {
		s.secrets.Add(password)
	}
	channel, err := s.channelOf(ctx, store.Instance{Node: relationship.Target}, kind)
	if err != nil {
		return err
	}
	members, err := s.membersOf(ctx, channel.Ref)
	if err != nil {
		return err
	}
	i := slices.IndexFunc(members, func(m dmaap.Member) bool { return m.ID == id && m.Direction == direction })
	if i < 0 {
		return fault.Permanentf("%s has no %s with the id %q, which the key %s:dmaap names: check the inputs", channelName(channel.Ref), direction, id, component.Name)
	}
	entry, err := s.enlist(ctx, creation{
		kind: store.MarkKind(memberKind), name: fmt.Sprintf("the %s that links %s to %s", direction, node.Name, relationship.Target),
		target: s.site.DMaaP.Target(), handle: membership{Channel: channel.Ref, Direction: direction, Likeness: s.likeness(members[i])},
	})
	if err != nil {
		return err
	}
	return errors.Join(s.putNote(ctx, entry, id), s.set(ctx, priorName(entry), []string{}), s.set(ctx, relationship.Target, details))
}

// linkIn returns what a component's dmaap key has for a topic or feed node, and the id of the member in that, or "".
func linkIn(keys kv.Snapshot, target string) (details map[string]any, id string) {
	var links map[string]json.RawMessage
	if json.Unmarshal(extraIn(keys, "dmaap"), &links) != nil || decodeExactly(links[target], &details) != nil {
		return nil, ""
	}
	for _, name := range []string{"client_id", "publisher_id", "subscriber_id"} {
		if details[name] != nil {
			return details, plan.Text(details[name])
		}
	}
	return details, ""
}

func extraIn(keys kv.Snapshot, name string) []byte {
	if i := slices.IndexFunc(keys.Extras, func(e kv.Entry) bool { return e.Key == name }); i >= 0 {
		return keys.Extras[i].Value
	}
	return nil
}

func (s *step) adoptDatabase(ctx context.Context) error {
	db, err := s.locateDatabase(ctx)
	if err != nil {
		return err
	}
	origin, err := s.inspectDatabase(ctx, db)
	if err != nil {
		return err
	} else if origin == pgaas.Absent {
		return fault.Permanentf("%s has no database %s: check the inputs", db.server.Name, db.Name)
	}
	return s.useDatabase(ctx, db)
}
