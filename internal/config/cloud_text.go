package config

import (
	"errors"
	"regexp"
	"strings"
)

// Between Load and Resolve, a cloud's text stays in the notation of the file:
// ${name} is a variable, $${ is a literal ${, and ${$} is a literal $. The last
// is needed only where a $ comes right before a variable.
var notation = regexp.MustCompile(`\$\$\{|\$\{(?:(\$|[A-Za-z0-9._-]{1,255})\})?`)

var errNotation = errors.New("has a ${ that starts no ${name}; write $${ for the characters themselves")

// Piece is literal text or the name of a variable.
type Piece struct{ Literal, Variable string }

// Text is a value under a cloud.
type Text []Piece

func parseText(source string) (Text, error) {
	var text Text
	end := 0
	for _, at := range notation.FindAllStringSubmatchIndex(source, -1) {
		text = append(text, Piece{Literal: source[end:at[0]]})
		switch source[at[0]:at[1]] {
		case "${":
			return nil, errNotation
		case "$${":
			text = append(text, Piece{Literal: "${"})
		case "${$}":
			text = append(text, Piece{Literal: "$"})
		default:
			text = append(text, Piece{Variable: source[at[2]:at[3]]})
		}
		end = at[1]
	}
	return append(text, Piece{Literal: source[end:]}), nil
}

// String writes the text as the file would have it, so that no literal part can be taken for a variable.
func (t Text) String() string {
	var written, literal strings.Builder
	for _, piece := range t {
		if piece.Variable == "" {
			literal.WriteString(piece.Literal)
			continue
		}
		head := strings.TrimRight(literal.String(), "$")
		written.WriteString(escape(head) + strings.Repeat("${$}", literal.Len()-len(head)) + "${" + piece.Variable + "}")
		literal.Reset()
	}
	return written.String() + escape(literal.String())
}

func escape(literal string) string { return strings.ReplaceAll(literal, "${", "$${") }

// Literal returns what the text says, or else the first variable that it still has.
func (t Text) Literal() (literal, variable string) {
	var joined strings.Builder
	for _, piece := range t {
		if piece.Variable != "" {
			return "", piece.Variable
		}
		joined.WriteString(piece.Literal)
	}
	return joined.String(), ""
}

// filling says when a key's variables get their values.
type filling int

const (
	atUse  filling = iota // at load if they can, and else from the secret store
	atLoad                // after which the key holds plain text
	never
)

// fillingOf holds for a key of a section, and for the members of a list or map under it.
func fillingOf(key string) filling {
	switch key {
	case "inline", "user_data", "overrides":
		return never
	case "driver", "name_prefix", "os", "address", "upload", "path", "clean_paths":
		return atLoad
	}
	if strings.HasSuffix(key, "_file") {
		return atLoad
	}
	return atUse
}
