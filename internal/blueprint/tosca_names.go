package blueprint

import (
	"cmp"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// toscaLibrary holds the normative and ONAP types as they are written, and the short names of the former.
type toscaLibrary struct {
	written map[typeKey]*document.Value
	short   map[typeKey]string
}

var builtInTOSCA = sync.OnceValue(func() toscaLibrary {
	library := toscaLibrary{written: map[typeKey]*document.Value{}, short: map[typeKey]string{}}
	for _, file := range []string{"library/tosca.yaml", "library/onap.yaml"} {
		r := report.New(file)
		source, err := libraryFiles.ReadFile(file)
		root := document.ReadYAML(source, r)
		if err = errors.Join(err, r.Err()); err != nil {
			panic(fmt.Sprintf("broken built-in library: %v", err))
		}
		// Positions in a library would mislead in a template's problems.
		root = document.FromPlain(root.Plain())
		for section, c := range typeSections() {
			for name, field := range root.Get(section).All() {
				library.add(typeKey{c, name}, field.Value)
			}
		}
	}
	return library
})

// add gives tosca.nodes.network.Port the short names network.Port and Port.
func (l toscaLibrary) add(key typeKey, written *document.Value) {
	l.written[key] = written
	parts := strings.Split(key.name, ".")
	for i := 2; parts[0] == "tosca" && i < len(parts); i++ {
		l.short[typeKey{key.category, strings.Join(parts[i:], ".")}] = key.name
		if parts[i] != strings.ToLower(parts[i]) {
			break
		}
	}
}

// dcaeType returns one of the types that DCAE's plugins define, or nil.
func dcaeType(key typeKey) *definition {
	if d := builtInTypes()[key]; d != nil && d.dcae {
		return d
	}
	return nil
}

func (t *tosca) exists(c category, name string) bool {
	key := typeKey{c, name}
	return t.written[key] != nil || builtInTOSCA().written[key] != nil || dcaeType(key) != nil
}

// fullName takes the prefix of an import off a name, and spells out a short one.
func (t *tosca) fullName(c category, name string) string {
	if t.exists(c, name) {
		return name
	}
	if prefix, rest, found := strings.Cut(name, ":"); found && (prefix == "tosca" || t.prefixes[prefix]) {
		if name = rest; prefix != "tosca" && t.exists(c, name) {
			return name
		}
	}
	return cmp.Or(builtInTOSCA().short[typeKey{c, name}], name)
}

// fullNames reads a list of types, which need not be defined here.
func (t *tosca) fullNames(c category, list *document.Value, what *subject) (names []string) {
	for _, item := range t.items(list, what) {
		if name := t.expect(item, document.String, what.key("items")); name != nil {
			names = append(names, t.fullName(c, name.Text))
		}
	}
	return names
}

// source returns the definition that counts. Built-in types keep their meaning,
// except that a generated package relies on its own copies of the normative ones.
func (t *tosca) source(key typeKey) document.Field {
	written, builtIn := t.written[key], builtInTOSCA().written[key]
	if len(written) > 0 && (builtIn == nil || written[0].KeyAt.Generated() && strings.HasPrefix(key.name, "tosca.")) {
		return written[0]
	}
	return document.Field{Value: builtIn}
}

// lineage yields a type's name and those of its ancestors, without reading the types.
func (t *tosca) lineage(c category, name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for next, steps := name, 0; next != "" && steps <= maxChain && yield(next); steps++ {
			key := typeKey{c, next}
			if d := dcaeType(key); d != nil {
				slices.Values(d.ancestors)(yield)
				return
			}
			next = t.fullName(c, textOf(t.source(key).Value.Get("derived_from")))
		}
	}
}

func (t *tosca) derives(c category, name, ancestor string) bool {
	for link := range t.lineage(c, name) {
		if link == ancestor {
			return true
		}
	}
	return c == nodeType && ancestor == rootNodeType
}

// mayNarrow reports whether name is within wider, as far as can be told from the types in sight.
func (t *tosca) mayNarrow(c category, name, wider string) bool {
	return wider == "" || !t.exists(c, name) || t.derives(c, name, wider)
}

func (t *tosca) typeHint(c category, name string) string {
	return t.Hint(name, func(yield func(string) bool) {
		if c == dataType && slices.ContainsFunc(toscaPrimitives(), func(name string) bool { return !yield(name) }) {
			return
		}
		for _, keys := range []iter.Seq[typeKey]{maps.Keys(t.written), maps.Keys(builtInTOSCA().written), maps.Keys(builtInTypes())} {
			for key := range keys {
				if key.category == c && t.exists(c, key.name) && !yield(key.name) {
					return
				}
			}
		}
	})
}
