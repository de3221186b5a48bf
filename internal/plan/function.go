package plan

import (
	"maps"
	"slices"
	"strings"
)

// The functions that a Plan may still hold, and the name by which
// get_attribute refers to the node that holds it.
const (
	GetAttribute = "get_attribute"
	GetSecret    = "get_secret"
	Concat       = "concat"
	Self         = "SELF"
)

// InputPrefix starts the argument of a get_secret that stands for the value of a
// secret input. That value follows, sealed. No secret's name has a colon.
const InputPrefix = "input:"

// call recognises a run-time function: a map whose only key is a function's name.
func call(value any) (name string, argument any, ok bool) {
	if fields, isMap := value.(map[string]any); isMap && len(fields) == 1 {
		for name, argument := range fields {
			return name, argument, name == GetAttribute || name == GetSecret || name == Concat
		}
	}
	return "", nil, false
}

// IsFunction reports whether value is itself a function for Resolve.
func IsFunction(value any) bool {
	_, _, ok := call(value)
	return ok
}

// anyCall offers visit each function in value, at any depth, until it returns true.
func anyCall(value any, visit func(name string, argument any) bool) bool {
	if name, argument, ok := call(value); ok && visit(name, argument) {
		return true
	}
	switch value := value.(type) {
	case []any:
		return slices.ContainsFunc(value, func(item any) bool { return anyCall(item, visit) })
	case map[string]any:
		for _, field := range value {
			if anyCall(field, visit) {
				return true
			}
		}
	}
	return false
}

// Deferred reports whether value holds, at any depth, a function for Resolve.
func Deferred(value any) bool {
	return anyCall(value, func(string, any) bool { return true })
}

// ReadsSecret reports whether value holds, at any depth, a get_secret.
func ReadsSecret(value any) bool {
	return anyCall(value, func(name string, _ any) bool { return name == GetSecret })
}

// ReadsAttribute reports whether a value of the given node holds, at any depth, a get_attribute of that node's attribute.
func ReadsAttribute(value any, node, attribute string) bool {
	return anyCall(value, func(name string, argument any) bool {
		path, _ := argument.([]any)
		return name == GetAttribute && len(path) > 1 && (path[0] == Self || path[0] == node) && path[1] == attribute
	})
}

// Secrets returns the names of the secrets that the plan reads, sorted.
func (p *Plan) Secrets() []string {
	return slices.DeleteFunc(p.SecretReferences(), func(name string) bool { return strings.HasPrefix(name, InputPrefix) })
}

// SecretReferences is Secrets together with the secret inputs.
func (p *Plan) SecretReferences() []string {
	names := map[string]bool{}
	scan := func(value any) {
		anyCall(value, func(function string, argument any) bool {
			if name, ok := argument.(string); ok && function == GetSecret {
				names[name] = true
			}
			return false
		})
	}
	scanSettings := func(properties map[string]any, operations map[string]map[string]any) {
		scan(properties)
		for _, inputs := range operations {
			scan(inputs)
		}
	}
	for _, node := range p.Nodes {
		scanSettings(node.Properties, node.OperationInputs)
		for _, relationship := range node.Relationships {
			scanSettings(relationship.Properties, relationship.OperationInputs)
		}
		scan(node.Attributes)
		for _, call := range node.Calls {
			scan(call.Inputs)
		}
	}
	for _, output := range p.Outputs {
		scan(output.Value)
	}
	return slices.Sorted(maps.Keys(names))
}
