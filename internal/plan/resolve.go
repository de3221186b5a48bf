package plan

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const (
	maxResolvedBytes = 32 << 20
	valueBytes       = 16   // what any value counts for, besides its text
	lookupBytes      = 1024 // what asking for an attribute or a secret counts for
	maxFallbacks     = 100
)

// Lookup supplies what only exists at run time. What its functions return is
// data: it is never searched for further functions.
type Lookup struct {
	// Attribute returns a node's runtime property, or nil if it has none at
	// that path. The path starts with the property's name; see At.
	Attribute func(node string, path []any) (any, error)
	Secret    func(name string) (string, error)
	// Input, if set, answers in the place of Secret for a secret input, which may be a number.
	Input func(reference string) (any, error)
	// Joined, if set, is told of each concat.
	Joined func(parts []any, joined string)
	// Plan, if set, answers with the node's own property where Attribute returns nil.
	Plan *Plan
}

// Resolve returns a copy of value with its run-time functions evaluated. self
// names the node that value belongs to, and is empty for an output.
func Resolve(value any, self string, l Lookup) (any, error) {
	r := resolver{Lookup: l}
	return r.resolve(value, self)
}

type resolver struct {
	Lookup
	bytes     int
	fallbacks int
}

func (r *resolver) resolve(value any, self string) (any, error) {
	resolved, err := r.rebuild(value, self)
	if err != nil {
		return nil, err
	}
	text, _ := resolved.(string)
	if r.bytes += valueBytes + len(text); r.bytes > maxResolvedBytes {
		return nil, fmt.Errorf("run-time functions expand to more than the limit of %d MiB", maxResolvedBytes>>20)
	}
	return resolved, nil
}

func (r *resolver) rebuild(value any, self string) (_ any, err error) {
	if name, argument, ok := call(value); ok {
		if argument, err = r.resolve(argument, self); err != nil {
			return nil, err
		}
		return r.apply(name, argument, self)
	}
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			if items[i], err = r.resolve(item, self); err != nil {
				return nil, err
			}
		}
		return items, nil
	case map[string]any:
		fields := make(map[string]any, len(value))
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if fields[key], err = r.resolve(value[key], self); err != nil {
				return nil, err
			}
		}
		return fields, nil
	}
	return value, nil
}

func (r *resolver) apply(function string, argument any, self string) (any, error) {
	list, isList := argument.([]any)
	name, isText := argument.(string)
	switch {
	case function == Concat && isList:
		joined := Text(list...)
		if r.Joined != nil {
			r.Joined(list, joined)
		}
		return joined, nil
	case function == GetAttribute && len(list) >= 2:
		return r.attribute(Text(list[0]), list[1:], self)
	case function == GetSecret && isText:
		return r.secret(name)
	}
	return nil, fmt.Errorf("%s has malformed arguments", function)
}

func (r *resolver) secret(name string) (any, error) {
	if r.Input != nil && strings.HasPrefix(name, InputPrefix) {
		return r.Input(name)
	}
	if r.Secret == nil {
		return nil, fmt.Errorf("get_secret %q: secrets cannot be read here", name)
	}
	r.bytes += lookupBytes
	secret, err := r.Secret(name)
	if err != nil {
		return nil, fmt.Errorf("get_secret %q: %w", name, err)
	}
	return secret, nil
}

func (r *resolver) attribute(node string, path []any, self string) (any, error) {
	if node == Self {
		node = self
	}
	if node == "" || r.Attribute == nil {
		return nil, errors.New("get_attribute cannot be evaluated here")
	}
	value, err := r.Attribute(node, path)
	if err != nil {
		return nil, fmt.Errorf("get_attribute of node %q: %w", node, err)
	}
	r.bytes += lookupBytes + len(Text(value))
	if value != nil || r.Plan == nil {
		return value, nil
	}
	return r.property(node, path)
}

// property evaluates only what the path leads to or through, so that one field
// of a property may read another.
func (r *resolver) property(name string, path []any) (any, error) {
	if r.fallbacks++; r.fallbacks > maxFallbacks {
		return nil, fmt.Errorf("get_attribute of node %q leads back to itself, or through more than %d others", name, maxFallbacks)
	}
	defer func() { r.fallbacks-- }()

	node, _ := r.Plan.Node(name)
	var value any = node.Properties
	if node.Attributes[Text(path[0])] != nil {
		value = node.Attributes
	}
	for len(path) > 0 {
		value, _ = At(value, path[:1])
		path = path[1:]
		if _, _, ok := call(value); ok {
			break
		}
	}
	value, err := r.resolve(value, name)
	if err != nil {
		return nil, err
	}
	value, _ = At(value, path)
	return value, nil
}
