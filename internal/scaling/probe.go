package scaling

import (
	"errors"
	"strconv"
	"strings"
)

// The first line of /proc/stat holds ticks: user, nice, system, idle, iowait, irq,
// softirq, steal. The guest ticks that follow are already part of user and nice.
const linuxCPU = `{ head -n 1 /proc/stat; sleep 1; head -n 1 /proc/stat; } | LC_ALL=C awk '
  { sign = NR == 1 ? -1 : 1; total += sign * ($2 + $3 + $4 + $5 + $6 + $7 + $8 + $9); busy += sign * ($2 + $3 + $4 + $7 + $8 + $9) }
  END { if (NR != 2 || total <= 0) exit 1; printf "%.2f\n", (busy > total ? 100 : 100 * busy / total) }'
`

const linuxMemory = `LC_ALL=C awk '
  $1 == "MemTotal:" { total = $2 }
  $1 == "MemAvailable:" { available = $2; found = 1 }
  END { if (!found || total <= 0) exit 1; printf "%.2f\n", 100 * (total - available) / total }' /proc/meminfo
`

const linuxLoad = "awk '{ print $1 }' /proc/loadavg\n"

// CIM classes, unlike performance counters, have the same names in every language.
const windowsCPU = `$ErrorActionPreference = 'Stop'
$busy = (Get-CimInstance Win32_Processor | Measure-Object -Property LoadPercentage -Average).Average
$busy.ToString('F2', [cultureinfo]::InvariantCulture)
`

const windowsMemory = `$ErrorActionPreference = 'Stop'
$system = Get-CimInstance Win32_OperatingSystem
$used = 100.0 * ($system.TotalVisibleMemorySize - $system.FreePhysicalMemory) / $system.TotalVisibleMemorySize
$used.ToString('F2', [cultureinfo]::InvariantCulture)
`

// Probe returns the script whose last line of output is the rule's metric: for
// sh, or on Windows for PowerShell. If there is none, samples have to be pushed.
func (r Rule) Probe(windows bool) (script string, ok bool) {
	if r.Command != "" {
		return r.Command, true
	}
	builtIn := map[string]string{"cpu": linuxCPU, "memory": linuxMemory, "load": linuxLoad}
	if windows {
		builtIn = map[string]string{"cpu": windowsCPU, "memory": windowsMemory}
	}
	script, ok = builtIn[r.Metric]
	return script, ok
}

// ParseReading reads the last line of a probe's output. Its error does not
// quote the line, which could hold anything.
func ParseReading(line string) (float64, error) {
	value, err := strconv.ParseFloat(strings.TrimSpace(strings.TrimPrefix(line, "\ufeff")), 64)
	if err != nil || !finite(value) {
		return 0, errors.New("the last line of output must be one finite number, such as 42 or 0.75")
	}
	return value, nil
}
