package document

import (
	"encoding/json"
	"math/big"
	"regexp"
	"strconv"
	"strings"
)

// maxNumberBytes keeps conversion cheap. A longer run of digits is text.
const maxNumberBytes = 400

// The numbers of YAML 1.1 as PyYAML knows them, less those in base 60: in a
// blueprint 80:0 is a pair of ports.
var (
	integerPattern = regexp.MustCompile(`^[-+]?(0b[01_]+|0x[0-9a-fA-F_]+|0[0-7_]*|[1-9][0-9_]*)$`)
	floatPattern   = regexp.MustCompile(`^([-+]?[0-9][0-9_]*\.[0-9_]*|\.[0-9][0-9_]*)([eE][-+][0-9]+)?$`)
)

// resolve gives an unquoted scalar its kind and its JSON spelling. Dates,
// .inf and .nan have no JSON form and stay text.
func resolve(written string) (Kind, string) {
	switch written {
	case "", "~", "null", "Null", "NULL":
		return Null, "null"
	case "true", "True", "TRUE", "yes", "Yes", "YES", "on", "On", "ON":
		return Boolean, "true"
	case "false", "False", "FALSE", "no", "No", "NO", "off", "Off", "OFF":
		return Boolean, "false"
	}
	if len(written) > maxNumberBytes || !strings.ContainsAny(written[:1], "+-.0123456789") {
		return String, written
	}
	digits := strings.ReplaceAll(written, "_", "")
	if integerPattern.MatchString(written) {
		if n, ok := new(big.Int).SetString(digits, 0); ok {
			return Integer, n.String()
		}
	}
	if floatPattern.MatchString(written) {
		if text, ok := floatText(digits); ok {
			return Float, text
		}
	}
	return String, written
}

// floatText spells a number so that it still reads as a float.
func floatText(written string) (string, bool) {
	f, err := strconv.ParseFloat(written, 64)
	if err != nil {
		return "", false
	}
	text, err := json.Marshal(f)
	if err != nil {
		return "", false
	}
	if !strings.ContainsAny(string(text), ".e") {
		return string(text) + ".0", true
	}
	return string(text), true
}

// Convert reads text that a form or a command line sent in place of a boolean
// or a decimal number. It returns nil if the text is no such thing.
func Convert(text string, kind Kind) *Value {
	text = strings.ToLower(strings.TrimSpace(text))
	ok := false
	switch {
	case len(text) > maxNumberBytes:
	case kind == Boolean:
		ok = text == "true" || text == "false"
	case kind == Integer:
		var n big.Int
		_, ok = n.SetString(text, 10)
		text = n.String()
	case kind == Float && !strings.ContainsAny(text, "x_"):
		text, ok = floatText(text)
	}
	if !ok {
		return nil
	}
	return &Value{Kind: kind, Text: text}
}
