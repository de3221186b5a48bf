package scaling

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"
)

// Decide returns how many machines there should be, and one line that says why,
// also when nothing is to change. lastChange is when the machines last changed,
// and zero if they never did.
//
// A rule counts a machine only if it has a sample in each third of the window.
// Samples may come in any order. Those from the future, or from a machine
// numbered current or higher, are left out.
func (p Policy) Decide(now time.Time, current int, lastChange time.Time, samples []Sample) (wanted int, reason string) {
	switch {
	case len(p.Rules) == 0:
		return current, "there are no rules"
	case current < p.Min:
		return p.Min, fmt.Sprintf("scaling out from %d to the minimum of %d", current, p.Min)
	case current > p.Max:
		return p.Max, fmt.Sprintf("scaling in from %d to the maximum of %d", current, p.Max)
	}
	d := decision{Policy: p, current: current, sinceChange: now.Sub(lastChange)}
	var high, low []measurement
	var lines []string
	for _, rule := range p.Rules {
		m := rule.measure(now, current, d.sinceChange, samples)
		d.measurements, lines = append(d.measurements, m), append(lines, m.String())
		if m.wantsOut() {
			high = append(high, m)
		} else if m.wantsIn() {
			low = append(low, m)
		}
	}
	switch {
	case len(high) > 0:
		return d.scaleOut(slices.MaxFunc(high, func(a, b measurement) int { return cmp.Compare(a.Increase, b.Increase) }))
	case len(low) > 0:
		return d.scaleIn(slices.MinFunc(low, func(a, b measurement) int { return cmp.Compare(a.Decrease, b.Decrease) }))
	}
	return current, fmt.Sprintf("%s: staying at %d", strings.Join(lines, "; "), current)
}

// decision is a policy together with all that it is applied to.
type decision struct {
	Policy
	current      int
	sinceChange  time.Duration
	measurements []measurement
}

func (d decision) scaleOut(cause measurement) (int, string) {
	switch {
	case d.current == d.Max:
		return d.stay(cause, "that is the maximum")
	case d.sinceChange < d.OutCooldown:
		return d.stay(cause, "the cooldown lasts another "+span(d.OutCooldown-d.sinceChange))
	}
	wanted := d.current + min(cause.Increase, d.Max-d.current)
	return wanted, fmt.Sprintf("%s: scaling out from %d to %d", cause, d.current, wanted)
}

func (d decision) scaleIn(cause measurement) (int, string) {
	switch {
	case d.current == d.Min:
		return d.stay(cause, "that is the minimum")
	case d.sinceChange < d.InCooldown:
		return d.stay(cause, "the cooldown lasts another "+span(d.InCooldown-d.sinceChange))
	}
	// A silent machine may be the busy one, and a silent rule the one that would object.
	for _, m := range append([]measurement{cause}, d.measurements...) {
		if m.machines < d.current && (m == cause || m.Increase > 0) {
			return d.stay(cause, fmt.Sprintf("%s has a whole window of samples from only %d of %s", m.Metric, m.machines, machines(d.current)))
		}
	}
	var objection string
	for wanted := max(d.current-cause.Decrease, d.Min); wanted < d.current; wanted++ {
		if objection = d.objectionTo(wanted); objection == "" {
			return wanted, fmt.Sprintf("%s: scaling in from %d to %d", cause, d.current, wanted)
		}
	}
	return d.stay(cause, objection)
}

// objectionTo names a rule that would scale out again if today's load were
// spread over fewer machines. It is empty if there is none.
func (d decision) objectionTo(fewer int) string {
	for _, m := range d.measurements {
		if m.value = m.value * float64(d.current) / float64(fewer); m.wantsOut() {
			return fmt.Sprintf("on %s %s would be about %s, above %s", machines(fewer), m.Metric, figure(m.value), figure(m.Above))
		}
	}
	return ""
}

func (d decision) stay(cause measurement, why string) (int, string) {
	return d.current, fmt.Sprintf("%s: staying at %d, as %s", cause, d.current, why)
}
