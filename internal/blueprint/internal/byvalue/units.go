package byvalue

import (
	"math/big"
	"regexp"
	"strings"
)

var (
	quantityPattern = regexp.MustCompile(`^(\+?(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d{1,3})?)[\s\p{Zs}]*([A-Za-z]+)$`)

	multiples = map[string]int64{
		"": 1, "k": 1e3, "m": 1e6, "g": 1e9, "t": 1e12, "ki": 1 << 10, "mi": 1 << 20, "gi": 1 << 30, "ti": 1 << 40,
	}
	nanoseconds = map[string]int64{"ns": 1, "us": 1e3, "ms": 1e6, "s": 1e9, "m": 60e9, "h": 3600e9, "d": 86400e9}
	hertz       = map[string]int64{"hz": 1, "khz": 1e3, "mhz": 1e6, "ghz": 1e9}

	sizes       = unitScale("be a size such as 10 GB (in B, kB, KiB, MB, MiB, GB, GiB, TB or TiB)", bytesIn)
	durations   = unitScale("be a time such as 30 s (in d, h, m, s, ms, us or ns)", anyCase(nanoseconds))
	frequencies = unitScale("be a frequency such as 2.4 GHz (in Hz, kHz, MHz or GHz)", anyCase(hertz))
	bitrates    = unitScale("be a bitrate such as 100 Mbps (in bps, Kbps, Kibps, Mbps, Mibps, Gbps, Gibps, Tbps or Tibps)", bitsPerSecondIn)
)

// unitScale compares exactly. factor returns 0 for a unit that it does not know.
func unitScale(demand string, factor func(unit string) int64) scale {
	return newScale(demand, func(text string) (*big.Rat, bool) {
		parts := quantityPattern.FindStringSubmatch(text)
		if parts == nil || factor(parts[2]) == 0 {
			return nil, false
		}
		amount, ok := new(big.Rat).SetString(parts[1])
		if !ok {
			return nil, false
		}
		return amount.Mul(amount, big.NewRat(factor(parts[2]), 1)), true
	}, compareAmounts)
}

func anyCase(factors map[string]int64) func(string) int64 {
	return func(unit string) int64 { return factors[strings.ToLower(unit)] }
}

func bytesIn(unit string) int64 {
	if prefix, ok := strings.CutSuffix(strings.ToLower(unit), "b"); ok {
		return multiples[prefix]
	}
	return 0
}

// bitsPerSecondIn minds the one letter whose case matters: b is bits, B is bytes.
func bitsPerSecondIn(unit string) int64 {
	if prefix, ok := strings.CutSuffix(unit, "Bps"); ok {
		return 8 * multiples[strings.ToLower(prefix)]
	}
	if prefix, ok := strings.CutSuffix(unit, "bps"); ok {
		return multiples[strings.ToLower(prefix)]
	}
	return 0
}
