package blueprint

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// Locator gives positions to what is found in a plan, which has none.
type Locator struct {
	blueprint *Blueprint
	// These are filled on demand: where each text first stands in a node, and each secret is first read.
	texts   map[string]map[string]report.Position
	secrets map[string]report.Position
}

// Locator returns a new Locator, which is for one goroutine.
func (b *Blueprint) Locator() *Locator {
	return &Locator{blueprint: b, texts: map[string]map[string]report.Position{}}
}

func (l *Locator) problem(at report.Position, message string) Problem {
	return report.At(l.blueprint.file, cmp.Or(at, report.Start()), message)
}

// Finding places a message of the form "node NAME: ...". It points at the
// setting whose path the rest starts with, else at a value that it names, else at the node.
func (l *Locator) Finding(message string) Problem {
	rest := strings.TrimPrefix(message, "node ")
	for end := range min(len(rest), document.MaxKeyBytes+1) {
		if detail, cut := strings.CutPrefix(rest[end:], ": "); cut {
			if n := l.blueprint.nodes.Get(rest[:end]); n != nil {
				return l.problem(l.within(n, detail), message)
			}
		}
	}
	return l.problem(report.Start(), message)
}

func (l *Locator) within(n *node, detail string) report.Position {
	template := l.blueprint.topology.Get("node_templates").Get(n.name)
	first, _, _ := strings.Cut(detail, " ")
	path := strings.FieldsFunc(first, func(r rune) bool { return strings.ContainsRune(".[]:", r) })
	best, depth := n.at, 0
	settings := writtenSettings(template)
	if n.tosca != nil {
		settings, template = n.toscaSettings(), n.tosca.written
	}
	for _, written := range settings {
		if at, reached := walk(written, path); reached > depth && at != (report.Position{}) {
			best, depth = at, reached
		}
	}
	if depth > 0 {
		return best
	}
	texts := l.textsOf(n.name, template)
	for word := range strings.FieldsSeq(detail) {
		// A plain word without quotes may be the message's own.
		word = strings.TrimRight(word, ",:;")
		if at, found := texts[strings.Trim(word, `"`)]; found && strings.ContainsFunc(word, func(r rune) bool { return !unicode.IsLower(r) }) {
			return at
		}
	}
	return n.at
}

// writtenSettings lists the maps in which a template sets values, those that override the others first.
func writtenSettings(template *document.Value) []*document.Value {
	lifecycle := template.Get("interfaces").Get(nodeLifecycle)
	all := []*document.Value{lifecycle.Get("start").Get("inputs"), lifecycle.Get("create").Get("inputs"), template.Get("properties"), lifecycle.Get("stop").Get("inputs")}
	all = append(all, lifecycle) // A finding on a script starts with its operation.
	if relationships := template.Get("relationships"); relationships != nil {
		for _, relationship := range relationships.Items {
			for _, side := range interfaceKeys(relationshipType) {
				all = append(all, relationship.Get(side).Get(relationshipLifecycle).Get("preconfigure").Get("inputs"))
			}
		}
	}
	return slices.DeleteFunc(all, (*document.Value).Empty)
}

// walk follows a path as far as it is written out, and counts the steps.
func walk(v *document.Value, path []string) (at report.Position, steps int) {
	for _, step := range path {
		if i, isIndex := plan.Index(json.Number(step), len(v.Items)); isIndex {
			v = v.Items[i]
		} else if v = v.Get(step); v == nil {
			break
		}
		at, steps = v.At, steps+1
	}
	return at, steps
}

func (l *Locator) textsOf(name string, template *document.Value) map[string]report.Position {
	if l.texts[name] == nil {
		texts := map[string]report.Position{}
		visit(template, func(v *document.Value) {
			texts[v.Text] = cmp.Or(texts[v.Text], v.At)
			for key, field := range v.All() {
				texts[key] = cmp.Or(texts[key], field.KeyAt)
			}
		})
		delete(texts, "")
		l.texts[name] = texts
	}
	return l.texts[name]
}

// Secret places a message where the secret is first read.
func (l *Locator) Secret(name, message string) Problem {
	if l.secrets == nil {
		l.secrets = map[string]report.Position{}
		visit(l.blueprint.source, func(v *document.Value) {
			if c, isCall := asCall(v); isCall && c.function == plan.GetSecret {
				l.secrets[c.argument.Text] = cmp.Or(l.secrets[c.argument.Text], c.at)
			}
		})
	}
	// Under "" is the first call that computes its name.
	return l.problem(cmp.Or(l.secrets[name], l.secrets[""]), message)
}

// Input places a problem of Plan that has no position: where its input is
// given in the file, or else where it is declared.
func (l *Locator) Input(p Problem, given Inputs) Problem {
	if p.Line != 0 {
		return p
	}
	if _, isGiven := given.Values[p.Input]; isGiven && given.file != "" {
		return report.At(given.file, cmp.Or(given.keys[p.Input], report.Start()), p.Message)
	}
	declared := l.blueprint.topology.Field("inputs")
	return l.problem(cmp.Or(declared.Value.Field(p.Input).KeyAt, declared.KeyAt), p.Message)
}

func visit(v *document.Value, each func(*document.Value)) {
	each(v)
	for _, item := range v.Items {
		visit(item, each)
	}
	for _, field := range v.All() {
		visit(field.Value, each)
	}
}
