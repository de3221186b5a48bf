package nodes_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

func TestWhereASubscribersFilesGo(t *testing.T) {
	for fields, want := range map[string]struct {
		routed        bool
		route, url    string
		warning, flaw string
	}{
		`"route": "/in", "delivery_url": ""`:                   {routed: true, route: "in"},
		`"route": "", "delivery_url": "https://a.example/x"`:   {url: "https://a.example/x"},
		`"route": "in", "delivery_url": "https://a.example/x"`: {routed: true, route: "in", warning: "delivery_url is ignored"},
		`"type": "data_router"`:                                {routed: true, warning: "neither route nor delivery_url"},
		`"delivery_url": {"get_secret": "url"}`:                {},
		`"delivery_url": "a.example"`:                          {url: "a.example", flaw: "delivery_url must be a URL"},
		`"route": "in", "privileged": "perhaps"`:               {routed: true, route: "in", flaw: "privileged must be true or false"},
	} {
		t.Run(fields, func(t *testing.T) {
			stream, findings := subscription(t, `{"streams_subscribes": [{"name": "files", "location": "edge", `+fields+`}]}`)
			assert.Equal(t, []any{want.routed, want.route, want.url}, []any{stream.Routed, stream.Route, stream.DeliveryURL})
			for part, lines := range map[*string][]string{&want.warning: findings.Warnings, &want.flaw: findings.Problems} {
				assert.Equal(t, *part == "", len(lines) == 0, lines)
				assert.Contains(t, strings.Join(lines, "\n"), *part)
			}
		})
	}
}

func TestFindingAStream(t *testing.T) {
	stream, findings := subscription(t, `{"streams_publishes": [{"name": "files", "location": "edge", "route": "in"}]}`)
	require.NoError(t, findings.Err())
	assert.Equal(t, dmaap.Member{Direction: dmaap.Subscriber, Location: "edge"}, stream.Member, "the other list serves too")

	_, findings = subscription(t, `{"streams_subscribes": [{"name": {"get_secret": "name"}}]}`)
	assert.NoError(t, findings.Err(), "the name is not known yet")

	_, findings = subscription(t, `{"streams_subscribes": [{"name": "other"}, "files"]}`)
	assert.ErrorContains(t, findings.Err(), "streams_subscribes must have an entry with the name files")
}

func subscription(t *testing.T, properties string) (nodes.Stream, nodes.Findings) {
	var node plan.Node
	require.NoError(t, json.Unmarshal([]byte(properties), &node.Properties))
	return nodes.DecodeStream(node, plan.Relationship{Type: nodes.SubscribeToFilesType, Target: "files"})
}
