package plan

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Plain returns the node as it is stored, made of maps, lists and scalars, in which form two can be compared.
// A member that is null or empty is left out, since it means the same as none.
func (n Node) Plain() map[string]any {
	encoded, _ := json.Marshal(n) // a plan is JSON's own types
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	var plain map[string]any
	_ = decoder.Decode(&plain)
	for name, value := range plain {
		list, isList := value.([]any)
		fields, isMap := value.(map[string]any)
		if value == nil || isList && len(list) == 0 || isMap && len(fields) == 0 {
			delete(plain, name)
		}
	}
	return plain
}

// Needed lists the nodes that one depends on, reads or runs on, some of them twice.
func (n Node) Needed() []string { return slices.Concat(n.DependsOn, n.Reads(), []string{n.Machine}) }

// Reads returns the sorted names of the other nodes whose attributes the node reads.
func (n Node) Reads() (names []string) {
	anyCall(n.Plain(), func(function string, argument any) bool {
		if path, _ := argument.([]any); function == GetAttribute && len(path) > 0 && path[0] != Self && path[0] != n.Name {
			names = append(names, Text(path[0]))
		}
		return false
	})
	slices.Sort(names)
	return slices.Compact(names)
}
