package nodes

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/scaling"
)

const (
	defaultMaxMachines = 100
	maxMachines        = 1000
	maxRules           = 20
	defaultWindow      = 5 * time.Minute
	maxWindow          = 24 * time.Hour
)

var metricName = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_.-]{0,63}$`)

func decodeScaling(f field, instances int) scaling.Policy {
	f.warnOfKeysBesides("min", "max", "cooldown", "scale_out_cooldown", "scale_in_cooldown", "rules")
	cooldown := f.get("cooldown").cooldown(0)
	p := scaling.Policy{
		OutCooldown: f.get("scale_out_cooldown").cooldown(cooldown),
		InCooldown:  f.get("scale_in_cooldown").cooldown(cooldown),
		Rules:       decodeRules(f.get("rules")),
	}
	least, most, problems := f.get("min"), f.get("max"), len(f.findings.Problems)
	p.Min, p.Max = least.integer(0, maxMachines), most.count(defaultMaxMachines)
	if f.deferred() || len(f.findings.Problems) > problems {
		return p
	}
	if len(p.Rules) > 0 && p.Min == 0 && !least.deferred() {
		least.mustBe("at least 1 with rules, since without a machine nothing is measured")
	}
	if len(p.Rules) > 0 && most.unset() {
		most.mustBe("set with rules, to bound what they may cost")
	}
	switch {
	case p.Min > p.Max && !most.deferred():
		least.mustBe(fmt.Sprintf("at most %s, which is %d", most.path, p.Max))
	case instances < p.Min:
		f.findings.Problemf("%s is %d, but the node starts with %d (lower it, or raise instances.deploy)", least.path, p.Min, instances)
	case instances > p.Max && !most.deferred():
		f.findings.Problemf("%s is %d, but the node starts with %d (raise it, or lower instances.deploy)", most.path, p.Max, instances)
	}
	return p
}

func decodeRules(f field) (rules []scaling.Rule) {
	items := f.items()
	if len(items) > maxRules {
		f.mustBe(fmt.Sprintf("a list of at most %d rules", maxRules))
		return nil
	}
	commands := map[string]string{}
	for _, item := range items {
		if _, isMap := item.value.(map[string]any); !isMap {
			item.mustBe("a map")
			continue
		}
		if item.deferred() {
			continue
		}
		rule := decodeRule(item)
		// Samples are kept by metric, so each metric has one source.
		if other := commands[rule.Metric]; other == "" {
			commands[rule.Metric] = rule.Command
		} else if rule.Metric != "" && rule.Command != "" && rule.Command != other {
			item.get("command").mustBe("the same in all rules for one metric (give this metric another name)")
		}
		rules = append(rules, rule)
	}
	for i := range rules {
		rules[i].Command = commands[rules[i].Metric]
	}
	return rules
}

func decodeRule(f field) scaling.Rule {
	f.warnOfKeysBesides("metric", "command", "window", "over_time", "over_machines", "above", "increase", "below", "decrease")
	metric, window, above, below := f.get("metric"), f.get("window"), f.get("above"), f.get("below")
	r := scaling.Rule{
		Metric:       metric.requiredText(),
		Command:      f.get("command").scriptText(),
		Window:       window.seconds(defaultWindow),
		OverTime:     f.get("over_time").statistic(),
		OverMachines: f.get("over_machines").statistic(),
	}
	if r.Metric != "" && !metricName.MatchString(r.Metric) {
		metric.mustBe("a letter followed by at most 63 letters, digits, dots, hyphens and underscores")
	}
	if r.Window > maxWindow {
		window.mustBe("at most 24h")
	}
	r.Above, r.Increase = decodeThreshold(above, f.get("increase"))
	r.Below, r.Decrease = decodeThreshold(below, f.get("decrease"))
	switch {
	case above.unset() && below.unset():
		f.findings.Problemf("%s needs a threshold: above, below or both", f.path)
	case r.Increase > 0 && r.Decrease > 0 && r.Below >= r.Above:
		below.mustBe("less than above")
	}
	return r
}

// decodeThreshold returns a step of 0 if there is no threshold.
func decodeThreshold(threshold, step field) (float64, int) {
	machines := step.count(1)
	if threshold.unset() && !step.unset() {
		step.findings.Problemf("%s needs %s", step.path, threshold.path)
	}
	if !threshold.known() {
		return 0, 0
	}
	value, err := scaling.ParseReading(fmt.Sprint(threshold.value))
	if err != nil {
		threshold.mustBe("a number")
		return 0, 0
	}
	return value, machines
}

// count reads a number of machines that cannot be 0.
func (f field) count(fallback int) int {
	if !f.known() {
		return fallback
	}
	number, err := strconv.Atoi(strings.TrimSpace(fmt.Sprint(f.value)))
	if err != nil || number < 1 || number > maxMachines {
		f.mustBe(fmt.Sprintf("a whole number from 1 to %d", maxMachines))
		return fallback
	}
	return number
}

// cooldown is seconds for a time that may be 0.
func (f field) cooldown(fallback time.Duration) time.Duration {
	if duration, err := time.ParseDuration(fmt.Sprint(f.value)); err == nil && duration == 0 {
		return 0
	}
	return f.seconds(fallback)
}

func (f field) statistic() scaling.Statistic {
	statistic := scaling.Statistic(strings.ToLower(f.text()))
	if statistic == "" {
		return scaling.Average
	}
	if !statistic.Valid() {
		f.mustBe("average, minimum, maximum, median, or a percentile such as p95")
	}
	return statistic
}
