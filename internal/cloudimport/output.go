package cloudimport

import (
	"bytes"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unicode"

	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/internal/config"
)

// maxOutputBytes is the most that config.Load reads.
const maxOutputBytes = 1 << 20

func marshal(name string, cloud config.Cloud) ([]byte, error) {
	var output bytes.Buffer
	encoder := yaml.NewEncoder(&output)
	encoder.SetIndent(2)
	document := nodeOf(reflect.ValueOf(config.Config{Clouds: map[string]config.Cloud{name: cloud}}))
	if err := errors.Join(encoder.Encode(document), encoder.Close()); err != nil {
		return nil, fmt.Errorf("write the configuration: %w", err)
	}
	if output.Len() > maxOutputBytes {
		return nil, fmt.Errorf("the configuration would be over the limit of %d MiB; import fewer templates at a time", maxOutputBytes>>20)
	}
	return output.Bytes(), nil
}

// nodeOf writes only the keys that are set, in the order of their struct.
func nodeOf(value reflect.Value) *yaml.Node {
	switch value.Kind() {
	case reflect.Pointer:
		return nodeOf(value.Elem())
	case reflect.String:
		return textNode(value.String())
	case reflect.Slice:
		list := &yaml.Node{Kind: yaml.SequenceNode}
		for _, item := range value.Seq2() {
			list.Content = append(list.Content, nodeOf(item))
		}
		return list
	case reflect.Map:
		members := &yaml.Node{Kind: yaml.MappingNode}
		for _, key := range slices.SortedFunc(value.Seq(), func(a, b reflect.Value) int { return strings.Compare(a.String(), b.String()) }) {
			members.Content = append(members.Content, nodeOf(key), nodeOf(value.MapIndex(key)))
		}
		return members
	case reflect.Struct:
		return sectionNode(value)
	}
	return &yaml.Node{Kind: yaml.ScalarNode, Value: fmt.Sprint(value.Interface())}
}

func sectionNode(value reflect.Value) *yaml.Node {
	section := &yaml.Node{Kind: yaml.MappingNode}
	for field, member := range value.Fields() {
		switch {
		case member.IsZero(), member.Kind() == reflect.Map && member.Len() == 0:
		case field.Anonymous:
			section.Content = append(section.Content, nodeOf(member).Content...)
		default:
			section.Content = append(section.Content, textNode(field.Tag.Get("yaml")), nodeOf(member))
		}
	}
	return section
}

// textNode quotes whatever a plain or block scalar might not bring back unchanged.
func textNode(text string) *yaml.Node {
	node := &yaml.Node{Kind: yaml.ScalarNode, Tag: "!!str", Value: text}
	unusual := strings.ContainsFunc(text, func(r rune) bool { return r != '\n' && r != '\t' && !unicode.IsPrint(r) })
	if unusual || text == "<<" || text != strings.TrimLeftFunc(text, unicode.IsSpace) {
		node.Style = yaml.DoubleQuotedStyle
	}
	return node
}
