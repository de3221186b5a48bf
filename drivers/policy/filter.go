package policy

// Filter selects policies, as the policy_filter of a dcae.nodes.policies node does.
type Filter struct {
	PolicyName       string            `json:"policyName,omitempty"`
	ONAPName         string            `json:"onapName,omitempty"`
	ConfigName       string            `json:"configName,omitempty"`
	ConfigAttributes map[string]string `json:"configAttributes,omitempty"`
	Unique           bool              `json:"unique"`
}
