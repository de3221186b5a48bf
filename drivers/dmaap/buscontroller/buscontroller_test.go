package buscontroller_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/drivers/dmaap/buscontroller"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
)

var (
	topic = dmaap.Spec{Ref: dmaap.Ref{Kind: dmaap.Topic, Name: "alarms?#%"}, Description: "ours"}
	feed  = dmaap.Spec{Ref: dmaap.Ref{Kind: dmaap.Feed, Name: "files & more", Version: "1.0"}, Description: "ours", Classification: "unclassified"}
)

func connect(url string) *buscontroller.Controller {
	return buscontroller.New(outbound.Endpoint{URL: url, Username: dmaaptest.Username, Password: dmaaptest.Password}, "tester")
}

func with(t *testing.T, spec dmaap.Spec) (*dmaaptest.Bus, dmaap.Controller, dmaap.Channel) {
	bus := dmaaptest.Start(t)
	c := connect(bus.URL)
	channel, err := c.Create(t.Context(), spec)
	require.NoError(t, err)
	return bus, c, channel
}

func find(t *testing.T, c dmaap.Controller, ref dmaap.Ref) []dmaap.Channel {
	found, err := c.Find(t.Context(), ref)
	require.NoError(t, err)
	return found
}

func TestAChannelsLife(t *testing.T) {
	for _, spec := range []dmaap.Spec{topic, feed} {
		t.Run(string(spec.Kind), func(t *testing.T) {
			bus, c, channel := with(t, spec)
			assert.Equal(t, "ours", channel.Description)
			assert.Empty(t, channel.Members)
			assert.Equal(t, []dmaap.Channel{channel}, find(t, c, spec.Ref), "by name")
			assert.Equal(t, []dmaap.Channel{channel}, find(t, c, channel.Ref), "by id")

			_, err := c.Create(t.Context(), spec)
			assert.ErrorIs(t, err, dmaap.ErrTaken)
			assert.True(t, fault.IsPermanent(err))
			spec.UseExisting, spec.Description = true, "theirs"
			shared, err := c.Create(t.Context(), spec)
			require.NoError(t, err)
			assert.Equal(t, channel, shared)

			for range 2 {
				require.NoError(t, c.Delete(t.Context(), channel))
			}
			assert.Empty(t, find(t, c, spec.Ref))
			assert.Empty(t, find(t, c, channel.Ref))
			assert.Empty(t, bus.Contents())

			again, err := c.Create(t.Context(), spec)
			require.NoError(t, err)
			assert.Equal(t, "theirs", again.Description)
		})
	}
}

func TestAMembersLife(t *testing.T) {
	for name, test := range map[string]struct {
		spec   dmaap.Spec
		member dmaap.Member
	}{
		"topic publisher":  {topic, dmaap.Member{Direction: dmaap.Publisher, Role: "writer"}},
		"topic subscriber": {topic, dmaap.Member{Direction: dmaap.Subscriber, Role: "reader"}},
		"feed publisher":   {feed, dmaap.Member{Direction: dmaap.Publisher, Username: "u"}},
		"feed subscriber":  {feed, dmaap.Member{Direction: dmaap.Subscriber, Username: "u", DeliveryURL: "https://app.example/in", Decompress: true, Privileged: true}},
	} {
		t.Run(name, func(t *testing.T) {
			_, c, channel := with(t, test.spec)
			want := test.member
			want.Location = dmaaptest.Edge
			joined, err := c.Join(t.Context(), channel, want)
			require.NoError(t, err)
			want.ID, want.TopicURL = joined.ID, joined.TopicURL
			assert.Equal(t, want, joined)
			assert.Equal(t, []dmaap.Member{joined}, find(t, c, channel.Ref)[0].Members)

			for range 2 {
				require.NoError(t, c.Leave(t.Context(), channel, joined))
			}
			assert.Empty(t, find(t, c, channel.Ref)[0].Members)
			require.NoError(t, c.Delete(t.Context(), channel))
			assert.NoError(t, c.Leave(t.Context(), channel, joined))
		})
	}
}

func TestFeedsDifferByVersion(t *testing.T) {
	_, c, _ := with(t, feed)
	second := feed
	second.Version = "2.0"
	made, err := c.Create(t.Context(), second)
	require.NoError(t, err)
	assert.Equal(t, []dmaap.Channel{made}, find(t, c, second.Ref))
	assert.Len(t, find(t, c, dmaap.Ref{Kind: dmaap.Feed, Name: feed.Name}), 2)
}

func TestTheLastPublisherCanLeave(t *testing.T) {
	bus, c, channel := with(t, feed)
	ours, err := c.Join(t.Context(), channel, dmaap.Member{Direction: dmaap.Publisher, Location: dmaaptest.Central, Username: "u"})
	require.NoError(t, err)
	placeholder := dmaap.Member{Direction: dmaap.Publisher, ID: bus.Feed(feed.Name).Publishers[0].PublisherID}
	require.NoError(t, c.Leave(t.Context(), channel, placeholder))
	require.Len(t, bus.Feed(feed.Name).Publishers, 1)

	require.NoError(t, c.Leave(t.Context(), channel, ours))
	assert.Equal(t, []string{"feed " + feed.Name}, bus.Contents())
}

func TestCentralLocation(t *testing.T) {
	location, err := connect(dmaaptest.Start(t).URL).CentralLocation(t.Context())
	require.NoError(t, err)
	assert.Equal(t, dmaaptest.Central, location)
}

func TestRefusalsGiveTheReasonButNoPassword(t *testing.T) {
	_, c, channel := with(t, topic)
	_, err := c.Join(t.Context(), channel, dmaap.Member{Direction: dmaap.Publisher, Role: "r", Location: "atlantis"})
	assert.ErrorContains(t, err, "no MR cluster is at atlantis")
	assert.True(t, fault.IsPermanent(err))

	_, c, channel = with(t, feed)
	_, err = c.Join(t.Context(), channel, dmaap.Member{Direction: dmaap.Subscriber})
	assert.ErrorContains(t, err, "it objects to dcaeLocationName")
	_, err = c.Join(t.Context(), channel, dmaap.Member{Direction: dmaap.Subscriber, Location: dmaaptest.Edge, Password: strings.Repeat("hush", 9)})
	require.ErrorContains(t, err, "400")
	assert.NotContains(t, err.Error(), "hush")
}

func TestAWrongURLDoesNotPassForAbsence(t *testing.T) {
	bus, _, channel := with(t, topic)
	astray := connect(bus.URL + "/v2")
	assert.ErrorContains(t, astray.Delete(t.Context(), channel), "check dmaap.url")
	_, err := astray.Find(t.Context(), channel.Ref)
	assert.ErrorContains(t, err, "check dmaap.url")
}

func TestALostReplyLeavesTheOutcomeOpen(t *testing.T) {
	bus := dmaaptest.Start(t)
	bus.LoseReplies("topics")
	_, err := connect(bus.URL).Create(t.Context(), topic)
	assert.False(t, fault.OutcomeKnown(err))
	assert.Len(t, bus.Contents(), 1)
}
