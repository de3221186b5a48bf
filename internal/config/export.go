package config

import (
	"fmt"
	"reflect"
	"strings"
	"time"

	"go.yaml.in/yaml/v4"
)

// Export writes a loaded configuration as a file for another machine. Values from the
// environment and from other files are written out, so the result holds secrets. move is
// given each file and upload folder, and returns the path under which that machine has it.
func (c Config) Export(move func(path string) (string, error)) ([]byte, error) {
	document := map[string]any{}
	if err := exporter(move).section(document, reflect.ValueOf(c), reflect.ValueOf(Default()), position{}); err != nil {
		return nil, err
	}
	return yaml.Marshal(document)
}

type exporter func(path string) (string, error)

// position is where in the configuration a value stands. name is the last key that is not a map's.
type position struct {
	key, name string
	inCloud   bool
}

// section adds the keys that differ from what a file without them would give.
func (e exporter) section(into map[string]any, section, unset reflect.Value, at position) (err error) {
	for field, member := range section.Fields() {
		name, standard := field.Tag.Get("yaml"), unset.FieldByIndex(field.Index)
		switch {
		case !field.IsExported() || reflect.DeepEqual(member.Interface(), standard.Interface()):
		case field.Anonymous:
			err = e.section(into, member, standard, at)
		case at.inCloud && (name == "overrides" || name == "overrides_file" || name == "properties_file"):
			// Their values have been filled in.
		default:
			inner := position{key: strings.TrimPrefix(at.key+"."+name, "."), name: name, inCloud: at.inCloud || name == "clouds"}
			into[name], err = e.value(member, standard, inner)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func (e exporter) value(value, unset reflect.Value, at position) (_ any, err error) {
	if duration, ok := reflect.TypeAssert[time.Duration](value); ok {
		return duration.String(), nil
	}
	switch value.Kind() {
	case reflect.String:
		return e.text(value.String(), at)
	case reflect.Pointer:
		return e.element(value.Elem(), at)
	case reflect.Struct:
		members := map[string]any{}
		return members, e.section(members, value, unset, at)
	case reflect.Map:
		members := map[string]any{}
		for name, member := range value.Seq2() {
			if members[name.String()], err = e.element(member, at); err != nil {
				return nil, err
			}
		}
		return members, nil
	case reflect.Slice:
		items := make([]any, value.Len())
		for i := range items {
			if items[i], err = e.element(value.Index(i), at); err != nil {
				return nil, err
			}
		}
		return items, nil
	}
	return value.Interface(), nil
}

// element exports what a map, list or pointer holds. Such a section sets its own defaults as it is read.
func (e exporter) element(value reflect.Value, at position) (any, error) {
	if !value.IsValid() {
		return nil, nil
	}
	unset := reflect.New(value.Type())
	if value.Kind() == reflect.Struct {
		if err := yaml.Unmarshal([]byte("{}"), unset.Interface()); err != nil {
			return nil, err
		}
	}
	return e.value(value, unset.Elem(), at)
}

// text keeps whatever only looks like a variable from being read as one.
func (e exporter) text(value string, at position) (_ string, err error) {
	if value != "" && (at.name == "kubeconfig" || at.name == "upload" || strings.HasSuffix(at.name, "_file")) {
		if value, err = e(value); err != nil {
			return "", fmt.Errorf("%s: %w", at.key, err)
		}
	}
	switch {
	case !at.inCloud:
		return strings.NewReplacer("${env:", "$${env:", "${file:", "$${file:").Replace(value), nil
	case fillingOf(at.name) == atLoad:
		return escape(value), nil
	}
	return value, nil
}
