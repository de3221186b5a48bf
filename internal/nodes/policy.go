package nodes

import (
	"encoding/json"
	"strings"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/plan"
)

// The node types that DecodePolicy and DecodePolicyFilter read, with those derived from them.
const (
	PolicyType       = "dcae.nodes.policy"
	PolicyFilterType = "dcae.nodes.policies"
)

// Policy is a node that names one policy.
type Policy struct {
	// ID is empty when an optional policy was left blank.
	ID       string
	Required bool
}

// DecodePolicy reads a policy node.
func DecodePolicy(node plan.Node) (Policy, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	id := properties.get("policy_id")
	p := Policy{ID: strings.TrimSpace(id.text()), Required: properties.get("policy_required").flag()}
	switch {
	case p.ID != "" || id.deferred():
	case p.Required:
		findings.Problemf("policy_id must not be empty, since the policy is required")
	default:
		findings.Warningf("policy_id is empty, so no policy is fetched")
	}
	return p, findings
}

// PolicyFilter is a node that selects policies.
type PolicyFilter struct {
	policy.Filter
	Required bool
}

// DecodePolicyFilter reads a policies node.
func DecodePolicyFilter(node plan.Node) (PolicyFilter, Findings) {
	var findings Findings
	properties := field{value: node.Properties, findings: &findings}
	filter := properties.section("policy_filter")
	p := PolicyFilter{
		Required: properties.get("policy_required").flag(),
		Filter: policy.Filter{
			PolicyName:       filter.get("policyName").text(),
			ONAPName:         filter.get("onapName").text(),
			ConfigName:       filter.get("configName").text(),
			ConfigAttributes: configAttributes(filter.get("configAttributes")),
			Unique:           filter.get("unique").flag(),
		},
	}
	if err := p.Validate(); err != nil {
		findings.Problemf("policy_filter: %v", err)
	}
	return p, findings
}

// configAttributes reads a map, or the JSON text of one.
func configAttributes(f field) map[string]string {
	if written, ok := f.value.(string); ok && strings.TrimSpace(written) != "" {
		var members map[string]any
		decoder := json.NewDecoder(strings.NewReader(written))
		decoder.UseNumber()
		if err := decoder.Decode(&members); err != nil {
			f.findings.Warningf("%s is ignored: it is neither a map nor the JSON text of one", f.path)
		}
		f.value = members
	}
	return f.texts()
}
