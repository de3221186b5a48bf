package config

import (
	"cmp"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// maxShapeNodes stops a file whose aliases multiply.
const maxShapeNodes = 100_000

// checkShape compares a document with Config. The YAML library would do so too,
// but its messages name Go types and quote values, which may be passwords.
func checkShape(file string, root *yaml.Node) []error {
	s := shape{file: file}
	s.check(root, reflect.TypeFor[Config](), "")
	return s.problems
}

type shape struct {
	file     string
	visited  int
	problems []error
}

func (s *shape) problem(at *yaml.Node, format string, args ...any) {
	s.problems = append(s.problems, fmt.Errorf("%s:%d:%d: %s", s.file, at.Line, at.Column, fmt.Sprintf(format, args...)))
}

func (s *shape) check(node *yaml.Node, want reflect.Type, path string) {
	if s.visited++; s.visited >= maxShapeNodes {
		if s.visited == maxShapeNodes {
			s.problem(node, "the file holds more than the limit of %d values", maxShapeNodes)
		}
		return
	}
	if node.Alias != nil {
		node = node.Alias
	}
	if node.ShortTag() == "!!null" {
		if want.Kind() == reflect.Pointer {
			s.problem(node, "%s is empty: give it settings, write {} for its defaults, or remove it", path)
		}
		return
	}
	if want.Kind() == reflect.Pointer {
		want = want.Elem()
	}
	switch kind := want.Kind(); {
	case node.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		s.checkMembers(node, want, path)
	case node.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for i, item := range node.Content {
			s.check(item, want.Elem(), fmt.Sprintf("%s[%d]", path, i))
		}
	case node.Kind != yaml.ScalarNode || node.Decode(reflect.New(want).Interface()) != nil:
		s.problem(node, "%s must be %s", cmp.Or(path, "the configuration"), describe(want))
	}
}

func (s *shape) checkMembers(node *yaml.Node, want reflect.Type, path string) {
	known, seen := keysOf(want), map[string]bool{}
	for pair := range slices.Chunk(node.Content, 2) {
		key, value := pair[0], pair[1]
		inner := strings.TrimPrefix(path+"."+key.Value, ".")
		switch member, ok := known[key.Value]; {
		case key.ShortTag() == "!!merge":
			s.check(value, want, path)
		case seen[key.Value]:
			s.problem(key, "%s is given twice", inner)
		case want.Kind() == reflect.Map:
			s.check(value, want.Elem(), inner)
		case ok:
			s.check(value, member, inner)
		default:
			s.problem(key, "unknown key %s; the keys here are %s", inner, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		}
		seen[key.Value] = true
	}
}

func keysOf(section reflect.Type) map[string]reflect.Type {
	keys := map[string]reflect.Type{}
	if section.Kind() == reflect.Struct {
		for _, field := range reflect.VisibleFields(section) {
			if !field.Anonymous {
				keys[field.Tag.Get("yaml")] = field.Type
			}
		}
	}
	return keys
}

func describe(want reflect.Type) string {
	switch kind := want.Kind(); {
	case want == reflect.TypeFor[time.Duration]():
		return "a time with its unit, such as 30s or 5m"
	case kind == reflect.Struct || kind == reflect.Map:
		return "a map of keys to values"
	case kind == reflect.Slice:
		return "a list"
	case kind == reflect.Bool:
		return "true or false"
	case kind == reflect.String:
		return "text"
	}
	return "a whole number"
}
