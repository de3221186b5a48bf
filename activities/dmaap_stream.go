package activities

import (
	"context"
	"fmt"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

// stream reads the relationship that the step serves, and the stream that goes with it.
func (s *step) stream(ctx context.Context) (stream nodes.Stream, relationship plan.Relationship, err error) {
	stream, _, err = decodeNode(ctx, s, func(node plan.Node) (nodes.Stream, nodes.Findings) {
		relationship = node.Relationships[s.subject.Relationship]
		return nodes.DecodeStream(node, relationship)
	})
	if _, kind := nodes.StreamOf(relationship); kind == dmaap.Feed {
		stream.Member = s.withCredentials(stream.Member, relationship.Target)
	}
	return stream, relationship, err
}

// prepareSubscription lets a component start with the credentials that files
// will come with, though it cannot subscribe until it has an address.
func (s *step) prepareSubscription(ctx context.Context) error {
	stream, relationship, err := s.stream(ctx)
	if err != nil {
		return err
	}
	details := connectionDetails(dmaap.Channel{Ref: dmaap.Ref{Kind: dmaap.Feed}}, stream.Member)
	details["subscriber_id"], details["delivery_url"] = nil, nil
	return s.set(ctx, relationship.Target, details)
}

func (s *step) joinStream(ctx context.Context) error {
	stream, relationship, err := s.stream(ctx)
	if err != nil {
		return err
	}
	_, kind := nodes.StreamOf(relationship)
	channel, err := s.channelOf(ctx, store.Instance{Node: relationship.Target}, kind)
	if err != nil {
		return err
	}
	if stream.Routed {
		address, err := s.address(ctx)
		if err != nil {
			return err
		} else if address == "" {
			return fault.Permanentf("it has no port to receive files at: give it one, or give a delivery_url in place of the route")
		}
		stream.DeliveryURL = fmt.Sprintf("%s://%s/%s", stream.Scheme, address, stream.Route)
	}
	member, err := s.join(ctx, channel, stream.Member, relationship.Target)
	if err != nil {
		return err
	}
	return s.set(ctx, relationship.Target, connectionDetails(channel, member))
}

// connectionDetails is what a component gets in the place of <<name>>.
func connectionDetails(channel dmaap.Channel, m dmaap.Member) map[string]any {
	switch {
	case channel.Kind == dmaap.Topic:
		return map[string]any{"client_id": m.ID, "location": m.Location, "client_role": m.Role, "topic_url": m.TopicURL}
	case m.Direction == dmaap.Publisher:
		return map[string]any{
			"publisher_id": m.ID, "location": m.Location, "username": m.Username, "password": m.Password,
			"publish_url": channel.PublishURL, "log_url": channel.LogURL,
		}
	}
	return map[string]any{
		"subscriber_id": m.ID, "location": m.Location, "username": m.Username, "password": m.Password,
		"delivery_url": m.DeliveryURL, "decompress": m.Decompress, "privilegedSubscriber": m.Privileged,
	}
}

// dmaapEntries returns the content of the component's dmaap key: connection details by topic or feed node.
func (s *step) dmaapEntries(ctx context.Context, node plan.Node) (map[string]any, error) {
	entries := map[string]any{}
	for _, relationship := range node.Relationships {
		if direction, _ := nodes.StreamOf(relationship); direction == "" {
			continue
		}
		var details any
		if found, err := s.get(ctx, s.instance, relationship.Target, &details); err != nil {
			return nil, err
		} else if found {
			entries[relationship.Target] = details
		}
	}
	return entries, nil
}
