package e2e_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/drivers/dmaap/buscontroller"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
)

const dmaapPreamble = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dmaap?version=1.5.1"]
`

// everyDMaaPType expects the topic "old", the feed "old" and the secret "partner" to exist.
const everyDMaaPType = dmaapPreamble + `
inputs:
  envs: {default: {}}
node_templates:
  alarms:
    type: dcaegen2.nodes.Topic
    properties: {topic_name: alarms, topic_description: Alarms, tnxEnabled: true, replication_case: REPLICATION_NONE, global_mr_url: mr.example}
  old_topic: {type: ccsdk.nodes.ExistingTopic, properties: {topic_name: old}}
  old_feed: {type: dcae.nodes.ExistingFeed, properties: {feed_name: old}}
  partner:
    type: dcae.nodes.ExternalTargetFeed
    properties: {url: "https://partner.example/publish/7", username: us, userpw: {get_secret: partner}}
  archive: {type: dcae.nodes.Feed, properties: {feed_name: archive}}
  results:
    type: dcae.nodes.Feed
    properties: {feed_name: results, feed_version: "2.1", aspr_classification: internal}
    relationships:
      - {type: dcae.relationships.bridges_to, target: archive}
      - {type: dcae.relationships.bridges_to_external, target: partner}
  upstream:
    type: dcae.nodes.ExternalSourceFeed
    relationships: [{type: dcae.relationships.bridges_from_external_to_internal, target: old_feed}]
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships:
      - {type: dcaegen2.relationships.publish_events, target: alarms}
      - {type: ccsdk.relationships.subscribe_to_events, target: old_topic}
      - {type: dcae.relationships.publish_files, target: results}
      - {type: dcae.relationships.subscribe_to_files, target: old_feed}
      - {type: dcae.relationships.subscribe_to_files, target: archive}
    properties:
      service_component_type: app
      service_component_name_override: app
      image: test/probe:1
      docker_config: {ports: ["8080:0"], envs: {get_input: envs}, healthcheck: {type: http, endpoint: /healthz}}
      application_config:
        alarms: <<alarms>>
        results: <<results>>
        old_feed: <<old_feed>>
        archive: <<archive>>
        entrance: {get_attribute: [upstream, old_feed]}
        bridge: {get_attribute: [results, archive]}
        attributes:
          fqtn: {get_attribute: [old_topic, fqtn]}
          feed_id: {get_attribute: [results, feed_id]}
          log_url: {get_attribute: [old_feed, log_url]}
      streams_publishes:
        - {name: alarms, type: message-router, location: edge-1, client_role: writer}
        - {name: results, location: edge-1}
      streams_subscribes:
        - {name: old_topic, type: message_router, location: edge-1, client_role: reader}
        - {name: old_feed, type: data_router, location: edge-1, route: in, scheme: https, delivery_url: "", decompress: true}
        - {name: archive, type: data_router, location: edge-1, delivery_url: "https://store.example/in", username: fred, privileged: true}
`

// sharedChannels has a topic and a feed of one name, and members that are the same in every deployment.
const sharedChannels = dmaapPreamble + `
inputs:
  name: {type: string}
  share: {type: boolean, default: true}
node_templates:
  events: {type: dcae.nodes.Topic, properties: {topic_name: {get_input: name}, useExisting: {get_input: share}}}
  files: {type: dcae.nodes.Feed, properties: {feed_name: {get_input: name}, useExisting: {get_input: share}}}
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships:
      - {type: dcae.relationships.subscribe_to_events, target: events}
      - {type: dcae.relationships.subscribe_to_files, target: files}
    properties:
      service_component_type: app
      image: test/probe:1
      streams_subscribes:
        - {name: events, location: edge-1, client_role: reader}
        - {name: files, location: edge-1, delivery_url: "https://store.example/in", username: fred}
