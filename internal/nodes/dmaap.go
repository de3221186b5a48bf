package nodes

import (
	"cmp"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/plan"
)

// DMaaP's node and relationship types. Each also stands for those derived from it.
const (
	TopicType          = "dcae.nodes.Topic"
	ExistingTopicType  = "dcae.nodes.ExistingTopic"
	FeedType           = "dcae.nodes.Feed"
	ExistingFeedType   = "dcae.nodes.ExistingFeed"
	ExternalTargetType = "dcae.nodes.ExternalTargetFeed"

	PublishEventsType      = "dcae.relationships.publish_events"
	SubscribeToEventsType  = "dcae.relationships.subscribe_to_events"
	PublishFilesType       = "dcae.relationships.publish_files"
	SubscribeToFilesType   = "dcae.relationships.subscribe_to_files"
	BridgeType             = "dcae.relationships.bridges_to"
	BridgeToExternalType   = "dcae.relationships.bridges_to_external"
	BridgeFromExternalType = "dcae.relationships.bridges_from_external_to_internal"
)

// Data Router takes 1000 characters, and the maker's mark needs room.
const maxFeedDescription = 880

// ChannelKind says whether a node is a topic or a feed of this site. It is empty for any other.
func ChannelKind(node plan.Node) dmaap.Kind {
	switch {
	case isAny(node, TopicType, ExistingTopicType):
		return dmaap.Topic
	case isAny(node, FeedType, ExistingFeedType):
		return dmaap.Feed
	}
	return ""
}

// Channel is a topic or feed node. Its Name is empty if the blueprint leaves that open.
type Channel struct {
	dmaap.Spec
	// MustExist is true for the types that create nothing.
	MustExist bool
}

// DecodeChannel reads a node that has a ChannelKind.
func DecodeChannel(node plan.Node) (Channel, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	c := Channel{MustExist: isAny(node, ExistingTopicType, ExistingFeedType)}
	c.Kind, c.UseExisting = ChannelKind(node), c.MustExist || properties.get("useExisting").flag()

	id, name := properties.get("feed_id"), properties.get("feed_name")
	if c.Kind == dmaap.Topic {
		id, name = properties.get("fqtn"), properties.get("topic_name")
	}
	c.Name = trimmed(name)
	if c.Kind == dmaap.Topic && strings.ContainsFunc(c.Name, func(r rune) bool { return unicode.IsSpace(r) || r == '/' }) {
		name.mustBe("free of spaces and slashes")
	}
	switch {
	case c.MustExist:
		if c.ID = trimmed(id); !filled(id) && !filled(name) {
			findings.Problemf("%s or %s must be given", id.path, name.path)
		}
	case c.Kind == dmaap.Topic:
		c.Description = properties.get("topic_description").text()
		c.Transactions = properties.get("tnxEnabled").flag() || properties.get("txenable").flag()
		c.ReplicationCase, c.GlobalURL = trimmed(properties.get("replication_case")), trimmed(properties.get("global_mr_url"))
	default:
		c.Description = properties.get("feed_description").text()
		c.Version = cmp.Or(trimmed(properties.get("feed_version")), "0.0")
		c.Classification = cmp.Or(trimmed(properties.get("aspr_classification")), "unclassified")
		if utf8.RuneCountInString(c.Description) > maxFeedDescription {
			findings.Problemf("feed_description must be at most %d characters", maxFeedDescription)
		}
	}
	return c, findings
}

// DecodeExternalTarget reads a feed of another site, as the subscriber that delivers to it.
func DecodeExternalTarget(node plan.Node) (dmaap.Member, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	properties.get("url").requiredText()
	return dmaap.Member{
		Direction: dmaap.Subscriber, DeliveryURL: deliveryURL(properties.get("url")),
		Username: properties.get("username").requiredText(), Password: properties.get("userpw").requiredText(),
	}, findings
}

func trimmed(f field) string { return strings.TrimSpace(f.text()) }

// filled reports whether a field has text, or will have at run time.
func filled(f field) bool { return f.deferred() || trimmed(f) != "" }

func deliveryURL(f field) string {
	written := trimmed(f)
	if parsed, err := url.Parse(written); written != "" && (err != nil || !isWebScheme(parsed.Scheme) || parsed.Host == "") {
		f.mustBe("a URL that starts with http:// or https://")
	}
	return written
}

func isWebScheme(scheme string) bool { return scheme == "http" || scheme == "https" }
