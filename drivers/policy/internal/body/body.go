// Package body edits policy bodies without disturbing what it does not touch:
// members keep their order, and numbers their digits.
package body

import (
	"bytes"
	"encoding/json"
	"slices"
)

// Object is a JSON object.
type Object []Member

// Member is a name with its value, which is valid JSON.
type Member struct {
	Name  string
	Value json.RawMessage
}

// Members splits a JSON object. Anything else has no members.
func Members(value json.RawMessage) Object {
	decoder := json.NewDecoder(bytes.NewReader(value))
	if first, _ := decoder.Token(); first != json.Delim('{') {
		return nil
	}
	var object Object
	for decoder.More() {
		token, _ := decoder.Token()
		name, isName := token.(string)
		member := Member{Name: name}
		if !isName || decoder.Decode(&member.Value) != nil {
			return nil
		}
		object = append(object, member)
	}
	return object
}

// Get returns a member's value, or nil.
func (o Object) Get(name string) json.RawMessage {
	if i := o.index(name); i >= 0 {
		return o[i].Value
	}
	return nil
}

// Text returns the Text of a member's value.
func (o Object) Text(name string) string { return Text(o.Get(name)) }

// Set replaces a member's value in place, or adds the member at the end.
func (o *Object) Set(name string, value json.RawMessage) {
	if i := o.index(name); i >= 0 {
		(*o)[i].Value = value
		return
	}
	*o = append(*o, Member{name, value})
}

// Delete removes a member.
func (o *Object) Delete(name string) {
	*o = slices.DeleteFunc(*o, func(m Member) bool { return m.Name == name })
}

func (o Object) index(name string) int {
	return slices.IndexFunc(o, func(m Member) bool { return m.Name == name })
}

// JSON returns the object in compact form.
func (o Object) JSON() json.RawMessage {
	object := []byte{'{'}
	for i, member := range o {
		if i > 0 {
			object = append(object, ',')
		}
		object = append(append(object, Quote(member.Name)...), ':')
		object = append(object, Compact(member.Value)...)
	}
	return append(object, '}')
}

// Compact drops the spaces between the tokens of valid JSON.
func Compact(value json.RawMessage) json.RawMessage {
	var compact bytes.Buffer
	_ = json.Compact(&compact, value) // fails only on JSON that is not valid
	return compact.Bytes()
}

// Quote returns s as a JSON string.
func Quote(s string) json.RawMessage {
	quoted, _ := json.Marshal(s) // any string can be encoded
	return quoted
}

// Text returns a string's content, "" for null or no value, and any other value as it is written.
func Text(value json.RawMessage) string {
	var s string
	if json.Unmarshal(value, &s) != nil {
		return string(value)
	}
	return s
}

// Empty reports whether a config gives a component nothing to work with.
func Empty(config json.RawMessage) bool {
	return slices.Contains([]string{"", "null", `""`, "{}", "[]"}, string(Compact(config)))
}