`

const partnerPassword = "partner-s3cret-7c1"

var dmaapCollections = []string{"topics", "feeds", "mr_clients", "dr_pubs", "dr_subs"}

// busSite is a server whose bus controller is behind a proxy, and already has things of someone else's.
type busSite struct {
	*harness.Server
	t        *testing.T
	bus      *dmaaptest.Bus
	proxy    *harness.Proxy
	stranger dmaap.Controller
	// before is the bus controller's contents at the start.
	before []string
}

func newBusSite(t *testing.T, visibilityLag string) *busSite {
	s := &busSite{t: t, bus: dmaaptest.Start(t)}
	s.proxy = harness.NewProxy(t, s.bus.Address)
	s.stranger = buscontroller.New(outbound.Endpoint{URL: s.bus.URL, Username: dmaaptest.Username, Password: dmaaptest.Password}, "stranger")
	for _, kind := range []dmaap.Kind{dmaap.Topic, dmaap.Feed} {
		_, err := s.stranger.Create(t.Context(), dmaap.Spec{Ref: dmaap.Ref{Kind: kind, Name: "old", Version: "0.0"}, Description: "theirs", Classification: "open"})
		require.NoError(t, err)
	}
	s.addStrangersClient("old")
	s.before = s.bus.Contents()
	s.Server = serve(t, dmaaptest.Config(s.proxy.Address)+"operations: {call_timeout: 5s, start_grace: 1s, visibility_lag: "+visibilityLag+"}")
	reply := harness.Do(t, http.MethodPut, s.URL("/api/v1/secrets/partner"), `{"value": "`+partnerPassword+`"}`)
	require.Less(t, reply.Status, http.StatusMultipleChoices, reply.Body)
	return s
}

// addStrangersClient adds one that looks just like those of the blueprints.
func (s *busSite) addStrangersClient(topic string) {
	_, err := s.stranger.Join(s.t.Context(), dmaap.Channel{Ref: dmaap.Ref{Kind: dmaap.Topic, ID: dmaaptest.Namespace + topic}},
		dmaap.Member{Direction: dmaap.Subscriber, Location: dmaaptest.Edge, Role: "reader"})
	require.NoError(s.t, err)
}

func (s *busSite) requireAdded(lines ...string) {
	s.t.Helper()
	require.ElementsMatch(s.t, slices.Concat(s.before, lines), s.bus.Contents())
}

func (s *busSite) requireEveryType() {
	s.t.Helper()
	s.requireAdded("topic org.onap.dmaap.mr.alarms", "client org.onap.dmaap.mr.alarms writer view,pub", "client org.onap.dmaap.mr.old reader view,sub",
		"feed results", "publisher results", "subscriber results", "subscriber results",
		"feed archive", "publisher archive", "subscriber archive", "publisher old", "subscriber old")
}

// hold keeps back the reply to the next POST to a collection, once that has taken effect, until release is called.
func (s *busSite) hold(collection string) (reached func() bool, release func()) {
	var first sync.Once
	arrived, released := make(chan struct{}), make(chan struct{})
	s.proxy.Set(func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		held := false
		if r.Method == http.MethodPost && strings.HasSuffix(r.URL.Path, "/"+collection) {
			first.Do(func() { held = true })
		}
		if !held {
			forward(w)
			return
		}
		forward(httptest.NewRecorder())
		close(arrived)
		<-released
		w.WriteHeader(http.StatusGatewayTimeout)
	})
	release = sync.OnceFunc(func() { close(released) })
	s.t.Cleanup(release)
	return func() bool {
		select {
		case <-arrived:
			return true
		default:
			return false
		}
	}, release
}

func TestDMaaPEveryType(t *testing.T) {
	t.Parallel()
	s := newBusSite(t, "0s")
	typeID, strangers := s.RegisterType(everyDMaaPType), s.bus.Topic(dmaaptest.Namespace+"old").Clients

	s.bus.LoseReplies(dmaapCollections...)
	install := s.Succeeds(s.Install("loop", typeID, nil))
	s.requireEveryType()
	assert.Equal(t, len(dmaapCollections), strings.Count(strings.Join(s.Events(install), "\n"), "will be tried again"))
	passwords := s.checkConnectionDetails()
	s.requireHidden(install, passwords)

	s.Succeeds(s.Uninstall("loop"))
	s.requireAdded()
	requireNothingLeft(t, s.Server, s.Server, "app")

	assert.Contains(t, s.Fails(s.Install("crashes", typeID, harness.Inputs{"envs": map[string]string{"CRASH": "1"}})), "Start app")
	s.requireAdded()

	// The client's id never arrives, and there is no second attempt to learn it.
	reached, release := s.hold("mr_clients")
	s.Install("abandoned", typeID, nil)
	harness.Until(t, "a client is made", reached)
	uninstall := s.Uninstall("abandoned")
	release()
	s.Succeeds(uninstall)
	s.requireAdded()
	assert.Equal(t, strangers, s.bus.Topic(dmaaptest.Namespace+"old").Clients)
}

// checkConnectionDetails compares what config binding serves with what the bus controller has, and returns the passwords.
func (s *busSite) checkConnectionDetails() []string {
	t := s.t
	alarms, results, archive, old := s.bus.Topic(dmaaptest.Namespace+"alarms"), s.bus.Feed("results"), s.bus.Feed("archive"), s.bus.Feed("old")
	assert.Regexp(t, `^Alarms \[loopwright .+\]$`, alarms.Description)
	assert.Equal(t, []string{"dcaeorch", "true", "REPLICATION_NONE", "mr.example"}, []string{alarms.Owner, alarms.Transactions, alarms.ReplicationCase, alarms.GlobalURL})
	assert.Equal(t, []string{"2.1", "internal", "0.0", "unclassified"}, []string{results.Version, results.Classification, archive.Version, archive.Classification})

	bridgeIn, bridgeOut, external := archive.Publishers[1], results.Subscribers[0], results.Subscribers[1]
	assert.Equal(t, []string{archive.PublishURL, bridgeIn.Username, bridgeIn.Password, dmaaptest.Central},
		[]string{bridgeOut.DeliveryURL, bridgeOut.Username, bridgeOut.Password, bridgeOut.Location})
	assert.Equal(t, []string{"https://partner.example/publish/7", "us", partnerPassword}, []string{external.DeliveryURL, external.Username, external.Password})

	publisher, routed, fixed, entrance := results.Publishers[1], old.Subscribers[0], archive.Subscribers[0], old.Publishers[1]
	assert.Equal(t, "https://"+s.Deployment("loop").Components[0].Addresses[0]+"/in", routed.DeliveryURL)
	assert.Equal(t, []bool{true, false, false, true}, []bool{routed.Decompress, routed.Privileged, fixed.Decompress, fixed.Privileged})
	assert.Equal(t, map[string]map[string]any{
		"alarms": {"client_id": alarms.Clients[0].ID, "client_role": "writer", "location": "edge-1", "topic_url": alarms.Clients[0].TopicURL},
		"results": {
			"publisher_id": publisher.PublisherID, "location": "edge-1", "username": publisher.Username, "password": publisher.Password,
			"publish_url": results.PublishURL, "log_url": results.LogURL,
		},
		"old_feed": {
			"subscriber_id": routed.SubscriberID, "location": "edge-1", "username": routed.Username, "password": routed.Password,
			"delivery_url": routed.DeliveryURL, "decompress": true, "privilegedSubscriber": false,
		},
		"archive": {
			"subscriber_id": fixed.SubscriberID, "location": "edge-1", "username": "fred", "password": fixed.Password,
			"delivery_url": "https://store.example/in", "decompress": false, "privilegedSubscriber": true,
		},
		"entrance":   {"publisher_id": entrance.PublisherID, "url": old.PublishURL, "username": entrance.Username, "userpw": entrance.Password},
		"bridge":     {"publisher_id": bridgeIn.PublisherID, "subscriber_id": bridgeOut.SubscriberID},
		"attributes": {"fqtn": dmaaptest.Namespace + "old", "feed_id": results.ID, "log_url": old.LogURL},
	}, harness.Get[map[string]map[string]any](t, "http://"+s.CBS+"/service_component/app"))
	return []string{publisher.Password, routed.Password, fixed.Password, entrance.Password, bridgeIn.Password, partnerPassword, dmaaptest.Password}
}

// requireHidden looks in all that the server says and stores. Its database has the components' keys too.
func (s *busSite) requireHidden(o harness.Operation, passwords []string) {
	places := map[string]string{
		"output": s.Output(), "events": strings.Join(s.Events(o), "\n"),
		"deployment": harness.Do(s.t, http.MethodGet, s.URL("/api/v1/deployments/loop"), "").Body,
	}
	files, err := os.ReadDir(s.DataDir())
	require.NoError(s.t, err)
	for _, file := range files {
		if file.Type().IsRegular() {
			content, err := os.ReadFile(filepath.Join(s.DataDir(), file.Name()))
			require.NoError(s.t, err)
			places[file.Name()] = string(content)
		}
	}
	require.NotEmpty(s.t, places["loopwright.db"])
	require.NotEmpty(s.t, places["temporal.db"])
	for place, content := range places {
		for _, password := range passwords {
			assert.False(s.t, strings.Contains(content, password), "%s holds the password %s", place, password) //nolint:testifylint // NotContains would print a database
		}
	}
}

// Each round kills the server while a create has taken effect and is not yet answered.
func TestDMaaPKillDuringEachCreate(t *testing.T) {
	t.Parallel()
	s := newBusSite(t, "0s")
	shared := s.RegisterType(sharedChannels)
	var installs []harness.Operation
	var added []string
	for _, collection := range dmaapCollections {
		reached, _ := s.hold(collection)
		if collection == "dr_pubs" {
			installs = append(installs, s.Install(collection, s.RegisterType(dmaapPreamble+`
