package scaling

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strconv"
	"time"
)

// windowParts is into how many equal parts a window is cut. A machine's samples
// cover the window if each part has one, so a burst or a stale series decides nothing.
const windowParts = 3

// measurement is what the samples say to one rule.
type measurement struct {
	Rule
	// machines is how many have samples that cover the window. Without any, value means nothing.
	machines int
	value    float64
	// wait is how long it is until a whole window has passed since the last change.
	wait time.Duration
}

func (r Rule) measure(now time.Time, current int, sinceChange time.Duration, samples []Sample) measurement {
	if sinceChange < r.Window {
		return measurement{Rule: r, wait: r.Window - sinceChange}
	}
	values := make([][]float64, current)
	covered := make([][windowParts]bool, current)
	for _, s := range samples {
		age := now.Sub(s.Time)
		if s.Metric != r.Metric || s.Machine < 0 || s.Machine >= current || age < 0 || age >= r.Window || !finite(s.Value) {
			continue
		}
		values[s.Machine] = append(values[s.Machine], s.Value)
		covered[s.Machine][age*windowParts/r.Window] = true
	}
	var figures []float64
	for machine, parts := range covered {
		if !slices.Contains(parts[:], false) {
			figures = append(figures, r.OverTime.of(values[machine]))
		}
	}
	if len(figures) == 0 {
		return measurement{Rule: r}
	}
	return measurement{Rule: r, machines: len(figures), value: r.OverMachines.of(figures)}
}

func (m measurement) wantsOut() bool { return m.machines > 0 && m.Increase > 0 && m.value > m.Above }

func (m measurement) wantsIn() bool { return m.machines > 0 && m.Decrease > 0 && m.value < m.Below }

// String gives the figure and how it was reached, or why there is none.
func (m measurement) String() string {
	switch {
	case m.wait > 0:
		return fmt.Sprintf("%s has no whole window since the last change for another %s", m.Metric, span(m.wait))
	case m.machines == 0:
		return fmt.Sprintf("%s has no samples that cover the last %s", m.Metric, span(m.Window))
	}
	line := fmt.Sprintf("%s is %s (%s over %s, %s of %s)",
		m.Metric, figure(m.value), cmp.Or(m.OverTime, Average), span(m.Window), cmp.Or(m.OverMachines, Average), machines(m.machines))
	switch {
	case m.wantsOut():
		line += ", above " + figure(m.Above)
	case m.wantsIn():
		line += ", below " + figure(m.Below)
	}
	return line
}

func finite(value float64) bool { return !math.IsNaN(value) && !math.IsInf(value, 0) }

func figure(value float64) string { return strconv.FormatFloat(value, 'g', 6, 64) }

func machines(count int) string {
	if count == 1 {
		return "1 machine"
	}
	return fmt.Sprintf("%d machines", count)
}

// span rounds up to a second, and writes 5m for 5m0s.
func span(d time.Duration) string {
	switch d = (d + time.Second - 1).Truncate(time.Second); {
	case d >= time.Hour && d%time.Hour == 0:
		return fmt.Sprintf("%dh", d/time.Hour)
	case d >= time.Minute && d%time.Minute == 0:
		return fmt.Sprintf("%dm", d/time.Minute)
	}
	return d.String()
}
