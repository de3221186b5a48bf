// Package text tidies text that people and other systems hand us.
package text

import (
	"bytes"
	"strings"
	"unicode"
)

// OneLine folds s into a single line of at most limit characters, with no
// control characters that could garble a terminal or a log.
func OneLine(s string, limit int) string {
	words := strings.FieldsFunc(s, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) })
	line := []rune(strings.Join(words, " "))
	if len(line) > limit {
		return string(line[:limit-1]) + "…"
	}
	return string(line)
}

// TrimBOM drops the UTF-8 byte order mark that Windows editors put first.
func TrimBOM(data []byte) []byte {
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}
