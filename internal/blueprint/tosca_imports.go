package blueprint

import (
	"errors"
	"io/fs"
	"path"
	"regexp"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/csar"
	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

const (
	maxImports     = 10_000
	maxFiles       = 500
	maxImportDepth = 32
	catalogScheme  = "catalog:"
)

// builtInImport matches the names that files of normative and ONAP types go by.
var builtInImport = regexp.MustCompile(`(?i)^(onap([-_.]?(types|index))?|(tosca[-_.]?)?normative([-_.]?types)?|tosca[-_.]?(types|definition.*|simple.*)|dcae[-_.]?types)(\.ya?ml)?$`)

// follow reads all that a file imports.
func (l *loader) follow(u *unit, depth int) {
	if u.home.packaged() && u.name == u.home.files.Entry {
		for _, other := range u.home.files.Others {
			if !l.importBeside(u.home, other, u.root.At, depth) {
				l.Flawf(u.root.At, "the package lacks %q, which TOSCA.meta names", other)
			}
		}
	}
	for _, item := range l.items(u.root.Get("imports"), "imports") {
		if l.imports++; l.imports > maxImports || len(l.seen) > maxFiles || depth >= maxImportDepth {
			l.Errorf(item.At, "the imports pass a limit: %d in all, %d files, or %d levels deep", maxImports, maxFiles, maxImportDepth)
			l.Exhaust()
		}
		if l.Exhausted() || l.failure != nil {
			return
		}
		if file, repository := l.readImport(item); file != nil {
			l.resolveImport(u, file, repository, depth)
		}
	}
}

// readImport understands "x.yaml", {file: x.yaml}, {label: x.yaml} and {label: {file: x.yaml}}.
func (l *loader) readImport(item *document.Value) (file *document.Value, repository string) {
	if item.Fields.Len() == 1 && !item.Get("file").Is(document.String) {
		for label, field := range item.All() {
			if item = field.Value; label == "catalog" && item.Is(document.String) {
				return item, label
			}
		}
	}
	if item.Is(document.String) {
		return item, ""
	}
	at, what := item.At, "an import"
	item = l.keys(item, what, "file", "repository", "namespace_prefix", "namespace_uri", "description")
	if prefix := item.Get("namespace_prefix"); !prefix.Empty() {
		l.prefixes[prefix.Text] = true
	}
	if file = item.Get("file"); !file.Is(document.String) {
		l.Flawf(at, "an import needs the name of a file")
		return nil, ""
	}
	return file, textOf(item.Get("repository"))
}

func (l *loader) resolveImport(from *unit, file *document.Value, repository string, depth int) {
	name, fromCatalog := strings.CutPrefix(strings.TrimSpace(file.Text), catalogScheme)
	base := path.Base(name)
	if fromCatalog || repository == "catalog" {
		if !l.importFromCatalog(name, file.At, depth) {
			l.missf(file.At, "cannot import %q: %s", name, l.notInCatalog())
		}
		return
	}
	isURL := strings.Contains(name, "://")
	inside, ok := csar.Resolve(from.name, name)
	bare := strings.TrimSuffix(strings.TrimSuffix(base, ".yaml"), ".yml")
	switch {
	case ok && l.importBeside(from.home, inside, file.At, depth):
	case !isURL && (l.importFromCatalog(base, file.At, depth) || l.importFromCatalog(bare, file.At, depth)):
	case builtInImport.MatchString(base):
	case isURL:
		l.missf(file.At, "cannot import %q: URLs are never fetched (put the file in the package or in the catalogue)", name)
	case !ok:
		l.missf(file.At, "cannot import %q: it lies outside the package or the template's folder", name)
	default:
		l.missf(file.At, "cannot import %q: there is no such file, and %s", name, l.notInCatalog())
	}
}

func (l *loader) missf(at report.Position, format string, args ...any) {
	l.incomplete = l.incomplete || !at.Generated()
	l.Flawf(at, format, args...)
}

func (l *loader) notInCatalog() string {
	if l.catalog == nil {
		return "no catalogue is at hand (put the file beside this one, or ask a server)"
	}
	return "the catalogue has no service type of that name (upload it first)"
}

// importBeside reports whether there is such a file, even if it cannot be used.
func (l *loader) importBeside(in *home, name string, at report.Position, depth int) bool {
	if l.seen[in.label+name] {
		return true
	}
	if in.files == nil {
		return false
	}
	content, err := in.files.Read(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return false
	case err != nil:
		l.Errorf(at, "cannot import %q: %v", name, err)
	default:
		l.adopt(l.read(in, name, content), at, depth)
	}
	return true
}

// importFromCatalog takes NAME or NAME@VERSION, and reports whether there is such an entry.
func (l *loader) importFromCatalog(reference string, at report.Position, depth int) bool {
	if found, asked := l.fetched[reference]; asked || l.catalog == nil || l.failure != nil {
		return found
	}
	name, version := reference, int64(0)
	if before, after, found := strings.Cut(reference, "@"); found {
		if number, err := strconv.ParseInt(after, 10, 64); err == nil && number > 0 {
			name, version = before, number
		}
	}
	content, err := l.catalog(name, version)
	if err != nil {
		if l.fetched[reference] = false; !errors.Is(err, fs.ErrNotExist) {
			l.failure = err
		}
		return false
	}
	l.fetched[reference] = true
	l.adopt(l.open(Source{File: catalogScheme + reference, Content: content}), at, depth)
	return true
}

// adopt goes on with a file that was imported, which need not state its language.
func (l *loader) adopt(u *unit, at report.Position, depth int) {
	if u == nil {
		l.incomplete = l.incomplete || !at.Generated()
		return
	}
	if version := u.root.Get("tosca_definitions_version"); !u.file.TOSCA && !version.Empty() {
		l.missf(at, "cannot import %s: it is not written in TOSCA", u.file.Name)
		l.units = l.units[:len(l.units)-1]
		return
	}
	u.file.TOSCA = true
	l.follow(u, depth+1)
}
