package groovy

import "regexp"

var (
	packageLine = regexp.MustCompile(`^package[\s\p{Zs}]+[\w.]+`)
	stringsCast = regexp.MustCompile(`^as[\s\p{Zs}]+String[\s\p{Zs}]*\[[\s\p{Zs}]*\]`)
)

// Parse returns the statements of a file. Its errors are of type *Error.
//
//	file  = ["package" dotted] stmt*
//	stmt  = name "{" stmt* "}" | name ["="] value
//	value = (string | integer | "true" | "false" | "null" | dotted | name "{" stmt* "}" | closure
//	        | ["Arrays.asList"] "(" value ")" | "[" ":" "]" | "[" [items [","]] "]") ["as" "String" "[" "]"]
//	items = value ("," value)* | key ":" value ("," key ":" value)*
func Parse(source []byte) ([]Field, error) {
	decoded, err := decode(source)
	if err != nil {
		return nil, err
	}
	p := parser{scanner: scanner{rest: decoded, line: 1}}
	p.skipLines()
	p.match(packageLine)
	fields, err := p.statements()
	if err == nil && p.rest != "" {
		return nil, errorAt(p.line, "this } closes nothing")
	}
	return fields, err
}

type parser struct {
	scanner
	depth int
}

// statements reads up to a closing brace or the end of the file.
func (p *parser) statements() ([]Field, error) {
	var fields []Field
	for p.nextStatement() {
		field := Field{Line: p.line}
		if field.Name = p.match(dottedName); field.Name == "" {
			return nil, p.expected("a name")
		}
		var err error
		if p.acceptNext("{") {
			field.Value, err = p.block(field.Name, field.Line)
		} else {
			if p.acceptNext("=") {
				p.skipLines()
			}
			field.Value, err = p.value()
		}
		if err == nil {
			err = p.endStatement()
		}
		if err != nil {
			return nil, err
		}
		fields = append(fields, field)
	}
	return fields, nil
}

func (p *parser) nextStatement() bool {
	for p.skipLines(); p.accept(";"); {
		p.skipLines()
	}
	return p.rest != "" && !p.at("}")
}

func (p *parser) atStatementEnd() bool {
	p.skipSpace()
	return p.rest == "" || p.at("\n") || p.at(";") || p.at("}")
}

func (p *parser) endStatement() error {
	if !p.atStatementEnd() {
		return p.expected("the end of the line")
	}
	return nil
}

// nested counts a level while it is read.
func (p *parser) nested(read func() (Value, error)) (Value, error) {
	if p.depth == maxDepth {
		return Value{}, errorAt(p.line, "values nest deeper than the limit of %d levels", maxDepth)
	}
	p.depth++
	defer func() { p.depth-- }()
	return read()
}

func (p *parser) block(name string, line int) (Value, error) {
	return p.nested(func() (Value, error) {
		fields, err := p.statements()
		if err == nil && !p.accept("}") {
			err = errorAt(line, "this block is never closed with }")
		}
		return Value{Kind: Block, Line: line, Name: name, Fields: fields}, err
	})
}

func (p *parser) value() (Value, error) {
	p.skipSpace()
	line := p.line
	value, err := p.uncastValue()
	value.Line = line
	p.skipSpace()
	p.match(stringsCast)
	return value, err
}

func (p *parser) uncastValue() (Value, error) {
	if quote := p.openQuote(); quote != "" {
		parts, err := p.stringParts(quote)
		return Value{Kind: Text, Parts: parts}, err
	}
	if digits := p.match(integer); digits != "" {
		return StringOf(digits), nil
	}
	line := p.line
	switch name := p.match(dottedName); {
	case name == "null":
		return Value{}, nil
	case name == "true", name == "false":
		return StringOf(name), nil
	case (name == "" || name == "Arrays.asList") && p.acceptNext("("):
		return p.nested(p.parenthesised)
	case name != "" && p.acceptNext("{"):
		return p.block(name, line)
	case name != "":
		return Value{Kind: Name, Name: name}, nil
	case p.accept("["):
		return p.nested(p.collection)
	case p.accept("{"):
		return Value{Kind: Closure}, p.skipClosure()
	}
	return Value{}, p.expected("a value")
}

func (p *parser) parenthesised() (Value, error) {
	p.skipLines()
	value, err := p.value()
	if p.skipLines(); err == nil && !p.accept(")") {
		err = p.expected("a )")
	}
	return value, err
}

func (p *parser) collection() (Value, error) {
	if p.acceptNext(":") {
		if p.skipLines(); !p.accept("]") {
			return Value{}, p.expected("the ] of an empty map")
		}
		return Value{Kind: Map}, nil
	}
	collection := Value{Kind: List}
	for !p.acceptNext("]") {
		if err := p.member(&collection); err != nil {
			return Value{}, err
		}
		if len(collection.Items) > 0 && len(collection.Fields) > 0 {
			return Value{}, errorAt(collection.Items[0].Line, "this entry of a map has no key; if it is a placeholder, replace it with key : value, or remove it")
		}
		if p.skipLines(); !p.accept(",") && !p.at("]") {
			if last := len(collection.Items) - 1; last >= 0 && collection.Items[last].Kind == Name {
				return Value{}, errorAt(collection.Items[last].Line, "expected a comma or ] after this name; if it is a placeholder, replace or remove it")
			}
			return Value{}, p.expected("a comma or ]")
		}
	}
	return collection, nil
}

func (p *parser) member(collection *Value) error {
	p.skipLines()
	first, err := p.value()
	if err != nil {
		return err
	}
	if !p.acceptNext(":") {
		collection.Items = append(collection.Items, first)
		return nil
	}
	key, ok := first.Literal()
	if first.Kind == Name {
		key = first.Name
	} else if !ok {
		return errorAt(first.Line, "a key must be a name, or a string without variables")
	}
	p.skipLines()
	value, err := p.value()
	collection.Kind, collection.Fields = Map, append(collection.Fields, Field{Name: key, Line: first.Line, Value: value})
	return err
}
