package machines_test

import (
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

// progress returns the state of each node, and the lines that end an instance's work.
func (s *site) progress(o harness.Operation) (states map[string]string, ends []string) {
	detail := harness.Get[wire.OperationDetail](s.t, s.URL("/api/v1/operations/"+o.ID()))
	states = map[string]string{}
	for _, node := range detail.Nodes {
		states[node.Node] = node.State
	}
	for _, event := range detail.Events {
		if event.Type == "done" {
			ends = append(ends, event.Message)
		}
	}
	return states, ends
}
