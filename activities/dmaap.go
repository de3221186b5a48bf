package activities

import (
	"cmp"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	provideChannel      = "ProvideTopicOrFeed"
	joinStream          = "JoinTopicOrFeed"
	prepareSubscription = "PrepareSubscription"
	bridgeFeeds         = "BridgeFeeds"

	channelKind = "topic or feed"
	memberKind  = "publisher or subscriber"

	noBusController = "it needs DMaaP, which this site has not configured: set dmaap.url"
)

func dmaapDomain() domain {
	return domain{
		nodeTypes: map[string]func(*draft){
			nodes.TopicType: draftChannel, nodes.ExistingTopicType: draftChannel,
			nodes.FeedType: draftChannel, nodes.ExistingFeedType: draftChannel,
			nodes.ExternalTargetType: func(d *draft) { read(d, nodes.DecodeExternalTarget) },
		},
		relationships: map[string]func(*draft, plan.Relationship){
			nodes.PublishEventsType: draftStream, nodes.SubscribeToEventsType: draftStream,
			nodes.PublishFilesType: draftStream, nodes.SubscribeToFilesType: draftStream,
			nodes.BridgeType: draftBridge, nodes.BridgeToExternalType: draftBridge, nodes.BridgeFromExternalType: draftBridge,
		},
		steps: map[string]stepFunc{
			provideChannel: (*step).provideChannel, joinStream: (*step).joinStream,
			prepareSubscription: (*step).prepareSubscription, bridgeFeeds: (*step).bridgeFeeds,
		},
		resources: map[string]resourceKind{
			channelKind: {"ReleaseTopicOrFeed", ServicePool, "Release %s", (*step).releaseChannel},
			memberKind:  {"LeaveTopicOrFeed", ServicePool, "Remove %s", (*step).leaveChannel},
		},
	}
}

// draftChannel alone checks for a bus controller, since every stream and bridge has a channel at one end.
func draftChannel(d *draft) {
	if d.site.DMaaP == nil {
		d.Problemf(noBusController)
	}
	channel, verb := read(d, nodes.DecodeChannel), "Create"
	if channel.MustExist {
		verb = "Find"
	} else if channel.UseExisting {
		verb = "Find or create"
	}
	d.add(creating, provideChannel, ServicePool, "%s %s %s", verb, channel.Kind, cmp.Or(channel.ID, channel.Name, d.node.Name))
}

func draftStream(d *draft, relationship plan.Relationship) {
	direction, kind := nodes.StreamOf(relationship)
	target := d.nodes[relationship.Target]
	switch actual := nodes.ChannelKind(target); {
	case actual == "":
		d.Warningf("its relationship to %s only orders the two, since that is no %s", target.Name, kind)
		return
	case !nodes.HasStreams(d.node):
		d.Warningf("its relationship to %s only orders the two, since its type has no streams: use a UsingDmaap type", target.Name)
		return
	case actual != kind:
		d.Problemf("%s must lead to a %s, but %s is a %s", relationship.Type, kind, target.Name, actual)
		return
	}
	stream, findings := nodes.DecodeStream(d.node, relationship)
	d.Add(findings)
	when := linking
	if stream.Routed {
		if !mayHaveAddress(d) {
			d.Problemf("it has no port to receive the files of %s at: give it one, or give a delivery_url in place of the route", target.Name)
		}
		if !d.addressKnownEarly() {
			d.add(linking, prepareSubscription, ServicePool, "Choose the credentials of %s for feed %s", d.node.Name, target.Name)
			when = establishing
		}
	}
	d.add(when, joinStream, ServicePool, "Make %s a %s of %s %s", d.node.Name, direction, kind, target.Name)
}

// mayHaveAddress allows for ports that are only known at run time, and for those that a Docker image exposes.
func mayHaveAddress(d *draft) bool {
	return d.component != nil && (len(d.component.Ports) > 0 || d.component.ForDocker ||
		plan.Deferred([]any{d.node.Properties["docker_config"], d.node.OperationInputs["create"], d.node.OperationInputs["start"]}))
}

// bus returns the controller, which may have left the configuration since the operation was accepted.
func (s *step) bus() (dmaap.Controller, error) {
	if s.site.DMaaP == nil {
		return nil, fault.Permanentf(noBusController)
	}
	return s.site.DMaaP, nil
}

// busHandle is handleOf for what was made in DMaaP.
func busHandle[T any](s *step, r store.Resource) (handle T, err error) {
	bus, err := s.bus()
	if err != nil {
		return handle, err
	}
	return handleOf[T](s, r, bus.Target())
}
