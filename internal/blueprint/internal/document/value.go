// Package document reads YAML, the way PyYAML does, and JSON into one tree of
// values that remember where they were written.
package document

import (
	"encoding/json"
	"iter"

	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/yamlfile"
)

// Limits on what is read.
const (
	MaxBytes    = 2 << 20
	MaxDepth    = yamlfile.MaxDepth
	MaxKeyBytes = 1024
)

// Kind is the sort of a Value, worded to fit into a message.
type Kind string

// The kinds of Value.
const (
	Null    Kind = "null"
	Boolean Kind = "a boolean"
	Integer Kind = "an integer"
	Float   Kind = "a decimal number"
	String  Kind = "text"
	List    Kind = "a list"
	Map     Kind = "a map"
)

// Value is a node of the tree. Values are shared, so none changes once it is
// built. A nil *Value stands for one that is absent.
type Value struct {
	At   report.Position
	Kind Kind
	// Text is a string itself, and any other scalar as JSON writes it.
	Text string
	// Written is how a number or a boolean stood in YAML, which Text may not tell: 1.10 is 1.1 there.
	Written string
	Items   []*Value
	Fields  Table[Field]
}

// Field is an entry of a map.
type Field struct {
	KeyAt report.Position
	Value *Value
}

// Is reports whether v is present and of the given kind.
func (v *Value) Is(kind Kind) bool { return v != nil && v.Kind == kind }

// Empty reports whether v is absent or null.
func (v *Value) Empty() bool { return v == nil || v.Kind == Null }

// Field returns the entry under key, which is zero if there is none.
func (v *Value) Field(key string) Field {
	if v == nil {
		return Field{}
	}
	return v.Fields.Get(key)
}

// Get returns the value under key, or nil.
func (v *Value) Get(key string) *Value { return v.Field(key).Value }

// All yields the entries of a map, and nothing for any other value.
func (v *Value) All() iter.Seq2[string, Field] {
	var fields Table[Field]
	if v != nil {
		fields = v.Fields
	}
	return fields.All()
}

// Plain returns a copy of v as JSON values, with json.Number for numbers.
func (v *Value) Plain() any {
	switch v.Kind {
	case Boolean:
		return v.Text == "true"
	case Integer, Float:
		return json.Number(v.Text)
	case String:
		return v.Text
	case List:
		items := make([]any, len(v.Items))
		for i, item := range v.Items {
			items[i] = item.Plain()
		}
		return items
	case Map:
		fields := make(map[string]any, v.Fields.Len())
		for key, field := range v.All() {
			fields[key] = field.Value.Plain()
		}
		return fields
	default:
		return nil
	}
}
