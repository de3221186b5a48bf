package text

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"
)

// MaxJSONDepth is how deep objects and arrays may nest.
const MaxJSONDepth = 100

// JSON returns a saved or pasted JSON document as plain, valid UTF-8 JSON, or
// nil if it is blank. No-break spaces between tokens count as spaces.
func JSON(data []byte) ([]byte, error) {
	data, err := UTF8(data)
	if err != nil {
		return nil, err
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, nil
	}
	if data, err = plainSpaces(data); err != nil {
		return nil, err
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(json.RawMessage))); ok {
		before := data[:max(syntax.Offset-1, 0)]
		line := bytes.Count(before, []byte("\n")) + 1
		column := utf8.RuneCount(before[bytes.LastIndexByte(before, '\n')+1:]) + 1
		return nil, fmt.Errorf("line %d, column %d: %w", line, column, syntax)
	}
	return data, nil
}

// plainSpaces replaces no-break spaces outside strings, and limits nesting on the way.
func plainSpaces(data []byte) ([]byte, error) {
	plain := make([]byte, 0, len(data))
	depth, inString, escaped := 0, false, false
	for _, r := range string(data) {
		switch {
		case escaped:
			escaped = false
		case inString:
			escaped, inString = r == '\\', r != '"'
		case r == '"':
			inString = true
		case r == '\u00a0' || r == '\u202f':
			r = ' '
		case r == '}' || r == ']':
			depth--
		case r == '{' || r == '[':
			if depth++; depth > MaxJSONDepth {
				return nil, fmt.Errorf("it nests deeper than the limit of %d levels", MaxJSONDepth)
			}
		}
		plain = utf8.AppendRune(plain, r)
	}
	return plain, nil
}
