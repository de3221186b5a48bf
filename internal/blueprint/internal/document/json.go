package document

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/text"
)

// ReadJSON reads one JSON document. Its values have no position, and a blank
// document is null.
func ReadJSON(source []byte) (*Value, error) {
	source, err := text.JSON(source)
	if err != nil {
		return nil, err
	}
	var plain any
	if source != nil {
		decoder := json.NewDecoder(bytes.NewReader(source))
		decoder.UseNumber()
		if err := decoder.Decode(&plain); err != nil {
			return nil, err
		}
	}
	return FromPlain(plain), nil
}

// FromPlain is the reverse of Value.Plain.
func FromPlain(plain any) *Value {
	switch plain := plain.(type) {
	case bool:
		return &Value{Kind: Boolean, Text: strconv.FormatBool(plain)}
	case json.Number:
		if strings.ContainsAny(string(plain), ".eE") {
			return &Value{Kind: Float, Text: string(plain)}
		}
		return &Value{Kind: Integer, Text: string(plain)}
	case string:
		return &Value{Kind: String, Text: plain}
	case []any:
		list := &Value{Kind: List}
		for _, item := range plain {
			list.Items = append(list.Items, FromPlain(item))
		}
		return list
	case map[string]any:
		fields := &Value{Kind: Map}
		for _, key := range slices.Sorted(maps.Keys(plain)) {
			fields.Fields.Set(key, Field{Value: FromPlain(plain[key])})
		}
		return fields
	default:
		return &Value{Kind: Null, Text: "null"}
	}
}
