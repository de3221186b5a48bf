package activities

import (
	"context"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// A bridge is a subscriber of the source feed that delivers as a publisher of
// the target feed. Where either feed is at another site, that half is left out.

func draftBridge(d *draft, relationship plan.Relationship) {
	target := d.nodes[relationship.Target]
	if !relationship.Is(nodes.BridgeFromExternalType) && nodes.ChannelKind(d.node) != dmaap.Feed {
		d.Problemf("%s must start at a Feed or an ExistingFeed", relationship.Type)
	}
	if relationship.Is(nodes.BridgeToExternalType) {
		if !target.Is(nodes.ExternalTargetType) {
			d.Problemf("%s must lead to an ExternalTargetFeed, which %s is not", relationship.Type, target.Name)
		}
	} else if nodes.ChannelKind(target) != dmaap.Feed {
		d.Problemf("%s must lead to a Feed or an ExistingFeed, which %s is not", relationship.Type, target.Name)
	}
	d.add(linking, bridgeFeeds, ServicePool, "Bridge feed %s to %s", d.node.Name, target.Name)
}

func (s *step) bridgeFeeds(ctx context.Context) error {
	node, err := s.store.Node(ctx, s.operation.Incarnation, s.instance.Node)
	if err != nil {
		return err
	}
	bus, err := s.bus()
	if err != nil {
		return err
	}
	location, err := once(ctx, s, "bridge location", func() (string, error) { return ask(ctx, s, bus.CentralLocation) })
	if err != nil {
		return err
	}
	relationship, details := node.Relationships[s.subject.Relationship], map[string]string{}
	var delivery dmaap.Member
	if relationship.Is(nodes.BridgeToExternalType) {
		delivery, err = s.externalTarget(ctx, relationship.Target)
	} else {
		delivery, details["publisher_id"], err = s.bridgeEntrance(ctx, relationship.Target, location)
	}
	if err != nil {
		return err
	}
	if relationship.Is(nodes.BridgeFromExternalType) {
		details["url"], details["username"], details["userpw"] = delivery.DeliveryURL, delivery.Username, delivery.Password
		return s.set(ctx, relationship.Target, details)
	}
	source, err := s.channelOf(ctx, s.instance, dmaap.Feed)
	if err != nil {
		return err
	}
	delivery.Location = location
	subscriber, err := s.join(ctx, source, delivery, relationship.Target)
	if err != nil {
		return err
	}
	details["subscriber_id"] = subscriber.ID
	return s.set(ctx, relationship.Target, details)
}

// bridgeEntrance adds a publisher to a feed, and returns the subscriber that would deliver as it.
func (s *step) bridgeEntrance(ctx context.Context, target, location string) (delivery dmaap.Member, publisherID string, err error) {
	feed, err := s.channelOf(ctx, store.Instance{Node: target}, dmaap.Feed)
	if err != nil {
		return delivery, "", err
	}
	publisher, err := s.join(ctx, feed, s.withCredentials(dmaap.Member{Direction: dmaap.Publisher, Location: location}, target), target)
	return dmaap.Member{Direction: dmaap.Subscriber, DeliveryURL: feed.PublishURL, Username: publisher.Username, Password: publisher.Password}, publisher.ID, err
}

func (s *step) externalTarget(ctx context.Context, target string) (dmaap.Member, error) {
	node, err := s.node(ctx, target)
	if err != nil {
		return dmaap.Member{}, err
	}
	delivery, findings := nodes.DecodeExternalTarget(node)
	s.secrets.Add(delivery.Password)
	return delivery, fault.Permanent(findings.Err())
}
