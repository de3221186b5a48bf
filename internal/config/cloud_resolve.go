package config

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

// Resolve returns a deep copy of a Cloud, or of any section of one, that is ready
// for use: lookup has filled the variables that Load left, and escapes are undone.
// The copy holds plain text, so it must not be resolved again.
func Resolve[T any](value T, lookup func(name string) (string, error)) (T, error) {
	var resolved T
	if err := resolver(lookup).copy(reflect.ValueOf(&resolved).Elem(), reflect.ValueOf(&value).Elem(), "", atUse); err != nil {
		var none T
		return none, err
	}
	return resolved, nil
}

type resolver func(name string) (string, error)

func (r resolver) copy(to, from reflect.Value, key string, when filling) error {
	switch kind := from.Kind(); {
	case from.IsZero():
	case kind == reflect.String && when == atUse:
		text, err := r.text(from.String(), strings.TrimPrefix(key, "."))
		to.SetString(text)
		return err
	case kind == reflect.Pointer:
		to.Set(reflect.New(from.Type().Elem()))
		return r.copy(to.Elem(), from.Elem(), key, when)
	case kind == reflect.Slice:
		to.Set(reflect.MakeSlice(from.Type(), from.Len(), from.Len()))
		for i := range from.Len() {
			if err := r.copy(to.Index(i), from.Index(i), fmt.Sprintf("%s[%d]", key, i), when); err != nil {
				return err
			}
		}
	case kind == reflect.Map:
		return r.copyMap(to, from, key, when)
	case kind == reflect.Struct:
		return r.copySection(to, from, key)
	default:
		to.Set(from)
	}
	return nil
}

func (r resolver) copyMap(to, from reflect.Value, key string, when filling) error {
	to.Set(reflect.MakeMap(from.Type()))
	names := from.MapKeys()
	slices.SortFunc(names, func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) })
	for _, name := range names {
		member := reflect.New(from.Type().Elem()).Elem()
		if err := r.copy(member, from.MapIndex(name), key+"."+name.String(), when); err != nil {
			return err
		}
		to.SetMapIndex(name, member)
	}
	return nil
}

func (r resolver) copySection(to, from reflect.Value, key string) error {
	for field, member := range from.Fields() {
		name, inner := field.Tag.Get("yaml"), key
		if !field.Anonymous {
			inner += "." + name
		}
		if err := r.copy(to.FieldByIndex(field.Index), member, inner, fillingOf(name)); err != nil {
			return err
		}
	}
	return nil
}

func (r resolver) text(source, key string) (string, error) {
	if key == "" {
		key = "the value"
	}
	text, err := parseText(source)
	if err != nil {
		return "", fmt.Errorf("%s %w", key, err)
	}
	for i, piece := range text {
		if piece.Variable == "" {
			continue
		}
		value, err := r(piece.Variable)
		if err != nil {
			return "", fmt.Errorf("%s needs ${%s}: store a secret of that name, or set it in %s and restart: %w", key, piece.Variable, loadSources, err)
		}
		text[i] = Piece{Literal: value}
	}
	literal, _ := text.Literal()
	return literal, nil
}
