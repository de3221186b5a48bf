package groovy

import (
	"slices"
	"strings"
)

// maxFilledBytes stops variables that multiply each other. Every value counts as valueBytes besides its text.
const (
	maxFilledBytes = 32 << 20
	valueBytes     = 32
)

// Fill returns a value without Names. A dotted constant becomes its last part, and a variable
// becomes its value among the properties. One that has none stays, as a Part of a Text.
func Fill(value Value, properties map[string]Value) (Value, error) {
	s := scope{properties: properties}
	filled := s.fill(value, 0)
	return filled, s.err
}

type scope struct {
	properties map[string]Value
	filled     int
	// undefined is the first line with a variable that has no value.
	undefined int
	err       error
}

// fill moves the value to a line if one is given, since that of a property would be in another file.
func (s *scope) fill(value Value, line int) Value {
	if line != 0 {
		value.Line = line
	}
	if !s.spend(0, value.Line) {
		return Value{}
	}
	if value.Kind == Name {
		if property, ok := s.properties[value.Name]; ok {
			return s.fill(property, value.Line)
		}
		value = Value{Kind: Text, Line: value.Line, Parts: []Part{partOf(value.Name)}}
	}
	value.Parts, value.Items, value.Fields = slices.Clone(value.Parts), slices.Clone(value.Items), slices.Clone(value.Fields)
	for i, part := range value.Parts {
		value.Parts[i] = s.fillPart(part, value.Line)
	}
	for i, item := range value.Items {
		value.Items[i] = s.fill(item, line)
	}
	for i, field := range value.Fields {
		if line != 0 {
			field.Line = line
		}
		value.Fields[i] = Field{field.Name, field.Line, s.fill(field.Value, line)}
	}
	return value
}

func (s *scope) fillPart(part Part, line int) Part {
	if part.Variable != "" && s.err == nil {
		if literal, ok := s.properties[part.Variable].Literal(); ok {
			part = Part{Literal: literal}
		} else if s.undefined == 0 {
			s.undefined = line
		}
	}
	s.spend(len(part.Literal), line)
	return part
}

func (s *scope) spend(textBytes, line int) bool {
	if s.filled += valueBytes + textBytes; s.filled > maxFilledBytes && s.err == nil {
		s.err = errorAt(line, "the variables' values come to more than the limit of %d MiB", maxFilledBytes>>20)
	}
	return s.err == nil
}

// partOf takes a dotted name for a constant if it ends in capitals, as FileTransferModes.SCP does.
func partOf(name string) Part {
	if last := name[strings.LastIndexByte(name, '.')+1:]; last != name && last == strings.ToUpper(last) {
		return Part{Literal: last}
	}
	return Part{Variable: name}
}
