package harness

import (
	"net/http"
	"strings"
)

// AwaitMetrics waits until a scrape has each line. A figure may move some time after the status that it counts.
func (s *Server) AwaitMetrics(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		Until(s.t, "the metrics have "+line, func() bool {
			return strings.Contains(Do(s.t, http.MethodGet, s.URL("/metrics"), "").Body, line+"\n")
		})
	}
}
