package scaling_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/scaling"
)

const (
	window = 5 * time.Minute
	hour   = time.Hour
)

var now = time.Date(2030, 1, 1, 12, 0, 0, 0, time.UTC)

func rule(metric string, step int) scaling.Rule {
	return scaling.Rule{Metric: metric, Window: window, Above: 80, Increase: step, Below: 30, Decrease: step}
}

func policy(rules ...scaling.Rule) scaling.Policy {
	return scaling.Policy{Min: 1, Max: 6, Rules: rules}
}

// series samples one machine every 30 seconds, from one age up to another.
func series(metric string, machine int, value float64, newest, oldest time.Duration) (samples []scaling.Sample) {
	for age := newest; age <= oldest; age += 30 * time.Second {
		samples = append(samples, scaling.Sample{Metric: metric, Machine: machine, Time: now.Add(-age), Value: value})
	}
	return samples
}

// steady covers the window with one value for each machine.
func steady(metric string, values ...float64) (samples []scaling.Sample) {
	for machine, value := range values {
		samples = append(samples, series(metric, machine, value, 0, window)...)
	}
	return samples
}

func TestDecide(t *testing.T) {
	cpu, both := policy(rule("cpu", 1)), policy(rule("cpu", 1), rule("queue", 3))
	cooling := cpu
	cooling.OutCooldown, cooling.InCooldown = 10*time.Minute, 20*time.Minute
	for name, c := range map[string]struct {
		policy  scaling.Policy
		current int
		since   time.Duration
		samples []scaling.Sample
		wanted  int
		reason  string
	}{
		"out":            {cpu, 2, hour, steady("cpu", 100, 81), 3, "cpu is 90.5 (average over 5m, average of 2 machines), above 80: scaling out from 2 to 3"},
		"in":             {cpu, 2, hour, steady("cpu", 10, 20), 1, "cpu is 15 (average over 5m, average of 2 machines), below 30: scaling in from 2 to 1"},
		"at above":       {cpu, 3, hour, steady("cpu", 80, 80, 80), 3, "3 machines): staying at 3"},
		"at below":       {cpu, 3, hour, steady("cpu", 30, 30, 30), 3, "3 machines): staying at 3"},
		"no rules":       {scaling.Policy{}, 3, hour, nil, 3, "there are no rules"},
		"under min":      {cpu, 0, 0, nil, 1, "to the minimum of 1"},
		"over max":       {cpu, 9, 0, nil, 6, "to the maximum of 6"},
		"at max":         {cpu, 6, hour, steady("cpu", 99), 6, "that is the maximum"},
		"at min":         {cpu, 1, hour, steady("cpu", 1), 1, "that is the minimum"},
		"clamped to max": {policy(rule("cpu", 9)), 2, hour, steady("cpu", 99), 6, "from 2 to 6"},
		"clamped to min": {policy(rule("cpu", 9)), 3, hour, steady("cpu", 1, 1, 1), 1, "from 3 to 1"},

		"out cooldown":      {cooling, 1, 9 * time.Minute, steady("cpu", 99), 1, "the cooldown lasts another 1m"},
		"out cooldown over": {cooling, 1, 10 * time.Minute, steady("cpu", 99), 2, "scaling out"},
		"in cooldown":       {cooling, 2, 10 * time.Minute, steady("cpu", 1, 1), 2, "the cooldown lasts another 10m"},
		"window not over":   {cpu, 1, window - time.Second, steady("cpu", 99), 1, "since the last change for another 1s"},
		"window just over":  {cpu, 1, window, steady("cpu", 99), 2, "scaling out"},
		"changed in future": {cpu, 1, -hour, steady("cpu", 99), 1, "no whole window"},

		"no samples":     {cpu, 2, hour, nil, 2, "cpu has no samples that cover the last 5m"},
		"a burst":        {cpu, 1, hour, series("cpu", 0, 99, 0, 3*time.Minute), 1, "no samples that cover"},
		"stale":          {cpu, 1, hour, series("cpu", 0, 99, 2*time.Minute, hour), 1, "no samples that cover"},
		"old and future": {cpu, 1, hour, slices.Concat(steady("cpu", 50), series("cpu", 0, 999, window, hour), series("cpu", 0, 999, -hour, -time.Second)), 1, "cpu is 50 "},
		"others":         {cpu, 1, hour, slices.Concat(steady("cpu", 50, 999), steady("disk", 999), series("cpu", -1, 999, 0, window)), 1, "cpu is 50 "},
		"not numbers":    {cpu, 1, hour, slices.Concat(steady("cpu", 50), steady("cpu", math.NaN()), steady("cpu", math.Inf(1))), 1, "cpu is 50 "},

		"out despite silence":  {cpu, 3, hour, steady("cpu", 99), 4, "average of 1 machine)"},
		"silent machine":       {cpu, 3, hour, steady("cpu", 1, 1), 3, "cpu has a whole window of samples from only 2 of 3 machines"},
		"silent rule":          {both, 2, hour, steady("cpu", 1, 1), 2, "queue has a whole window of samples from only 0 of 2"},
		"out wins":             {both, 2, hour, append(steady("cpu", 1, 1), steady("queue", 99, 99)...), 5, "queue is 99"},
		"largest step out":     {both, 1, hour, append(steady("cpu", 99), steady("queue", 99)...), 4, "queue is 99"},
		"smallest step in":     {both, 4, hour, append(steady("cpu", 1, 1, 1, 1), steady("queue", 1, 1, 1, 1)...), 3, "cpu is 1"},
		"would come back":      {both, 2, hour, append(steady("cpu", 1, 1), steady("queue", 45, 45)...), 2, "on 1 machine queue would be about 90, above 80"},
		"a smaller step holds": {policy(rule("cpu", 3)), 4, hour, steady("cpu", 25, 25, 25, 25), 2, "from 4 to 2"},
	} {
		t.Run(name, func(t *testing.T) {
			wanted, reason := c.policy.Decide(now, c.current, now.Add(-c.since), c.samples)
			assert.Equal(t, c.wanted, wanted)
			assert.Contains(t, reason, c.reason)
		})
	}
}

