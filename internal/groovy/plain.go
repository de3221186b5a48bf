package groovy

import (
	"regexp"
	"strings"
	"unicode"
)

var plainProperty = regexp.MustCompile(`^([A-Za-z0-9._-]+)[\s\p{Zs}]*[=:][\s\p{Zs}]*(.*)$`)

// parsePlain reads Java's name=value lines.
func parsePlain(source string) (map[string]Value, error) {
	properties := map[string]Value{}
	lines := strings.Split(source, "\n")
	for i := 0; i < len(lines); i++ {
		number, line := i+1, strings.TrimSpace(lines[i])
		if line == "" || line[0] == '#' || line[0] == '!' {
			continue
		}
		var whole strings.Builder
		for continued(line) && i+1 < len(lines) {
			whole.WriteString(line[:len(line)-1])
			i++
			line = strings.TrimLeftFunc(lines[i], unicode.IsSpace)
		}
		match := plainProperty.FindStringSubmatch(whole.String() + strings.TrimSpace(line))
		if match == nil {
			return nil, errorAt(number, "expected name=value, or a comment that starts with #")
		}
		literal, ok := unescapePlain(match[2])
		if !ok {
			return nil, errorAt(number, badEscape)
		}
		value := StringOf(literal)
		value.Line = number
		properties[match[1]] = value
	}
	return properties, nil
}

func continued(line string) bool { return (len(line)-len(strings.TrimRight(line, `\`)))%2 == 1 }

// unescapePlain refuses the escapes of which Java would drop the backslash, and so spoil a password.
func unescapePlain(source string) (string, bool) {
	var literal strings.Builder
	for {
		before, after, found := strings.Cut(source, `\`)
		literal.WriteString(before)
		if !found {
			return literal.String(), true
		}
		character, size := unescape(after, `\=:#! `)
		if size == 0 {
			return "", false
		}
		literal.WriteRune(character)
		source = after[size:]
	}
}
