package blueprint

import (
	"math/big"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

const maxNodes = 5000

// settings is what a node and a relationship have alike. The values have their
// defaults merged in and their functions still unevaluated.
type settings struct {
	// definition is nil if the type is unknown.
	definition *definition
	properties *document.Value
	operations document.Table[*document.Value]
	scripts    []scriptUse
	calls      []controllerCall
}

// scriptUse is an operation that runs a script.
type scriptUse struct {
	operation, implementation string
	// at is where the template names the script, or the template itself if it is inherited.
	at report.Position
}

type node struct {
	settings
	name          string
	index         int
	relationships []*relationship
	container     *node
	// instances is nil for one instance.
	instances *document.Value
	at        report.Position
	// upstream has the bit at the index of each node that this one waits for.
	upstream big.Int
	// tosca is nil in Cloudify's language.
	tosca *template
}

type relationship struct {
	settings
	target *node
	at     report.Position
	binding
}

func (n *node) subject() *subject { return &subject{kind: "node", name: n.name} }

func (n *node) waitsFor(other *node) bool { return n.upstream.Bit(other.index) == 1 }

// order puts each node after those it depends on, and otherwise as written.
func order(nodes document.Table[*node], r *report.Report) []*node {
	var ordered, path []*node
	placed, placeInPath := map[*node]bool{}, map[*node]int{}
	var place func(*node)
	place = func(n *node) {
		if placed[n] {
			return
		}
		placeInPath[n], path = len(path), append(path, n)
		for _, relationship := range n.relationships {
			target := relationship.target
			if start, circular := placeInPath[target]; circular {
				reportCycle(path[start:], relationship.at, r)
				continue
			}
			place(target)
			n.upstream.Or(&n.upstream, &target.upstream).SetBit(&n.upstream, target.index, 1)
		}
		delete(placeInPath, n)
		placed[n], path, ordered = true, path[:len(path)-1], append(ordered, n)
	}
	for _, n := range nodes.All() {
		place(n)
	}
	return ordered
}

func reportCycle(nodes []*node, at report.Position, r *report.Report) {
	if r.Exhausted() {
		return
	}
	names := make([]string, len(nodes))
	for i, n := range nodes {
		names[i] = n.name
	}
	r.Errorf(at, "nodes depend on each other in a cycle: %s", cycle(names))
}

// cycle writes "a -> b -> a".
func cycle(names []string) string {
	return strings.Join(slices.Concat(names, names[:1]), " -> ")
}
