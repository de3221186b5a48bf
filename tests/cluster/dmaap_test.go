package cluster_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
)

func TestDMaaPPublisherAndSubscriber(t *testing.T) {
	t.Parallel()
	bus := dmaaptest.Start(t)
	s := newSite(t, "legacy", dmaaptest.Config(bus.Address))
	s.cluster.LoadImage(t, "docker.io/library/nginx:latest", "./tests/testbed/dmaaptest/webserver")
	install := s.Succeeds(s.Install("files", s.RegisterType(corpusBlueprint(t, "onap-test-dr-pubsub-rendered.yaml")), nil))
	require.Equal(t, []string{"feed feed00", "publisher feed00", "subscriber feed00"}, bus.Contents())
	assert.NotContains(t, strings.Join(s.Events(install), "\n"), "Complete the configuration", "a Service's name is known before the pod starts")

	name, subscriber := s.Deployment("files").Components[1].Name, bus.Feed("feed00").Subscribers[0]
	assert.Equal(t, "http://"+name+":80/ONAP-TEST-SUB-DR", subscriber.DeliveryURL)
	assert.Contains(t, s.objects("services"), "service/"+name)

	config := harness.Get[struct {
		Streams map[string]struct {
			Info map[string]any `json:"dmaap_info"`
		} `json:"streams_subscribes"`
	}](t, "http://"+s.CBS+"/service_component/"+name)
	assert.Equal(t, map[string]any{
		"subscriber_id": subscriber.SubscriberID, "location": dmaaptest.Central, "delivery_url": subscriber.DeliveryURL,
		"username": "drdeliver", "password": subscriber.Password, "decompress": false, "privilegedSubscriber": false,
	}, config.Streams["ONAP-TEST-SUB-DR"].Info)
	raw := harness.Do(t, http.MethodGet, "http://"+s.consul+"/v1/kv/"+name+":dmaap?raw", "").Body
	assert.Contains(t, raw, "drdeliver")
	assert.NotContains(t, raw, subscriber.Password)

	s.Succeeds(s.Uninstall("files"))
	s.requireEmpty()
	assert.Empty(t, bus.Contents())
}