node_templates:
  old: {type: dcae.nodes.ExistingFeed, properties: {feed_id: "`+s.bus.Feed("old").ID+`"}}
  upstream: {type: dcae.nodes.ExternalSourceFeed, relationships: [{type: dcae.relationships.bridges_from_external_to_internal, target: old}]}`), nil))
			added = append(added, "publisher old")
		} else {
			installs = append(installs, s.Install(collection, shared, harness.Inputs{"name": collection, "share": false}))
			added = append(added, sharedContents(collection, 1)...)
		}
		harness.Until(t, "a POST reaches "+collection, reached)
		s.Kill()
		s.Start()
	}
	for _, install := range installs {
		s.Succeeds(install)
	}
	s.requireAdded(added...)

	var uninstalls []harness.Operation
	for _, id := range dmaapCollections {
		uninstalls = append(uninstalls, s.Uninstall(id))
	}
	s.KillAt(uninstalls[0], "Remove the subscriber")
	for _, uninstall := range uninstalls {
		s.Succeeds(uninstall)
	}
	s.requireAdded()
}

func TestDMaaPSubscriptionThatTakesEffectLate(t *testing.T) {
	t.Parallel()
	s := newBusSite(t, "20s")
	routed := strings.Replace(sharedChannels, `delivery_url: "https://store.example/in"`, "route: in", 1) + `      docker_config: {ports: ["8080:0"]}`
	posts, looks := make(chan func(http.ResponseWriter), 1), make(chan struct{}, 1)
	var first sync.Once
	s.proxy.Set(func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		delayed := false
		if strings.HasSuffix(r.URL.Path, "/dr_subs") {
			first.Do(func() { delayed = true })
		}
		if delayed {
			posts <- forward
			w.WriteHeader(http.StatusGatewayTimeout)
			return
		}
		forward(w)
		if len(posts) > 0 && len(looks) == 0 {
			looks <- struct{}{}
		}
	})
	install := s.Install("late", s.RegisterType(routed), harness.Inputs{"name": "late"})
	harness.Until(t, "the next attempt has looked in vain", func() bool { return len(looks) > 0 })
	entry := func() map[string]any {
		return harness.Get[map[string]map[string]any](t, "http://"+s.CBS+"/dmaap/"+s.Deployment("late").Components[0].Name)["files"]
	}
	early := entry()
	(<-posts)(httptest.NewRecorder())

	s.Succeeds(install)
	s.requireAdded(sharedContents("late", 1)...)
	subscriber := s.bus.Feed("late").Subscribers[0]
	assert.Equal(t, []any{nil, "fred", subscriber.Password}, []any{early["subscriber_id"], early["username"], early["password"]}, "what the component started with")
	assert.Equal(t, subscriber.SubscriberID, entry()["subscriber_id"])
}

// sharedContents is what some deployments of sharedChannels amount to.
func sharedContents(name string, deployments int) []string {
	fqtn := dmaaptest.Namespace + name
	return append(slices.Repeat([]string{"client " + fqtn + " reader view,sub", "subscriber " + name}, deployments), "topic "+fqtn, "feed "+name)
}

func TestDMaaPSharing(t *testing.T) {
	t.Parallel()
	s := newBusSite(t, "0s")
	typeID, common := s.RegisterType(sharedChannels), harness.Inputs{"name": "common"}
	clientOf := func(id string) string {
		return harness.Get[map[string]map[string]any](t, "http://"+s.CBS+"/dmaap/"+s.Deployment(id).Components[0].Name)["events"]["client_id"].(string)
	}

	// The second waits its turn while the first does not know which client is its own.
	reached, release := s.hold("mr_clients")
	maker := s.Install("maker", typeID, common)
	harness.Until(t, "a client is made", reached)
	s.proxy.Set(func(w http.ResponseWriter, r *http.Request, forward func(http.ResponseWriter)) {
		if strings.Contains(r.URL.Path, "/topics/") {
			w.WriteHeader(http.StatusServiceUnavailable)
		} else {
			forward(w)
		}
	})
	release()
	guest := s.Install("guest", typeID, common)
	s.AwaitEvent(guest, "waiting for deployment maker")
	s.proxy.Set(nil)
	s.Succeeds(maker)
	s.Succeeds(guest)
	s.requireAdded(sharedContents("common", 2)...)
	assert.NotEqual(t, clientOf("maker"), clientOf("guest"))

	for _, name := range []string{"common", "old"} {
		assert.Contains(t, s.Fails(s.Install("selfish-"+name, typeID, harness.Inputs{"name": name, "share": false})), "already exists: choose another name, or set useExisting")
	}
	assert.Contains(t, s.Events(s.Succeeds(s.Uninstall("maker"))), "topic common stays, since deployment guest uses it")
	s.requireAdded(sharedContents("common", 1)...)
	assert.Equal(t, clientOf("guest"), s.bus.Topic(dmaaptest.Namespace + "common").Clients[0].ID)
	s.Succeeds(s.Uninstall("guest"))
	s.requireAdded()

	// All at once: some make a channel together, one borrows a stranger's, and one leaves the names open.
	var operations []harness.Operation
	names := []string{"common", "common", "common", "old", ""}
	for i, name := range names {
		operations = append(operations, s.Install(fmt.Sprint("d", i), typeID, harness.Inputs{"name": name}))
	}
	for _, install := range operations {
		s.Succeeds(install)
	}
	assert.Len(t, s.bus.Contents(), len(s.before)+len(sharedContents("common", 3))+2+len(sharedContents("", 1)))
	for i := range names {
		operations[i] = s.Uninstall(fmt.Sprint("d", i))
	}
	for _, uninstall := range operations {
		assert.Empty(t, s.Succeeds(uninstall).Warnings)
	}
	s.requireAdded()

	s.Succeeds(s.Install("visited", typeID, common))
	s.addStrangersClient("common")
	assert.Contains(t, strings.Join(s.Succeeds(s.Uninstall("visited")).Warnings, "\n"), "topic common stays")
	s.requireAdded("topic org.onap.dmaap.mr.common", "client org.onap.dmaap.mr.common reader view,sub")

	// From then on it counts as an existing one, which nobody deletes, even with no client left.
	s.bus.DropClients(dmaaptest.Namespace + "common")
	s.Fails(s.Install("latecomer", typeID, harness.Inputs{"name": "common", "share": false}))
	s.Succeeds(s.Install("borrower", typeID, common))
	s.Succeeds(s.Uninstall("borrower"))
	s.requireAdded("topic org.onap.dmaap.mr.common")

	absent := s.RegisterType(dmaapPreamble + "node_templates: {t: {type: dcae.nodes.ExistingTopic, properties: {fqtn: no.such.topic}}}")
	assert.Contains(t, s.Fails(s.Install("absent", absent, nil)), "there is no topic no.such.topic")
}

func TestDMaaPRefusalsNameEveryProblem(t *testing.T) {
	t.Parallel()
	s := serve(t, "")
	typeID := s.RegisterType(dmaapPreamble + `
