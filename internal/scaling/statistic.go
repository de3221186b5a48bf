package scaling

import (
	"math"
	"slices"
	"strconv"
	"strings"
)

// Statistic turns several values into one. It is one of the constants, or a
// percentile such as "p95". The zero Statistic is the average.
type Statistic string

// The statistics that have a name.
const (
	Average Statistic = "average"
	Minimum Statistic = "minimum"
	Maximum Statistic = "maximum"
	Median  Statistic = "median"
)

// Valid reports whether s is a named statistic, or a percentile over 0 and up to 100.
func (s Statistic) Valid() bool {
	_, isPercentile := s.percentile()
	return isPercentile || slices.Contains([]Statistic{Average, Minimum, Maximum, Median}, s)
}

func (s Statistic) percentile() (float64, bool) {
	number, prefixed := strings.CutPrefix(string(s), "p")
	percent, err := strconv.ParseFloat(number, 64)
	return percent, prefixed && err == nil && 0 < percent && percent <= 100
}

// of needs at least one value.
func (s Statistic) of(values []float64) float64 {
	sorted, n := slices.Sorted(slices.Values(values)), len(values)
	if percent, ok := s.percentile(); ok {
		rank := int(math.Ceil(percent * float64(n) / 100))
		return sorted[max(rank, 1)-1]
	}
	switch s {
	case Minimum:
		return sorted[0]
	case Maximum:
		return sorted[n-1]
	case Median:
		return mean(sorted[(n-1)/2 : n/2+1])
	default:
		return mean(sorted)
	}
}

// mean keeps no sum, so it cannot overflow, and a metric that stays exactly at
// a threshold is not rounded over it.
func mean(values []float64) (m float64) {
	for i, value := range values {
		count := float64(i + 1)
		m += value/count - m/count
	}
	return m
}
