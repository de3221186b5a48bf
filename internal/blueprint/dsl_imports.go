package blueprint

import (
	"embed"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// The libraries are written in the DSL itself. An operation's implementation is
// just the name of the Cloudify plugin whose work Loopwright does in its place.
//
//go:embed library/*.yaml
var libraryFiles embed.FS

const baseLibrary = "base"

// library is a built-in file of types, and the imports that stand for it.
type library struct {
	name string
	// word, in the path or the plugin name of an import, selects the library.
	word string
	// example is an import to suggest.
	example string
	// brings names the library that comes with this one, besides the base.
	brings string
}

// libraries lists them in the order in which their words are tried.
func libraries() []library {
	return []library{
		{name: baseLibrary, word: "spec/cloudify", example: "cloudify/types/types.yaml"},
		{name: "clamp", word: "clamppolicy", example: "plugin:clamppolicyplugin", brings: "policy"},
		{name: "policy", word: "dcaepolicy", example: "plugin:dcaepolicyplugin"},
		{name: "k8s", word: "k8splugin", example: "plugin:k8splugin"},
		{name: "relationships", word: "relationship", example: "plugin:relationshipplugin"},
		{name: "pgaas", word: "pgaas", example: "plugin:pgaas", brings: "keypair"},
		{name: "dmaap", word: "dmaap", example: "plugin:dmaap"},
		{name: "keypair", word: "sshkey", example: "plugin:sshkeyshare"},
		{name: "docker", word: "docker", example: "plugin:dockerplugin"},
		// These plugins have tasks and no types.
		{name: baseLibrary, word: "fabric", example: "plugin:cloudify-fabric-plugin"},
		{name: baseLibrary, word: "script-plugin", example: "plugin:cloudify-script-plugin"},
		{name: baseLibrary, word: "plugin:script", example: "plugin:script"},
	}
}

// builtInTypes reads the libraries, once.
var builtInTypes = sync.OnceValue(func() map[typeKey]*definition {
	types := map[typeKey]*definition{}
	// Each may use the types of those before it.
	for _, name := range []string{baseLibrary, "policy", "clamp", "k8s", "docker", "relationships", "dmaap", "keypair", "pgaas"} {
		file := "library/" + name + ".yaml"
		source, err := libraryFiles.ReadFile(file)
		if err == nil {
			d := newDSL(report.New(file), types)
			d.library = name
			if root := document.ReadYAML(source, d.Report); root != nil {
				// Positions in a library would mislead in a blueprint's problems.
				d.readTypes(document.FromPlain(root.Plain()))
			}
			maps.Copy(types, d.defined)
			err = d.Err()
		}
		if err != nil {
			panic(fmt.Sprintf("broken built-in library: %v", err))
		}
	}
	return types
})

func importOf(libraryName string) string {
	all := libraries()
	return all[slices.IndexFunc(all, func(l library) bool { return l.name == libraryName })].example
}

func (d *dsl) readImports(section *document.Value) {
	seen := map[string]bool{}
	for _, item := range d.items(section, "imports") {
		if item.Kind != document.String {
			d.Errorf(item.At, "an import must be text, not %s (a plugin is written plugin:NAME, with no space)", item.Kind)
			continue
		}
		if seen[item.Text] {
			d.Warnf(item.At, "%q is imported twice", item.Text)
		}
		seen[item.Text] = true
		d.readImport(item)
	}
}

func (d *dsl) readImport(item *document.Value) {
	path, relative := importPath(item.Text)
	var examples []string
	for _, l := range libraries() {
		examples = append(examples, l.example)
		if item.Text != l.example && !strings.Contains(path, l.word) {
			continue
		}
		if relative && item.Text != l.example {
			d.Warnf(item.At, "%q is not read: the built-in %s types stand in for it", item.Text, l.name)
		}
		d.imported[baseLibrary], d.imported[l.name] = true, true
		if l.brings != "" {
			d.imported[l.brings] = true
		}
		return
	}
	withoutVersion, _, _ := strings.Cut(item.Text, "?")
	hint := d.Hint(withoutVersion, slices.Values(examples))
	d.Errorf(item.At, "unknown import %q: only the built-in type libraries can be imported, so define other types in the blueprint%s", item.Text, hint)
}

// importPath returns the part of an import that says what it is. A host does
// not: its name may hold any word.
func importPath(location string) (path string, relative bool) {
	location, _, _ = strings.Cut(strings.ToLower(strings.TrimSpace(location)), "?")
	if _, address, isURL := strings.Cut(location, "://"); isURL {
		_, path, _ = strings.Cut(address, "/")
		return path, false
	}
	if strings.HasPrefix(location, "blueprint:") {
		return "", false
	}
	return location, !strings.HasPrefix(location, "plugin:") && !strings.HasPrefix(location, "/")
}
