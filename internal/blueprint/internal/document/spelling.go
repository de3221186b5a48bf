package document

import (
	"cmp"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// AsWritten returns v with its numbers and booleans as the text that they were written as.
// That goes for the items of a list too.
func (v *Value) AsWritten() *Value {
	switch v.Kind {
	case Boolean, Integer, Float:
		return &Value{At: v.At, Kind: String, Text: cmp.Or(v.Written, v.Text)}
	case List:
		list := &Value{At: v.At, Kind: List}
		for _, item := range v.Items {
			list.Items = append(list.Items, item.AsWritten())
		}
		return list
	default:
		return v
	}
}

// Octal reports whether a leading zero made v an integer in base 8.
func (v *Value) Octal() bool {
	return v.Kind == Integer && len(v.Written) > 1 && v.Written[0] == '0' && v.Written[1] <= '7'
}

// WarnOfLostDigits looks in v for numbers that may have been meant as text, such as the version 1.10 or the id 0123.
func WarnOfLostDigits(v *Value, r *report.Report) {
	if v == nil {
		return
	}
	if v.Octal() || v.Kind == Float && strings.HasPrefix(v.Written, v.Text+"0") {
		r.Warnf(v.At, "%s is read as the number %s (put it in quotes to keep it as written)", v.Written, v.Text)
	}
	for _, item := range v.Items {
		WarnOfLostDigits(item, r)
	}
	for _, field := range v.All() {
		WarnOfLostDigits(field.Value, r)
	}
}
