package harness

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

// FollowerBlueprint runs probeapp, which is its own policy script, with up to two policies.
const FollowerBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:dcaepolicyplugin?version=2.4.0"]
inputs:
  name: {type: string}
  image: {type: string}
  script: {type: string, default: /app}
  replicas: {type: integer, default: 1}
  policy_id: {type: string, default: ""}
  other_id: {type: string, default: ""}
node_templates:
  policy: {type: dcae.nodes.policy, properties: {policy_id: {get_input: policy_id}}}
  other: {type: dcae.nodes.policy, properties: {policy_id: {get_input: other_id}}}
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships:
      - {type: cloudify.relationships.depends_on, target: policy}
      - {type: cloudify.relationships.depends_on, target: other}
    properties:
      service_component_type: app
      service_component_name_override: {get_input: name}
      image: {get_input: image}
      replicas: {get_input: replicas}
      docker_config:
        ports: ["8080:0"]
        healthcheck: {type: http, endpoint: /healthz, interval: 1s}
        policy: {trigger_type: docker, script_path: {get_input: script}}
`

// For returns a client of the same server for a subtest. It must not stop or start the server.
func (s *Server) For(t testing.TB) *Server {
	client := *s
	client.t = t
	return &client
}

// PolicyStatus is what /api/v1 says of a policy.
type PolicyStatus struct {
	State, Version, Revision, Problem string
	AwaitedVersion                    string `json:"awaited_version"`
	BehindCount                       int    `json:"behind_count"`
	Components                        []struct {
		Name, Version, Revision, Reason string
		Behind                          bool
		Replicas                        []ReplicaStatus
	}
}

// ReplicaStatus is how a policy script fared in one replica.
type ReplicaStatus struct {
	Name, Problem string
	Behind        bool
	Attempts      int
}

// AwaitPolicy waits until the status of a policy meets a condition.
func (s *Server) AwaitPolicy(id, what string, holds func(PolicyStatus) bool) (status PolicyStatus) {
	s.t.Helper()
	Until(s.t, id+" "+what, func() bool {
		status = Get[PolicyStatus](s.t, s.URL("/api/v1/policies/"+id))
		return holds(status)
	})
	return status
}

// AwaitPolicyState waits until a policy is in a state such as "missing".
func (s *Server) AwaitPolicyState(id, state string) PolicyStatus {
	s.t.Helper()
	return s.AwaitPolicy(id, "is "+state, func(status PolicyStatus) bool { return status.State == state })
}

// Delivery is what /api/v1 says of the delivery of policies as a whole.
type Delivery struct {
	Notifications struct{ Connected bool }
	CatchUp       struct {
		SucceededAt time.Time `json:"succeeded_at"`
		Running     bool
	} `json:"catch_up"`
	Pending             struct{ Looks, Searches, Writes, Scripts int }
	UnconfirmedRemovals []string `json:"unconfirmed_removals"`
	Problems            []struct{ Kind, Subject, Problem string }
}

// Delivery reads the state of the delivery of policies.
func (s *Server) Delivery() Delivery {
	s.t.Helper()
	return Get[Delivery](s.t, s.URL("/api/v1/policy-delivery"))
}

// AwaitIdle waits until no policy work is left, so that only a new cause can bring a change.
func (s *Server) AwaitIdle() {
	s.t.Helper()
	Until(s.t, "no policy work is pending", func() bool { return s.Delivery().Pending == Delivery{}.Pending })
}

// Limit is a policy's config. Its note is what a shell or an HTML encoder would spoil.
func Limit(n int) string {
	return fmt.Sprintf(`{"limit":%d,"note":"$(id) 'a' \"b\" <é> *"}`, n)
}

// Limits maps policy ids to the argument of Limit.
type Limits map[string]int

// Follower is a component of FollowerBlueprint, as Consul and its own replicas know it.
type Follower struct {
	T    testing.TB
	Name string
	// Consul and Replicas are host:port.
	Consul   string
	Replicas []string
}

// Keys returns the keys in Consul that start with the component's name and a suffix, by the rest of their names.
func (f Follower) Keys(suffix string) map[string]string {
	f.T.Helper()
	keys := map[string]string{}
	reply := Do(f.T, http.MethodGet, "http://"+f.Consul+"/v1/kv/"+f.Name+suffix+"?recurse", "")
	if reply.Status == http.StatusNotFound {
		return keys
	}
	for _, pair := range Decode[[]struct {
		Key   string
		Value []byte
	}](f.T, reply, http.StatusOK) {
		keys[strings.TrimPrefix(pair.Key, f.Name+suffix)] = string(pair.Value)
	}
	return keys
}

// Bodies returns the policies in Consul, by id.
func (f Follower) Bodies() map[string]string {
	f.T.Helper()
	return f.Keys(":policies/items/")
}

// Limits returns the limits of the policies in Consul.
func (f Follower) Limits() Limits {
	f.T.Helper()
	limits := Limits{}
	for id, body := range f.Bodies() {
		limits[id] = unmarshal[limited](f.T, body).Config.Limit
	}
	return limits
}

// PolicyEvent is the key beside a component's policies.
type PolicyEvent struct {
	Action    string
	Timestamp time.Time
	UpdateID  string `json:"update_id"`
	Count     int    `json:"policies_count"`
}

// Event reads the event in Consul.
func (f Follower) Event() PolicyEvent {
	f.T.Helper()
	return unmarshal[PolicyEvent](f.T, f.Keys(":policies/")["event"])
}

// AwaitKeys waits until Consul has exactly these policies.
func (f Follower) AwaitKeys(want Limits) {
	f.T.Helper()
	Until(f.T, fmt.Sprintf("Consul has %v for %s", want, f.Name), func() bool { return maps.Equal(f.Limits(), want) })
}

// Await is AwaitKeys, and then waits until each replica's script has accepted just what Consul has.
func (f Follower) Await(want Limits) {
	f.T.Helper()
	f.AwaitKeys(want)
	var limits []int
	for _, id := range slices.Sorted(maps.Keys(want)) {
		limits = append(limits, want[id])
	}
	for replica := range f.Replicas {
		Until(f.T, fmt.Sprintf("replica %d of %s is told %v", replica, f.Name, want), func() bool {
			told := f.Told(replica)
			return len(told) > 0 && slices.Equal(told[len(told)-1], limits)
		})
	}
}

// Call is one run of the policy script.
type Call struct {
	Arguments []string
	Input     string
	Refused   bool
}

// Calls returns the runs of the script in a replica. They are in its memory, so a restart would lose them.
func (f Follower) Calls(replica int) []Call {
	f.T.Helper()
	return Get[[]Call](f.T, "http://"+f.Replicas[replica]+"/calls")
}

// Told returns the limits of the full set, for each run that a replica accepted.
func (f Follower) Told(replica int) (told [][]int) {
	f.T.Helper()
	for _, call := range f.Calls(replica) {
		if call.Refused {
			continue
		}
		news := call.Input
		if news == "" {
			news = call.Arguments[1]
		}
		limits := []int{}
		for _, body := range unmarshal[struct{ Policies []limited }](f.T, news).Policies {
			limits = append(limits, body.Config.Limit)
		}
		told = append(told, limits)
	}
	return told
}

// SetRefusing makes the script fail in a replica, or stop doing so.
func (f Follower) SetRefusing(replica int, refusing bool) {
	f.T.Helper()
	method := http.MethodDelete
	if refusing {
		method = http.MethodPut
	}
	require.Equal(f.T, http.StatusOK, Do(f.T, method, "http://"+f.Replicas[replica]+"/refusing", "").Status)
}

// CheckScripts is the test that every runtime must pass. The component has two replicas and
// holds the policies first and second, both of Limit(1). A removal must apply soon.
func (f Follower) CheckScripts(s *Server, first, second string, publish func(id, config string), withdraw func(id string)) {
	t := f.T
	require.Len(t, f.Replicas, 2)
	require.Equal(t, Limits{first: 1, second: 1}, f.Limits())
	gathered := f.Event()
	assert.Equal(t, PolicyEvent{"gathered", gathered.Timestamp, gathered.UpdateID, 2}, gathered)

	publish(first, Limit(2))
	f.Await(Limits{first: 2, second: 1})
	bodies, updated := f.Bodies(), f.Event()
	assert.Equal(t, PolicyEvent{"updated", updated.Timestamp, updated.UpdateID, 2}, updated)
	assert.True(t, updated.Timestamp.After(gathered.Timestamp))
	assert.NotEqual(t, gathered.UpdateID, updated.UpdateID)
	assert.JSONEq(t, Limit(2), string(unmarshal[struct{ Config json.RawMessage }](t, bodies[first]).Config))

	f.SetRefusing(1, true)
	withdraw(second)
	f.AwaitKeys(Limits{first: 2})
	assert.Equal(t, 1, f.Event().Count)
	Until(t, "the script is tried again", func() bool { return len(f.Calls(1)) > 2 })
	s.AwaitPolicy(second, "shows the failure of one replica", func(status PolicyStatus) bool {
		failed := slices.DeleteFunc(status.Components[0].Replicas, func(r ReplicaStatus) bool { return r.Problem == "" })
		return len(failed) == 1 && strings.Contains(failed[0].Problem, "exited with 1: refused call")
	})
	f.SetRefusing(1, false)
	require.Equal(t, http.StatusAccepted, Do(t, http.MethodPost, s.URL("/api/v1/policy-delivery/catch-up"), "").Status)
	f.Await(Limits{first: 2})

	const news = `{"policies":[%s],"updated_policies":[%s],"removed_policies":[%s]}`
	for replica := range f.Replicas {
		accepted := slices.DeleteFunc(f.Calls(replica), func(call Call) bool { return call.Refused })
		assert.Equal(t, []Call{
			{Arguments: []string{"policies", fmt.Sprintf(news, bodies[first]+","+bodies[second], bodies[first], "")}},
			{Arguments: []string{"policies", fmt.Sprintf(news, bodies[first], "", bodies[second])}},
		}, accepted, "replica %d", replica)
	}
}

type limited struct{ Config struct{ Limit int } }

func unmarshal[T any](t testing.TB, encoded string) (value T) {
	t.Helper()
	require.NoError(t, json.Unmarshal([]byte(encoded), &value), encoded)
	return value
}
