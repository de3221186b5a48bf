package sampletca

import (
	"encoding/json"
	"fmt"
)

// metric says which events some thresholds apply to, and what their alerts carry.
type metric struct {
	EventName     string `json:"eventName"`
	SchemaType    string `json:"controlLoopSchemaType"`
	PolicyScope   string `json:"policyScope"`
	PolicyName    string `json:"policyName"`
	PolicyVersion string `json:"policyVersion"`
}

type threshold struct {
	metric
	ControlLoop string      `json:"closedLoopControlName"`
	Version     string      `json:"version"`
	FieldPath   string      `json:"fieldPath"`
	Value       json.Number `json:"thresholdValue"`
	Direction   string      `json:"direction"`
	Severity    string      `json:"severity"`
	EventStatus string      `json:"closedLoopEventStatus"`

	path  fieldPath
	limit float64
}

var directions = map[string]func(value, limit float64) bool{
	"LESS":             func(value, limit float64) bool { return value < limit },
	"LESS_OR_EQUAL":    func(value, limit float64) bool { return value <= limit },
	"EQUAL":            func(value, limit float64) bool { return value == limit },
	"GREATER_OR_EQUAL": func(value, limit float64) bool { return value >= limit },
	"GREATER":          func(value, limit float64) bool { return value > limit },
}

func parseThresholds(document []byte) (usable []threshold, problems []string) {
	var policy struct {
		Metrics []struct {
			metric
			Thresholds []threshold `json:"thresholds"`
		} `json:"metricsPerEventName"`
	}
	if err := json.Unmarshal(document, &policy); err != nil {
		return nil, []string{"not a TCA policy: " + err.Error()}
	}
	for _, m := range policy.Metrics {
		for i, t := range m.Thresholds {
			t.metric = m.metric
			faults := t.compile()
			for _, fault := range faults {
				problems = append(problems, fmt.Sprintf("threshold %d of event %q: %s", i+1, m.EventName, fault))
			}
			if len(faults) == 0 {
				usable = append(usable, t)
			}
		}
	}
	return usable, problems
}

func (t *threshold) compile() (problems []string) {
	var err error
	if t.path, err = parseFieldPath(t.FieldPath); err != nil {
		problems = append(problems, err.Error())
	}
	if t.limit, err = t.Value.Float64(); err != nil {
		problems = append(problems, "thresholdValue must be a number")
	}
	if directions[t.Direction] == nil {
		problems = append(problems, fmt.Sprintf("direction %q must be LESS, LESS_OR_EQUAL, EQUAL, GREATER_OR_EQUAL or GREATER", t.Direction))
	}
	return problems
}

// crossedBy returns the first value in the measurement that crosses the threshold.
func (t threshold) crossedBy(m measurement) (float64, bool) {
	if m.header.EventName != t.EventName {
		return 0, false
	}
	for _, value := range t.path.numbers(m.document) {
		if directions[t.Direction](value, t.limit) {
			return value, true
		}
	}
	return 0, false
}
