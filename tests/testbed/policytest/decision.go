package policytest

import (
	"encoding/json"
	"fmt"
	"net/http"
	"testing"
)

// Decision starts an engine with the decision API. The nth version of a policy is "n.0.0".
func Decision(t testing.TB) *Engine {
	t.Helper()
	return start(t, "/policy/pdpx/v1/decision", "", (*Engine).decide)
}

type toscaPolicy struct {
	Type        string            `json:"type"`
	TypeVersion string            `json:"type_version"`
	Properties  json.RawMessage   `json:"properties"`
	Name        string            `json:"name"`
	Version     string            `json:"version"`
	Metadata    map[string]string `json:"metadata"`
}

func (e *Engine) decide(r *http.Request) (int, any) {
	var request struct {
		ONAPName string `json:"ONAPName"`
		Action   string `json:"action"`
		Resource struct {
			IDs []string `json:"policy-id"`
		} `json:"resource"`
	}
	if json.NewDecoder(r.Body).Decode(&request) != nil || request.ONAPName == "" || request.Action != "configure" {
		return http.StatusBadRequest, map[string]string{"errorMessage": "not a configure request"}
	}
	policies := map[string]toscaPolicy{}
	for _, id := range request.Resource.IDs {
		if configs := e.versions[id]; len(configs) > 0 {
			version := fmt.Sprintf("%d.0.0", len(configs))
			policies[id] = toscaPolicy{
				Type: "onap.policies.monitoring.tcagen2", TypeVersion: "1.0.0", Name: id, Version: version,
				Properties: json.RawMessage(configs[len(configs)-1]),
				Metadata:   map[string]string{"policy-id": id, "policy-version": version},
			}
		}
	}
	if len(policies) == 0 {
		return http.StatusOK, map[string]any{"policies": policies, "status": "error", "message": "no decision"}
	}
	return http.StatusOK, map[string]any{"policies": policies}
}