func TestStatistics(t *testing.T) {
	values := []float64{4, 1, 100, 3, 2, 10}
	var overTime []scaling.Sample
	for i, value := range values {
		overTime = append(overTime, scaling.Sample{Metric: "m", Time: now.Add(-time.Duration(i) * 50 * time.Second), Value: value})
	}
	for statistic, want := range map[scaling.Statistic]string{
		"average": "20", "minimum": "1", "maximum": "100", "median": "3.5", "p50": "3", "p80": "10", "p99.9": "100", "p100": "100", "p0.1": "1",
	} {
		assert.True(t, statistic.Valid())
		_, reason := policy(scaling.Rule{Metric: "m", Window: window, OverTime: statistic}).Decide(now, 1, time.Time{}, overTime)
		assert.Contains(t, reason, "m is "+want+" ", statistic)
		_, reason = policy(scaling.Rule{Metric: "m", Window: window, OverMachines: statistic}).Decide(now, 6, time.Time{}, steady("m", values...))
		assert.Contains(t, reason, "m is "+want+" ", statistic)
	}
	for _, statistic := range []scaling.Statistic{"", "mean", "p", "p0", "p101", "p-5", "pNaN", "95"} {
		assert.False(t, statistic.Valid(), statistic)
	}
}

// Under a constant load that spreads evenly, no scaling in is ever undone.
func TestAConstantLoadNeverMakesItFlap(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 500 {
		r := rule("cpu", 1+random.IntN(4))
		r.Below = float64(random.IntN(80))
		p, load := policy(r), random.Float64()*500
		current, scaledIn := 1+random.IntN(p.Max), false
		for range 2 * p.Max {
			samples := steady("cpu", slices.Repeat([]float64{load / float64(current)}, current)...)
			random.Shuffle(len(samples), func(i, j int) { samples[i], samples[j] = samples[j], samples[i] })
			wanted, reason := p.Decide(now, current, time.Time{}, samples)
			require.True(t, p.Min <= wanted && wanted <= p.Max, reason)
			require.False(t, scaledIn && wanted > current, reason)
			scaledIn, current = scaledIn || wanted < current, wanted
		}
	}
}
