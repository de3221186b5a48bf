package document

import (
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/yamlfile"
)

// ReadYAML reads one YAML document, expanding aliases and merge keys. An empty
// file is null. The result is nil if the problems in r leave nothing to go on with.
func ReadYAML(source []byte, r *report.Report) *Value {
	root := ReadFile(nil, source, r)
	WarnOfLostDigits(root, r)
	return root
}

// ReadFile is ReadYAML for one file of several, which its positions name. It
// leaves WarnOfLostDigits to the caller, who may know the types of the values.
func ReadFile(file *report.File, source []byte, r *report.Report) *Value {
	start := report.Position{File: file, Line: 1, Column: 1}
	if len(source) > MaxBytes {
		r.Errorf(start, "the file is larger than the limit of %d MiB", MaxBytes>>20)
		return nil
	}
	root, syntax := yamlfile.Read(source)
	if syntax != nil {
		r.Flawf(report.Position{File: file, Line: syntax.Line, Column: syntax.Column}, "%s", syntax.Message)
		return nil
	}
	if root == nil {
		return null(start)
	}
	b := builder{Report: r, file: file, anchors: map[*yaml.Node]anchor{}}
	value := b.build(root, 1)
	if r.Exhausted() || b.deepest > MaxDepth {
		return nil
	}
	return value
}

type builder struct {
	*report.Report
	file    *report.File
	anchors map[*yaml.Node]anchor
	deepest int
}

// anchor is a finished value and the cost of a copy. An alias shares the value
// and pays that cost, so a bomb is refused without being expanded.
type anchor struct {
	value         *Value
	bytes, height int
}

func (b *builder) position(node *yaml.Node) report.Position {
	return report.Position{File: b.file, Line: node.Line, Column: node.Column}
}

func null(at report.Position) *Value { return &Value{At: at, Kind: Null, Text: "null"} }

func (b *builder) build(node *yaml.Node, depth int) *Value {
	if node.Kind == yaml.AliasNode {
		return b.alias(node, depth)
	}
	if node.Anchor == "" {
		return b.content(node, depth)
	}
	spent, deepest := b.Spent(), b.deepest
	b.deepest = 0
	value := b.content(node, depth)
	b.anchors[node] = anchor{value: value, bytes: b.Spent() - spent, height: b.deepest - depth}
	b.deepest = max(b.deepest, deepest)
	return value
}

func (b *builder) alias(node *yaml.Node, depth int) *Value {
	at := b.position(node)
	target, finished := b.anchors[node.Alias]
	if !finished {
		b.Errorf(at, "this alias stands inside its own anchor")
	}
	if !finished || !b.admit(at, target.bytes, depth+target.height) {
		return null(at)
	}
	return target.value
}

func (b *builder) admit(at report.Position, bytes, depth int) bool {
	if depth > MaxDepth && b.deepest <= MaxDepth {
		b.Errorf(at, "values nest deeper than the limit of %d levels", MaxDepth)
	}
	b.deepest = max(b.deepest, depth)
	return depth <= MaxDepth && b.Spend(at, bytes)
}

func (b *builder) content(node *yaml.Node, depth int) *Value {
	value := null(b.position(node))
	if !b.admit(value.At, len(node.Value), depth) {
		return value
	}
	switch node.Kind {
	case yaml.SequenceNode:
		value.Kind, value.Text = List, ""
		for _, item := range node.Content {
			value.Items = append(value.Items, b.build(item, depth+1))
		}
	case yaml.MappingNode:
		value.Kind, value.Text = Map, ""
		b.mapping(node, value, depth+1)
	default:
		value.Kind, value.Text = scalar(node)
		if node.Style == 0 && value.Kind != String {
			value.Written = node.Value
		}
	}
	if node.Style&yaml.TaggedStyle != 0 && node.Tag != tagOf(value.Kind) {
		b.Flawf(value.At, "this tag is unknown or does not fit its value (put text that starts with ! in quotes)")
	}
	return value
}

func tagOf(kind Kind) string {
	return map[Kind]string{
		Null: "!!null", Boolean: "!!bool", Integer: "!!int", Float: "!!float", String: "!!str", List: "!!seq", Map: "!!map",
	}[kind]
}

func scalar(node *yaml.Node) (Kind, string) {
	tagged := node.Style&yaml.TaggedStyle != 0
	if tagged && node.Tag == tagOf(String) || !tagged && node.Style != 0 {
		return String, node.Value
	}
	kind, spelling := resolve(node.Value)
	if tagged && node.Tag == tagOf(Float) && kind == Integer {
		return Float, spelling + ".0"
	}
	return kind, spelling
}

func (b *builder) mapping(node *yaml.Node, into *Value, depth int) {
	written := map[string]report.Position{}
	for i := 0; i+1 < len(node.Content); i += 2 {
		keyNode := node.Content[i]
		key, value := b.build(keyNode, depth), b.build(node.Content[i+1], depth)
		at := b.position(keyNode)
		switch {
		case keyNode.Value == "<<" && keyNode.Style == 0:
			b.merge(value, into, written)
			continue
		case key.Kind == Map || key.Kind == List:
			b.Flawf(at, "a key cannot be %s (put text such as {{name}} in quotes)", key.Kind)
			continue
		case len(key.Text) > MaxKeyBytes:
			b.Errorf(at, "this key is longer than the limit of %d bytes", MaxKeyBytes)
			continue
		case key.Kind == Boolean && keyNode.Kind == yaml.ScalarNode && !strings.EqualFold(key.Text, keyNode.Value):
			b.Warnf(at, "the key %s is read as %s (put it in quotes to keep it as written)", keyNode.Value, key.Text)
		}
		WarnOfLostDigits(key, b.Report)
		if earlier, repeated := written[key.Text]; repeated {
			b.Warnf(at, "duplicate key %q: this value replaces the one on line %d", key.Text, earlier.Line)
		}
		written[key.Text] = at
		into.Fields.Set(key.Text, Field{KeyAt: at, Value: value})
	}
}

// merge applies a << key. The map's own keys win, then the maps in listed order.
func (b *builder) merge(merged, into *Value, written map[string]report.Position) {
	sources := []*Value{merged}
	if merged.Kind == List {
		sources = merged.Items
	}
	taken := map[string]bool{}
	for _, source := range sources {
		if source.Kind != Map {
			b.Errorf(source.At, "<< merges a map or a list of maps, not %s", source.Kind)
		}
		for key, field := range source.All() {
			if _, own := written[key]; !own && !taken[key] {
				taken[key] = true
				into.Fields.Set(key, field)
			}
		}
	}
}
