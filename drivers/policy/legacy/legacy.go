// Package legacy reads policies from the policy engine of the early ONAP
// releases, through its getConfig call, and listens to its websocket.
package legacy

import (
	"context"
	"fmt"
	"net/http"
	"regexp"
	"strings"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/outbound"
)

type engine struct{ client *outbound.Client }

// New returns the engine that answers at the endpoint's URL followed by /getConfig.
// The endpoint's headers carry ClientAuth and Environment.
func New(endpoint outbound.Endpoint) policy.Engine {
	endpoint.URL = apiURL(endpoint.URL)
	return engine{outbound.New("the policy engine", endpoint)}
}

func apiURL(configured string) string {
	return strings.TrimSuffix(strings.TrimRight(configured, "/"), "/getConfig")
}

func (e engine) Latest(ctx context.Context, id string) (policy.Policy, error) {
	// Dots go as the policy handler sends them. Whatever else they match is dropped below.
	pattern := strings.ReplaceAll(regexp.QuoteMeta(id), `\.`, ".")
	if strings.HasSuffix(id, "xml") {
		// The engine would take this for a full name, and not add a version to it.
		pattern += `\.\d+\.xml`
	}
	newest, err := e.getConfig(ctx, pattern)
	if err != nil {
		return policy.Policy{}, err
	}
	// Asked for "a", the engine also returns "a_1".
	version, found := newest[id]
	if !found {
		return policy.Policy{}, fmt.Errorf("%w: %q", policy.ErrNotFound, id)
	}
	p, usable := version.policy(id)
	if !usable {
		return policy.Policy{}, &policy.UnusableError{Policy: p}
	}
	return p, nil
}

// Matching asks for more than the filter matches, so that our rule decides and not the engine's.
func (e engine) Matching(ctx context.Context, filter policy.Filter) ([]policy.Policy, error) {
	if err := filter.Validate(); err != nil {
		return nil, err
	}
	newest, err := e.getConfig(ctx, regexp.QuoteMeta(scope(filter.PolicyName))+".*")
	if err != nil {
		return nil, err
	}
	var policies []policy.Policy
	for id, version := range newest {
		if p, usable := version.policy(id); usable {
			policies = append(policies, p)
		}
	}
	return filter.Select(policies)
}

// scope returns a start that is common to every id that a filter's name can match.
func scope(name string) string {
	pattern, err := regexp.Compile(name)
	if err != nil {
		return ""
	}
	literal, _ := pattern.LiteralPrefix()
	literal, _, _ = strings.Cut(literal, ".") // what follows a dot may be the version
	if !strings.HasPrefix(name, literal) {
		return "" // the name also matches itself as plain text
	}
	return literal
}

// getConfig returns the newest version of each policy whose name matches pattern.
func (e engine) getConfig(ctx context.Context, pattern string) (map[string]version, error) {
	reply, err := e.client.Do(ctx, http.MethodPost, "/getConfig", map[string]string{"policyName": pattern})
	if err != nil {
		return nil, err
	}
	newest, err := read(reply)
	switch {
	case err != nil && reply.Status == http.StatusUnauthorized:
		return nil, fmt.Errorf("%w, the ClientAuth and Environment headers included", err)
	case err != nil && reply.Status == http.StatusNotFound:
		return nil, fmt.Errorf("nothing is served at %s/getConfig; check the url in the configuration: %w", e.client.URL(), err)
	}
	return newest, err
}
