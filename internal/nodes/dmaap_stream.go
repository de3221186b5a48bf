package nodes

import (
	"cmp"
	"strings"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/plan"
)

// Stream is how a node uses one topic or feed. The Username and Password of a
// feed's subscriber are empty if the blueprint leaves them open.
type Stream struct {
	dmaap.Member
	// Routed is true for a subscriber whose files go to the component itself, at Scheme and Route.
	Routed bool
	Scheme string
	Route  string
}

// StreamOf says what a relationship does, and to which kind of channel. Both are empty unless it is a stream.
func StreamOf(relationship plan.Relationship) (dmaap.Direction, dmaap.Kind) {
	switch {
	case relationship.Is(PublishEventsType):
		return dmaap.Publisher, dmaap.Topic
	case relationship.Is(SubscribeToEventsType):
		return dmaap.Subscriber, dmaap.Topic
	case relationship.Is(PublishFilesType):
		return dmaap.Publisher, dmaap.Feed
	case relationship.Is(SubscribeToFilesType):
		return dmaap.Subscriber, dmaap.Feed
	}
	return "", ""
}

// HasStreams reports whether a node has anywhere to describe streams.
func HasStreams(node plan.Node) bool {
	settings := atCreate(node)
	return settings["streams_publishes"] != nil || settings["streams_subscribes"] != nil
}

// DecodeStream reads the stream that is named after a relationship's target.
// The relationship decides what kind it is, so its type field is not read.
func DecodeStream(node plan.Node, relationship plan.Relationship) (Stream, Findings) {
	var findings Findings
	direction, kind := StreamOf(relationship)
	s := Stream{Member: dmaap.Member{Direction: direction}}
	entry, found := findStream(field{value: atCreate(node), findings: &findings}, direction, relationship.Target)
	if !found {
		return s, findings
	}
	s.Location = strings.TrimSpace(entry.get("location").requiredText())
	if kind == dmaap.Topic {
		s.Role = strings.TrimSpace(entry.get("client_role").requiredText())
	} else if direction == dmaap.Subscriber {
		s.readDelivery(entry)
	}
	return s, findings
}

// findStream also looks in the other direction's list, since the plugins did not tell the two apart.
func findStream(settings field, direction dmaap.Direction, name string) (entry field, found bool) {
	lists := []field{settings.get("streams_publishes"), settings.get("streams_subscribes")}
	if direction == dmaap.Subscriber {
		lists[0], lists[1] = lists[1], lists[0]
	}
	open := false
	for _, list := range lists {
		open = open || list.deferred()
		for _, entry := range list.items() {
			if entry.get("name").text() == name {
				return entry, true
			}
			open = open || entry.deferred() || entry.get("name").deferred()
		}
	}
	if !open {
		settings.findings.Problemf("%s must have an entry with the name %s, since a relationship leads there", lists[0].path, name)
	}
	return entry, false
}

func (s *Stream) readDelivery(entry field) {
	route, given := entry.get("route"), entry.get("delivery_url")
	s.Username, s.Password = entry.get("username").text(), entry.get("password").text()
	s.Decompress, s.Privileged = entry.get("decompress").flag(), entry.get("privileged").flag()
	s.Scheme, s.Route = strings.ToLower(cmp.Or(trimmed(entry.get("scheme")), "http")), strings.TrimLeft(trimmed(route), "/")
	s.Routed = filled(route) || !filled(given)
	if !isWebScheme(s.Scheme) {
		entry.get("scheme").mustBe("http or https")
	}
	switch {
	case s.Routed && filled(given):
		entry.findings.Warningf("%s is ignored, since route is given too", given.path)
	case filled(given):
		s.DeliveryURL = deliveryURL(given)
	case route.value == nil:
		entry.findings.Warningf("%s has neither route nor delivery_url, so files are delivered to /", entry.path)
	}
}
