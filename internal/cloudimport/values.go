package cloudimport

import (
	"regexp"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/groovy"
)

var (
	notInName   = regexp.MustCompile(`[^A-Za-z0-9._-]+`)
	notInPrefix = regexp.MustCompile(`[^a-z0-9]+`)
	secretName  = regexp.MustCompile(`(?i)passw|secret|token|credential$|(api|private|access)[._-]?key`)
)

func escaped(literal string) string { return config.Text{{Literal: literal}}.String() }

// hasVariable also holds for an escaped ${, which no region, URL or address has.
func hasVariable(text string) bool { return strings.Contains(text, "${") }

func (c *converter) pieces(field groovy.Field) (pieces config.Text) {
	if field.Value.Kind != groovy.Text {
		c.misfit(field, "one value")
	}
	for _, part := range field.Value.Parts {
		pieces = append(pieces, config.Piece(part))
	}
	return pieces
}

// text is for a key that can hold variables.
func (c *converter) text(field groovy.Field) string {
	pieces := c.pieces(field)
	for _, piece := range pieces {
		if piece.Variable != "" {
			c.warn(field.Line, "${%s} is not defined, and stays a variable", piece.Variable)
		} else if piece.Literal != "" && secretName.MatchString(field.Name) {
			c.warn(field.Line, "%s is printed in the clear; move it to the secret store and write ${name} in its place", field.Name)
		}
	}
	return pieces.String()
}

// texts takes one value for a list of one.
func (c *converter) texts(field groovy.Field) (texts []string) {
	for _, item := range itemsOf(field) {
		if text := c.text(item); text != "" {
			texts = append(texts, text)
		}
	}
	return texts
}

// itemsOf flattens lists, since Arrays.asList and a list of arguments both add a level.
func itemsOf(field groovy.Field) (items []groovy.Field) {
	if field.Value.Kind != groovy.List {
		return []groovy.Field{field}
	}
	for _, item := range field.Value.Items {
		items = append(items, itemsOf(groovy.Field{Name: field.Name, Line: item.Line, Value: item})...)
	}
	return items
}

// literal is for a key that cannot hold a variable. It returns plain text.
func (c *converter) literal(field groovy.Field) string {
	literal, variable := c.pieces(field).Literal()
	if variable != "" {
		c.warn(field.Line, "%s is left out: ${%s} is not defined, and cannot stay a variable here; define it with --overrides", field.Name, variable)
	}
	return literal
}

func (c *converter) flag(field groovy.Field, otherwise bool) bool {
	switch strings.ToLower(c.literal(field)) {
	case "true":
		return true
	case "false":
		return false
	case "":
	default:
		c.misfit(field, "true or false")
	}
	return otherwise
}

// number returns 0 unless there is one from 1 to most.
func (c *converter) number(field groovy.Field, most int) int {
	literal := c.literal(field)
	number, err := strconv.Atoi(literal)
	if err == nil && number >= 1 && number <= most {
		return number
	}
	if literal != "" {
		c.misfit(field, "a number from 1 to "+strconv.Itoa(most))
	}
	return 0
}

// required puts a variable in a key that must not stay empty.
func (c *converter) required(value *string, line int, variable string) {
	if *value == "" {
		*value = "${" + variable + "}"
		c.warn(line, "the file gives no %s, so %s stands for it", strings.ReplaceAll(variable, "_", " "), *value)
	}
}

// name makes a name for a cloud or a template.
func (c *converter) name(field groovy.Field, otherwise string) string {
	given := c.literal(field)
	for _, candidate := range []string{given, otherwise} {
		if name := strings.Trim(notInName.ReplaceAllString(candidate, "-"), "._-"); name != "" {
			if name = name[:min(len(name), 50)]; name != given && given != "" {
				c.warn(field.Line, "the name %q becomes %s", given, name)
			}
			return name
		}
	}
	return "imported"
}

func (c *converter) namePrefix(field groovy.Field) string {
	given := strings.TrimRight(c.literal(field), "-_")
	prefix := strings.TrimLeft(notInPrefix.ReplaceAllString(strings.ToLower(given), "-"), "-")
	if prefix = strings.TrimRight(prefix[:min(len(prefix), 20)], "-"); prefix != given {
		c.warn(field.Line, "%s becomes %q: a prefix is up to 20 lower-case letters, digits and hyphens", field.Name, prefix)
	}
	return prefix
}

// takeOptions moves every single value of a section to the options of a driver that is not built in.
func (s *section) takeOptions(options map[string]string) {
	for _, field := range s.takeAll() {
		if _, taken := options[field.Name]; taken {
			s.warn(field.Line, "%s is left out: options already has that key", field.Name)
		} else if len(field.Value.Items)+len(field.Value.Fields) > 0 {
			s.warn(field.Line, "%s is left out: an option here is one value, and not a list or a map", field.Name)
		} else if value := s.text(field); value != "" {
			options[field.Name] = value
		}
	}
}
