package config

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/internal/groovy"
)

const (
	loadSources = "the cloud's overrides, overrides_file or properties_file, or the environment"
	// maxFilledBytes stops a file that names a long value many times.
	maxFilledBytes = 16 << 20
)

// variables holds the sources of one cloud, the strongest first. The environment follows them.
type variables []map[string]groovy.Value

func (v variables) lookup(name string) (value string, found bool, err error) {
	for _, source := range v {
		if property, ok := source[name]; ok && property.Kind != groovy.Null {
			if value, ok = property.Literal(); !ok {
				return "", false, fmt.Errorf("needs ${%s} to be one value, but line %d of its file makes it a list or a map", name, property.Line)
			}
			return value, true, nil
		}
	}
	value, found = os.LookupEnv(name)
	return value, found, nil
}

// fillVariables returns the document with its references and the clouds' variables filled in. It works
// on a copy, because two clouds can share a value through an alias and fill it differently.
func fillVariables(file, folder string, root *yaml.Node) (*yaml.Node, []error) {
	f := filler{shape: shape{file: file}, folder: folder}
	filled := f.fill(root, place{want: reflect.TypeFor[Config](), when: atLoad})
	return filled, f.problems
}

type filler struct {
	shape
	folder string
	filled int
}

// place is where in the configuration a node stands.
type place struct {
	key       string
	want      reflect.Type
	when      filling
	variables variables
}

// fill leaves whatever has the wrong shape to checkShape.
func (f *filler) fill(node *yaml.Node, at place) *yaml.Node {
	if f.visited++; f.visited >= maxShapeNodes {
		if f.visited == maxShapeNodes {
			f.problem(node, "the file holds more than the limit of %d values", maxShapeNodes)
		}
		return node
	}
	if node.Alias != nil {
		node = node.Alias
	}
	if at.want.Kind() == reflect.Pointer {
		at.want = at.want.Elem()
	}
	copied := *node
	copied.Content = slices.Clone(node.Content)
	switch kind := at.want.Kind(); {
	case node.Kind == yaml.MappingNode && (kind == reflect.Struct || kind == reflect.Map):
		if at.want == reflect.TypeFor[Cloud]() && at.variables == nil {
			at.variables = f.readVariables(node, at.key)
		}
		f.fillMembers(&copied, at)
	case node.Kind == yaml.SequenceNode && kind == reflect.Slice:
		for i, item := range node.Content {
			copied.Content[i] = f.fill(item, place{fmt.Sprintf("%s[%d]", at.key, i), at.want.Elem(), at.when, at.variables})
		}
	case node.Kind == yaml.ScalarNode && at.when != never:
		if err := f.fillScalar(&copied, at); err != nil {
			f.problem(node, "%s %v", at.key, err)
		}
	}
	return &copied
}

func (f *filler) fillMembers(node *yaml.Node, at place) {
	known := keysOf(at.want)
	for pair := range slices.Chunk(node.Content, 2) {
		name := pair[0].Value
		key := strings.TrimPrefix(at.key+"."+name, ".")
		switch member, ok := known[name]; {
		case pair[0].ShortTag() == "!!merge":
			pair[1] = f.fill(pair[1], at)
		case at.want.Kind() == reflect.Map:
			pair[1] = f.fill(pair[1], place{key, at.want.Elem(), at.when, at.variables})
		case key == "clouds":
			pair[1] = f.fill(pair[1], place{key: key, want: member, when: never})
		case ok && at.variables != nil:
			pair[1] = f.fill(pair[1], place{key, member, fillingOf(name), at.variables})
		case ok:
			pair[1] = f.fill(pair[1], place{key: key, want: member, when: at.when})
		}
	}
}

func (f *filler) fillScalar(node *yaml.Node, at place) error {
	if !strings.Contains(node.Value, "${") {
		return nil
	}
	var text Text
	var err error
	if inCloud := at.variables != nil; inCloud {
		text, err = f.fillText(node.Value, at.variables)
	} else {
		text, err = f.fillReferences(node.Value)
	}
	if err != nil {
		return err
	}
	isText := at.want.Kind() == reflect.String
	literal, missing := text.Literal()
	switch {
	case isText && at.when == atUse:
		node.Value = text.String()
	case missing != "":
		return fmt.Errorf("needs ${%s} at start-up, so the secret store cannot serve: set it in %s", missing, loadSources)
	case isText:
		node.Value = literal
	default:
		node.Value, node.Tag, node.Style = strings.TrimSpace(literal), "", 0
		if slices.Contains([]string{"", "~", "null"}, strings.ToLower(node.Value)) { // YAML would take the default for these
			return fmt.Errorf("must be %s, but its variable is empty", describe(at.want))
		}
	}
	return nil
}

func (f *filler) fillText(source string, from variables) (Text, error) {
	text, err := parseText(source)
	for i, piece := range text {
		if piece.Variable == "" {
			continue
		}
		value, found, err := from.lookup(piece.Variable)
		if err != nil {
			return nil, err
		} else if found {
			text[i] = Piece{Literal: value}
		}
		if f.filled += len(value); f.filled > maxFilledBytes {
			return nil, fmt.Errorf("takes the variables' values over the limit of %d MiB", maxFilledBytes>>20)
		}
	}
	return text, err
}

// readVariables lets the path of each file use the sources that come before it.
func (f *filler) readVariables(cloud *yaml.Node, key string) variables {
	var sources struct {
		Overrides      map[string]string `yaml:"overrides"`
		OverridesFile  string            `yaml:"overrides_file"`
		PropertiesFile string            `yaml:"properties_file"`
		OwnPools       bool              `yaml:"own_pools"`
	}
	_ = cloud.Decode(&sources) // checkShape says it better
	found := variables{{}}
	for name, value := range sources.Overrides {
		found[0][name] = groovy.StringOf(value)
	}
	for _, file := range [][2]string{{"overrides_file", sources.OverridesFile}, {"properties_file", sources.PropertiesFile}} {
		text, err := f.fillText(file[1], found)
		if err != nil || file[1] == "" {
			continue // a bad path is reported with the other keys
		}
		path, missing := text.Literal()
		if missing != "" {
			f.problem(cloud, "%s.%s needs ${%s} before the file is read: set it in overrides or the environment", key, file[0], missing)
			continue
		}
		properties, err := groovy.ReadProperties(anchored(path, f.folder))
		// Only the workers of a cloud's own pools need its files, and they look for them as they start.
		if notHere := sources.OwnPools && errors.Is(err, fs.ErrNotExist); err != nil && !notHere {
			f.problem(cloud, "%s.%s: %v", key, file[0], err)
		}
		found = append(found, properties)
	}
	return found
}
