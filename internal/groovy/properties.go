package groovy

import (
	"regexp"
	"strings"
)

var (
	// groovySign finds a line that only the Groovy form would have: its comments, or a value that is quoted, a list or null.
	groovySign = regexp.MustCompile(`(?m)^[\t\p{Zs}]*(//|/\*|[\w.-]+[\t\p{Zs}]*=[\t\p{Zs}]*([(\[\t\p{Zs}]*["'“‘]|null[;\t\p{Zs}]*$|(null|true|false|-?\d+)[;\t\p{Zs}]+//))`)
	// Unlike Groovy, this allows hyphens, so that a name can be written alike in both forms.
	propertyName = regexp.MustCompile(`^[\w.-]+`)
)

// ParseProperties reads Cloudify's form, in which a value is Groovy and may use the names above
// it, or else Java's, in which a value is the rest of its line. A file is in one form throughout.
// The last value of a name counts, and no value has variables left. Its errors are of type *Error.
func ParseProperties(source []byte) (map[string]Value, error) {
	decoded, err := decode(source)
	if err != nil {
		return nil, err
	}
	sign := groovySign.FindStringIndex(decoded)
	if sign == nil {
		return parsePlain(decoded)
	}
	p := parser{scanner: scanner{rest: decoded, line: 1, hashComments: true}}
	s := scope{properties: map[string]Value{}}
	for p.nextStatement() || p.rest != "" {
		name, value, err := p.property()
		if err != nil {
			return nil, err
		}
		if s.properties[name] = s.fill(value, 0); s.err != nil {
			return nil, s.err
		}
		if s.undefined != 0 {
			return nil, errorAt(s.undefined, `this value uses a name that no line above defines; the file is Groovy, as line %d shows, so put text in quotes and write \$ for a dollar sign`,
				1+strings.Count(decoded[:sign[0]], "\n"))
		}
	}
	return s.properties, nil
}

func (p *parser) property() (name string, value Value, err error) {
	if name = p.match(propertyName); name == "" {
		return "", value, p.expected("name = value")
	}
	if p.skipSpace(); !p.accept("=") {
		return "", value, p.expected("name = value")
	}
	// With nothing after the =, the name is null, unless the next line goes on with a string.
	if ahead := p.scanner; p.atStatementEnd() {
		if ahead.skipLines(); ahead.openQuote() == "" {
			return name, Value{Line: p.line}, nil
		}
		p.skipLines()
	}
	if value, err = p.value(); err != nil {
		return "", value, err
	}
	return name, value, p.endStatement()
}
