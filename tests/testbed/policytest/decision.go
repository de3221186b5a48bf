package policytest

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/loopwright/loopwright/drivers/policy"
)

const policyType = "onap.policies.monitoring.tcagen2"

// Decision starts an engine with the decision API, and a Message Router with its topic.
// The nth version of a policy is "n.0.0".
func Decision(t testing.TB) *Engine {
	t.Helper()
	const path, topic = "/policy/pdpx/v1/decision", "/events/POLICY-NOTIFICATION"
	e := newEngine("%d.0.0", decisionMessage)
	routes := http.NewServeMux()
	routes.Handle("POST "+path, e.lookUp(t, e.decide))
	routes.HandleFunc("GET "+topic+"/{group}/{consumer}", e.feed.servePoll)
	url := e.serve(t, routes)
	e.URL, e.NotificationsURL = url+path, url+topic
	return e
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
		if !e.admit(id) {
			return http.StatusInternalServerError, map[string]string{"errorMessage": "the decision failed"}
		}
		if configs := e.versions[id]; len(configs) > 0 && !e.empty {
			version := e.VersionName(len(configs))
			policies[id] = toscaPolicy{
				Type: policyType, TypeVersion: "1.0.0", Name: id, Version: version,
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

func decisionMessage(notices []policy.Notice) any {
	lists := map[string][]any{"deployed-policies": {}, "undeployed-policies": {}}
	for _, n := range notices {
		list := "deployed-policies"
		if n.Removed {
			list = "undeployed-policies"
		}
		lists[list] = append(lists[list], map[string]any{
			"policy-id": n.ID, "policy-version": n.Version, "policy-type": policyType, "policy-type-version": "1.0.0",
			"success-count": 1, "failure-count": 0,
		})
	}
	return lists
}
