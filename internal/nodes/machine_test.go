package nodes_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/scaling"
)

func machine(t *testing.T, properties string) (nodes.Machine, nodes.Findings) {
	n := node(t, nodes.MachineType, properties, "")
	n.Instances = 2
	return nodes.DecodeMachine(n)
}

func scaled(settings string) string {
	return `"cloud": "lab", "template": "small", "scaling": {` + settings + `}`
}

func ruled(rules string) string { return scaled(`"min": 1, "max": 5, "rules": [` + rules + `]`) }

func TestMachineProperties(t *testing.T) {
	m, findings := machine(t, scaled(""))
	assert.Zero(t, findings)
	assert.Equal(t, nodes.Machine{Cloud: "lab", Template: "small", Scaling: scaling.Policy{Max: 100}}, m)

	m, findings = machine(t, `"cloud": "", "template": ""`)
	assert.Zero(t, findings)
	assert.Zero(t, m)

	m, findings = machine(t, scaled(`"min": "1", "max": 5, "cooldown": "5m", "scale_out_cooldown": 0, "rules": [
		{"metric": "queue", "below": 0.5, "decrease": 2, "window": 90, "over_time": "P95", "over_machines": "maximum"},
		{"metric": "queue", "above": "80", "command": "depth"}]`))
	assert.Zero(t, findings)
	assert.Equal(t, scaling.Policy{Min: 1, Max: 5, InCooldown: 5 * time.Minute, Rules: []scaling.Rule{
		{Metric: "queue", Command: "depth", Window: 90 * time.Second, OverTime: "p95", OverMachines: "maximum", Below: 0.5, Decrease: 2},
		{Metric: "queue", Command: "depth", Window: 5 * time.Minute, OverTime: "average", OverMachines: "average", Above: 80, Increase: 1},
	}}, m.Scaling)
}

func TestMachineValuesThatAreNotKnownYet(t *testing.T) {
	for _, properties := range []string{
		`"cloud": LATE, "template": ""`,
		`"cloud": "lab", "template": LATE, "scaling": LATE`,
		scaled(`"min": LATE, "max": LATE, "cooldown": LATE, "rules": [LATE, {"metric": LATE, "above": LATE, "increase": 2, "below": 5, "window": LATE}]`),
		scaled(`"rules": LATE`),
	} {
		_, findings := machine(t, strings.ReplaceAll(properties, "LATE", `{"get_attribute": ["SELF", "x"]}`))
		assert.Zero(t, findings, properties)
	}
}

func TestMachineProblems(t *testing.T) {
	const cpu = `{"metric": "cpu", "above": 80`
	for want, properties := range map[string]string{
		"template must name one":                     `"cloud": "lab", "template": ""`,
		"scaling must be a map":                      `"cloud": "lab", "template": "t", "scaling": 3`,
		"scaling.min is 3, but the node starts with": scaled(`"min": 3`),
		"scaling.max is 1, but the node starts with": scaled(`"max": 1`),
		"scaling.min must be at most scaling.max":    scaled(`"min": 3, "max": 2`),
		"scaling.max must be a whole number from 1":  scaled(`"max": 0`),
		"scaling.cooldown must be":                   scaled(`"cooldown": "-5m"`),
		"scaling.min must be at least 1 with rules":  scaled(`"max": 5, "rules": [` + cpu + `}]`),
		"scaling.max must be set with rules":         scaled(`"min": 1, "rules": [` + cpu + `}]`),
		"at most 20 rules":                           ruled(strings.Repeat("{},", 20) + "{}"),
		"scaling.rules[0] must be a map":             ruled(`"cpu"`),
		"metric must not be empty":                   ruled(`{"above": 1}`),
		"metric must be a letter":                    ruled(`{"metric": "a b", "above": 1}`),
		"needs a threshold":                          ruled(`{"metric": "cpu"}`),
		"above must be a number":                     ruled(`{"metric": "cpu", "above": "NaN"}`),
		"below must be less than above":              ruled(cpu + `, "below": 80}`),
		"increase must be a whole number from 1":     ruled(cpu + `, "increase": -1}`),
		"decrease needs scaling.rules[0].below":      ruled(cpu + `, "decrease": 1}`),
		"window must be at most 24h":                 ruled(cpu + `, "window": "25h"}`),
		"over_time must be average":                  ruled(cpu + `, "over_time": "mean"}`),
		"rules[1].command must be the same":          ruled(cpu + `, "command": "a"}, ` + cpu + `, "command": "b"}`),
	} {
		_, findings := machine(t, properties)
		assert.ErrorContains(t, findings.Err(), want)
		assert.Len(t, findings.Problems, 1, want)
	}
}

func TestMisspeltScalingKeys(t *testing.T) {
	_, findings := machine(t, scaled(`"min": 1, "max": 2, "cool_down": 5, "rules": [{"metric": "cpu", "above": 1, "windwo": 5}]`))
	assert.Empty(t, findings.Problems)
	assert.Regexp(t, `^scaling.cool_down has no effect .*cooldown.*\nscaling.rules\[0\].windwo has no effect`, strings.Join(findings.Warnings, "\n"))
}
