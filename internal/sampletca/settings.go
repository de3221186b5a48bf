package sampletca

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// settings is what one read of config binding amounts to.
type settings struct {
	Policies []heldPolicy `json:"policies"`
	// Origin is "policy", "configuration" or "none".
	Origin     string      `json:"thresholds_from"`
	Thresholds []threshold `json:"thresholds"`
	problems   []string
}

type heldPolicy struct {
	Name    string `json:"name"`
	Version string `json:"version"`
}

// settingsOf takes the thresholds of all policies, or those of the configuration
// if no policy has any. Unusable ones are left out and noted as problems.
func settingsOf(fetched binding) settings {
	s := settings{Policies: []heldPolicy{}, Origin: "policy", Thresholds: []threshold{}}
	for _, body := range fetched.Policies.Items {
		policy := heldPolicy{Name: scalar(member(body, "policyName")), Version: scalar(member(body, "policyVersion"))}
		s.Policies = append(s.Policies, policy)
		s.take(fmt.Sprintf("policy %q", policy.Name), member(body, "config"), "content")
	}
	if len(s.Thresholds) == 0 {
		s.Origin = "configuration"
		s.take("the configuration", fetched.Config, "app_preferences")
	}
	if len(s.Thresholds) == 0 {
		s.Origin = "none"
	}
	return s
}

// take adds the TCA policy that config holds, directly or in the given section.
func (s *settings) take(origin string, config json.RawMessage, section string) {
	for _, document := range []json.RawMessage{
		member(member(config, section), "tca_policy"),
		member(config, "tca_policy"),
		member(config, "tca.policy"),
	} {
		if document == nil {
			continue
		}
		thresholds, problems := parseThresholds(unquoted(document))
		s.Thresholds = append(s.Thresholds, thresholds...)
		if len(problems) > 0 {
			s.problems = append(s.problems, origin+": "+strings.Join(problems, "; "))
		}
		return
	}
}

// member returns nil unless value is an object, or the JSON text of one, with that member.
func member(value json.RawMessage, name string) json.RawMessage {
	var members map[string]json.RawMessage
	if json.Unmarshal(unquoted(value), &members) != nil {
		return nil
	}
	return members[name]
}

// unquoted returns the content of a JSON string, and any other value as it is.
func unquoted(value json.RawMessage) []byte {
	var text string
	if json.Unmarshal(value, &text) != nil {
		return value
	}
	return []byte(text)
}

func scalar(value json.RawMessage) string { return string(unquoted(value)) }

func (s settings) same(other settings) bool {
	mine, _ := json.Marshal(s)
	theirs, _ := json.Marshal(other)
	return bytes.Equal(mine, theirs)
}
