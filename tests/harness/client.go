package harness

import (
	"encoding/json"
	"io"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/examples"
)

// Reply is an HTTP answer.
type Reply struct {
	Status int
	Header http.Header
	Body   string
}

// Try sends a request. A body is typed as JSON unless headers, which are name and value in turn, say otherwise.
func Try(t testing.TB, method, url, body string, headers ...string) (Reply, error) {
	request, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		return Reply{}, err
	}
	if body != "" {
		request.Header.Set("Content-Type", "application/json")
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	request.Host = request.Header.Get("Host")
	client := http.Client{Timeout: Patience, Transport: &http.Transport{DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return Reply{}, err
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	return Reply{Status: response.StatusCode, Header: response.Header, Body: string(content)}, err
}

// Do is Try for a request that must be answered.
func Do(t testing.TB, method, url, body string, headers ...string) Reply {
	t.Helper()
	reply, err := Try(t, method, url, body, headers...)
	require.NoError(t, err)
	return reply
}

// Decode requires a status, and reads the body.
func Decode[T any](t testing.TB, reply Reply, status int) (value T) {
	t.Helper()
	require.Equal(t, status, reply.Status, reply.Body)
	require.NoError(t, json.Unmarshal([]byte(reply.Body), &value), reply.Body)
	return value
}

// Get reads a JSON document.
func Get[T any](t testing.TB, url string) T {
	t.Helper()
	return Decode[T](t, Do(t, http.MethodGet, url, ""), http.StatusOK)
}

// JSON encodes a value.
func JSON(t testing.TB, value any) string {
	t.Helper()
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

// Inputs are those of a deployment.
type Inputs = map[string]any

// Operation is an answer to a PUT, a DELETE or a status poll.
type Operation struct {
	OperationType, Status, Error, Progress, RequestID string
	Warnings                                          []string
	Links                                             struct{ Self, Status string }
}

// ID is the last part of the status URL.
func (o Operation) ID() string { return path.Base(o.Links.Status) }

// Deployment is what /api/v1 says of one.
type Deployment struct {
	State      string
	Components []struct {
		Name      string
		Addresses []string
	}
	Resources  []struct{ Kind, Target string }
	Operations []struct {
		ID, Kind, Status string
		WorkflowURL      string `json:"workflow_url"`
	}
}

// URL is that of a route of the main listener.
func (s *Server) URL(route string) string { return "http://" + s.API + route }

// RegisterType adds a blueprint to the built-in Inventory.
func (s *Server) RegisterType(blueprint string) (typeID string) {
	s.t.Helper()
	body := JSON(s.t, map[string]any{"owner": "test", "typeName": uuid.NewString() + ".yaml", "blueprintTemplate": blueprint})
	return Decode[struct{ TypeID string }](s.t, Do(s.t, http.MethodPost, s.URL("/dcae-service-types"), body), http.StatusOK).TypeID
}

// PutPolicy adds a policy to the built-in store.
func (s *Server) PutPolicy(id, config string) {
	s.t.Helper()
	reply := Do(s.t, http.MethodPut, s.URL("/api/v1/policies/"+id), `{"config": `+config+`}`)
	require.Equal(s.t, http.StatusOK, reply.Status, reply.Body)
}

// Order is the body of a PUT.
func Order(t testing.TB, typeID string, inputs Inputs) string {
	return JSON(t, map[string]any{"serviceTypeId": typeID, "inputs": inputs})
}

// Install requires that a PUT is accepted.
func (s *Server) Install(id, typeID string, inputs Inputs, headers ...string) Operation {
	s.t.Helper()
	return Decode[Operation](s.t, Do(s.t, http.MethodPut, s.URL("/dcae-deployments/"+id), Order(s.t, typeID, inputs), headers...), http.StatusAccepted)
}

// Uninstall requires that a DELETE, with the body that CLAMP sends, is accepted.
func (s *Server) Uninstall(id string) Operation {
	s.t.Helper()
	return Decode[Operation](s.t, Do(s.t, http.MethodDelete, s.URL("/dcae-deployments/"+id), `{"serviceTypeId": "any"}`), http.StatusAccepted)
}

// Poll reads an operation's status once.
func (s *Server) Poll(o Operation) Operation {
	s.t.Helper()
	return Get[Operation](s.t, o.Links.Status)
}

// Await polls until the status is final.
func (s *Server) Await(o Operation) (final Operation) {
	s.t.Helper()
	Until(s.t, "the operation is over", func() bool {
		final = s.Poll(o)
		return final.Status != "processing"
	})
	return final
}

// Succeeds requires that the operation ends well.
func (s *Server) Succeeds(o Operation) Operation {
	s.t.Helper()
	final := s.Await(o)
	require.Equal(s.t, "succeeded", final.Status, final.Error)
	return final
}

// Fails requires that the operation ends badly, and returns the cause.
func (s *Server) Fails(o Operation) string {
	s.t.Helper()
	final := s.Await(o)
	require.Equal(s.t, "failed", final.Status)
	require.NotContains(s.t, final.Error, "\n")
	return final.Error
}

// Events returns an operation's progress so far, a line each.
func (s *Server) Events(o Operation) []string {
	s.t.Helper()
	var lines []string
	for _, event := range Get[struct{ Events []struct{ Message string } }](s.t, s.URL("/api/v1/operations/"+o.ID())).Events {
		lines = append(lines, event.Message)
	}
	return lines
}

// AwaitEvent waits until some line of an operation's progress holds the text.
func (s *Server) AwaitEvent(o Operation, text string) {
	s.t.Helper()
	Until(s.t, "the operation reports "+text, func() bool {
		status := s.Poll(o)
		events := strings.Join(s.Events(o), "\n")
		found := strings.Contains(events, text)
		require.True(s.t, found || status.Status == "processing", "the operation ended without reporting %q:\n%s", text, events)
		return found
	})
}

// KillAt kills the server as soon as the operation reports a step, and starts it again.
func (s *Server) KillAt(o Operation, step string) Operation {
	s.t.Helper()
	UntilAtOnce(s.t, "the operation reports "+step, func() bool { return strings.Contains(strings.Join(s.Events(o), "\n"), step) })
	s.Kill()
	s.Start()
	return o
}

// Deployment reads a deployment.
func (s *Server) Deployment(id string) Deployment {
	s.t.Helper()
	return Get[Deployment](s.t, s.URL("/api/v1/deployments/"+id))
}

// Services counts the running services in the built-in Inventory.
func (s *Server) Services() int {
	s.t.Helper()
	return Get[struct{ TotalCount int }](s.t, s.URL("/dcae-services")).TotalCount
}

// TCAStatus is what the sample TCA says of itself.
type TCAStatus struct {
	Component      string
	ConfigURL      string `json:"config_url"`
	Configured     bool
	ThresholdsFrom string `json:"thresholds_from"`
	Policies       []struct{ Name string }
}

// PolicyConfig returns the config of the example policy.
func PolicyConfig(t testing.TB) string {
	var policy struct{ Config json.RawMessage }
	require.NoError(t, json.Unmarshal(examples.Policy(), &policy))
	return string(policy.Config)
}