node_templates:
  events: {type: dcae.nodes.Topic, properties: {topic_name: two words}}
  unlisted: {type: dcae.nodes.Topic}
  files: {type: dcae.nodes.ExistingFeed, relationships: [{type: dcae.relationships.bridges_to, target: events}]}
  partner: {type: dcae.nodes.ExternalTargetFeed, properties: {url: partner.example, username: us, userpw: pw}}
  app:
    type: dcae.nodes.ContainerizedServiceComponentUsingDmaap
    relationships:
      - {type: dcae.relationships.publish_events, target: events}
      - {type: dcae.relationships.publish_events, target: unlisted}
      - {type: dcae.relationships.publish_files, target: events}
      - {type: dcae.relationships.subscribe_to_files, target: files}
    properties:
      service_component_type: app
      image: test/probe:1
      streams_publishes: [{name: events}]
      streams_subscribes: [{name: files, location: edge-1, route: in, scheme: ftp}]
`)
	reply := harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/loop"), harness.Order(t, typeID, nil))
	require.Equal(t, http.StatusBadRequest, reply.Status, reply.Body)
	for _, problem := range []string{
		"set dmaap.url", "topic_name must be free of spaces", "feed_id or feed_name must be given", "url must be a URL",
		"must lead to a Feed or an ExistingFeed", "must lead to a feed, but events is a topic", "streams_publishes must have an entry with the name unlisted",
		"streams_publishes[0].location must not be empty", "streams_publishes[0].client_role must not be empty",
		"streams_subscribes[0].scheme must be http or https", "no port to receive the files of files",
	} {
		assert.Contains(t, reply.Body, problem)
	}
	requireNothingLeft(t, s, s)
}
