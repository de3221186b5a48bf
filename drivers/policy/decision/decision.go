// Package decision reads policies from the decision API of ONAP's XACML engine,
// and listens to the topic on which changes are announced.
package decision

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	apiRoot        = "/policy/pdpx/v1"
	maxQuotedRunes = 200
)

type engine struct {
	client   *outbound.Client
	rest     string // what follows the client's URL
	instance string
}

// New returns the engine that decides at the endpoint's URL. A URL that has no
// path, or that ends in /policy/pdpx/v1, is completed to /policy/pdpx/v1/decision.
func New(endpoint outbound.Endpoint) policy.Engine {
	return engine{client: outbound.New("the policy engine", endpoint), rest: rest(endpoint.URL), instance: uuid.NewString()}
}

func rest(address string) string {
	parsed, err := url.Parse(address)
	if err != nil {
		return "" // the first call reports it
	}
	switch path := strings.TrimRight(parsed.Path, "/"); {
	case path == "":
		return apiRoot + "/decision"
	case strings.HasSuffix(path, apiRoot):
		return "/decision"
	case strings.HasSuffix(address, "/"):
		return "/" // the client has trimmed it, and a path such as /decision/v1/ needs it
	default:
		return ""
	}
}

type request struct {
	Name      string              `json:"ONAPName"`
	Component string              `json:"ONAPComponent"`
	Instance  string              `json:"ONAPInstance"`
	Action    string              `json:"action"`
	Resource  map[string][]string `json:"resource"`
}

func (e engine) Latest(ctx context.Context, id string) (policy.Policy, error) {
	reply, err := e.client.Do(ctx, http.MethodPost, e.rest, request{
		Name: "DCAE", Component: "policy_handler", Instance: e.instance, Action: "configure",
		Resource: map[string][]string{"policy-id": {id}},
	})
	if err != nil {
		return policy.Policy{}, err
	}
	if reply.Status == http.StatusNotFound {
		return policy.Policy{}, fmt.Errorf("nothing is served at %s; check the url in the configuration: %w", e.client.URL()+e.rest, reply.Err())
	}
	var decision struct {
		Policies map[string]json.RawMessage `json:"policies"`
	}
	if err := reply.Decode(&decision); err != nil {
		return policy.Policy{}, err
	}
	members := body.Members(decision.Policies[id])
	if members == nil {
		return policy.Policy{}, fmt.Errorf("%w: %q", policy.ErrNotFound, id)
	}
	if stated := body.Members(members.Get("metadata")).Text("policy-id"); stated != "" && stated != id {
		return policy.Policy{}, fault.Permanentf("the policy engine was asked for %q and answered with %q; correct that policy's metadata.policy-id",
			id, text.OneLine(stated, maxQuotedRunes))
	}
	return convert(id, members)
}

func convert(id string, members body.Object) (policy.Policy, error) {
	members = body.FromTOSCA(id, members)
	p := policy.Policy{ID: id, Body: members.JSON()}
	if body.Empty(members.Get("config")) {
		return policy.Policy{}, &policy.UnusableError{Policy: p}
	}
	return p, nil
}

// Matching finds nothing, because the decision API cannot list policies.
func (engine) Matching(_ context.Context, filter policy.Filter) ([]policy.Policy, error) {
	return filter.Select(nil)
}
