package cli

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/text"
	"github.com/loopwright/loopwright/internal/wire"
)

// maxValueRunes keeps a large value from burying the rest. JSON output has all of it.
const maxValueRunes = 200

func (h harmless) difference(id string, d wire.Difference) {
	h.printf("Changes to %s, from revision %d:\n", id, d.FromRevision)
	if len(d.Inputs) > 0 {
		h.printf("  inputs\n")
		h.edits(d.Inputs)
	}
	kept := 0
	for _, n := range d.Nodes {
		if n.Action == "keep" {
			kept++
			continue
		}
		sign := map[string]string{"add": "+", "remove": "-", "replace": "!"}[n.Action]
		h.printf("%s node %s: %s\n", cmp.Or(sign, "~"), oneLine(n.Node), oneLine(describeChange(n)))
		h.edits(n.Edits)
	}
	if kept > 0 {
		h.printf("  %s unchanged\n", count(kept, "node"))
	}
}

func describeChange(n wire.NodeChange) string {
	resized := n.FromInstances != n.ToInstances && n.FromInstances > 0 && n.ToInstances > 0
	parts := []string{
		n.Action, n.Reason, when(resized, fmt.Sprintf("%d -> %d instances", n.FromInstances, n.ToInstances)),
		when(n.Restarts, "restarts"), when(!n.Restarts && n.Action == "modify", "no restart"), when(n.Destroys, "DATA IS LOST"),
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), ", ")
}

func (h harmless) edits(edits []wire.Edit) {
	short := func(value any) string {
		if value == nil {
			return "(none)"
		}
		return text.OneLine(literal(value), maxValueRunes)
	}
	for _, e := range edits {
		h.printf("    %s: %s -> %s\n", oneLine(e.Path), short(e.From), short(e.To))
	}
}
