package plan

import (
	"encoding/json"
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// Text joins values as concat does. Blueprints were written for a Python
// program, so whatever is not text is printed as Python prints it.
func Text(values ...any) string {
	var out strings.Builder
	for _, value := range values {
		if text, ok := value.(string); ok {
			out.WriteString(text)
		} else {
			writePython(&out, value)
		}
	}
	return out.String()
}

func writePython(out *strings.Builder, value any) {
	switch value := value.(type) {
	case nil:
		out.WriteString("None")
	case bool:
		if value {
			out.WriteString("True")
		} else {
			out.WriteString("False")
		}
	case json.Number:
		out.WriteString(pythonNumber(value))
	case string:
		writeQuoted(out, value)
	case []any:
		out.WriteByte('[')
		for i, item := range value {
			writeComma(out, i)
			writePython(out, item)
		}
		out.WriteByte(']')
	case map[string]any:
		out.WriteByte('{')
		for i, key := range slices.Sorted(maps.Keys(value)) {
			writeComma(out, i)
			writeQuoted(out, key)
			out.WriteString(": ")
			writePython(out, value[key])
		}
		out.WriteByte('}')
	default:
		fmt.Fprint(out, value)
	}
}

func writeComma(out *strings.Builder, place int) {
	if place > 0 {
		out.WriteString(", ")
	}
}

func pythonNumber(number json.Number) string {
	if !strings.ContainsAny(string(number), ".eE") {
		return string(number)
	}
	f, err := number.Float64()
	if err != nil {
		return string(number)
	}
	if size := math.Abs(f); size != 0 && (size < 1e-4 || size >= 1e16) {
		return strconv.FormatFloat(f, 'e', -1, 64)
	}
	if f == math.Trunc(f) {
		return strconv.FormatFloat(f, 'f', 1, 64)
	}
	return strconv.FormatFloat(f, 'f', -1, 64)
}

func writeQuoted(out *strings.Builder, text string) {
	quote := '\''
	if strings.Contains(text, "'") && !strings.Contains(text, `"`) {
		quote = '"'
	}
	out.WriteRune(quote)
	for _, r := range text {
		switch {
		case r == quote || r == '\\':
			out.WriteByte('\\')
			out.WriteRune(r)
		case unicode.IsPrint(r):
			out.WriteRune(r)
		case r <= 0xff && r != '\t' && r != '\n' && r != '\r':
			fmt.Fprintf(out, `\x%02x`, r)
		default:
			out.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	out.WriteRune(quote)
}
