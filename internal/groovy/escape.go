package groovy

import (
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"
)

const badEscape = `this backslash starts no known escape; write \\ for a backslash`

// unescape reads what follows a backslash. The characters in itself stand for themselves. A size of 0 means that it is no escape.
func unescape(source, itself string) (character rune, size int) {
	if source == "" {
		return 0, 0
	}
	if i := strings.IndexByte("btnfr", source[0]); i >= 0 {
		return rune("\b\t\n\f\r"[i]), 1
	}
	if strings.IndexByte(itself, source[0]) >= 0 {
		return rune(source[0]), 1
	}
	first := codeUnit(source, "u")
	if first == 0 {
		return 0, 0
	} else if !utf16.IsSurrogate(first) {
		return first, len("u0000")
	}
	if pair := utf16.DecodeRune(first, codeUnit(source[len("u0000"):], `\u`)); pair != unicode.ReplacementChar {
		return pair, len(`u0000\u0000`)
	}
	return 0, 0
}

// codeUnit reads the four hex digits after a prefix, or returns 0.
func codeUnit(source, prefix string) rune {
	digits, found := strings.CutPrefix(source, prefix)
	if !found || len(digits) < 4 {
		return 0
	}
	unit, _ := strconv.ParseUint(digits[:4], 16, 16)
	return rune(unit)
}
