package nodes

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/plan"
)

var portPair = regexp.MustCompile(`(?i)^(\d+)(?:/(tcp|udp))?:(\d+)$`)

// decodePort reads "80:30080", "162/udp:0" or {concat: [...], ipv6: true}.
func decodePort(f field) (runtime.Port, bool) {
	if plan.Deferred(f.value) {
		return runtime.Port{Container: standInPort}, true
	}
	var written strings.Builder
	if text, ok := f.value.(string); ok {
		written.WriteString(text)
	}
	for _, part := range f.get("concat").items() {
		written.WriteString(part.text())
	}
	if match := portPair.FindStringSubmatch(strings.TrimSpace(written.String())); match != nil {
		container, containerErr := strconv.ParseUint(match[1], 10, 16)
		host, hostErr := strconv.ParseUint(match[3], 10, 16)
		if containerErr == nil && hostErr == nil && container != 0 {
			return runtime.Port{Container: int(container), Host: int(host), UDP: strings.EqualFold(match[2], "udp"), IPv6: f.get("ipv6").flag()}, true
		}
	}
	f.mustBe(`a container port and a host port, such as "8080:0", "8080:30080" or "162/udp:0"`)
	return runtime.Port{}, false
}

// standInPort lets a component whose port is only known at run time pass the
// checks that need one.
const standInPort = 1

// addPort lets the last host port win for a container port that is listed twice.
func addPort(ports []runtime.Port, port runtime.Port) []runtime.Port {
	i := slices.IndexFunc(ports, func(p runtime.Port) bool {
		return p.Container == port.Container && p.UDP == port.UDP && p.IPv6 == port.IPv6
	})
	if i < 0 {
		return append(ports, port)
	}
	ports[i] = port
	return ports
}
