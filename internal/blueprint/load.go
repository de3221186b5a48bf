package blueprint

import (
	"bytes"
	"cmp"
	"errors"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/loopwright/loopwright/internal/blueprint/internal/csar"
	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

const gzipSignature = "\x1f\x8b"

// loader reads the files of a source.
type loader struct {
	reader
	catalog Catalog
	// units holds the files that were read, the entry first, and seen the labels of all that were tried.
	units []*unit
	seen  map[string]bool
	// fetched says, of each name that the catalogue was asked for, whether it is there.
	fetched  map[string]bool
	prefixes map[string]bool
	imports  int
	// incomplete is set if a hand-written file lacks one of its imports.
	incomplete bool
	// failure is the catalogue's, and no fault of the source.
	failure error
}

// unit is one file of definitions.
type unit struct {
	file *report.File
	root *document.Value
	home *home
	// name is the path within home.
	name string
}

// home is where a file lies, and so where its relative imports are.
type home struct {
	// files is nil for a file that has nothing beside it.
	files *csar.Package
	// label, with a file's name after it, labels that file.
	label     string
	generated bool
}

func newLoader(catalog Catalog, r *report.Report) *loader {
	return &loader{reader: reader{r}, catalog: catalog, seen: map[string]bool{}, fetched: map[string]bool{}, prefixes: map[string]bool{}}
}

// open reads the entry file of a source. It returns nil after an error.
func (l *loader) open(source Source) *unit {
	var (
		files *csar.Package
		err   error
	)
	switch {
	case source.Content == nil && source.Folder != nil:
		files, err = csar.OpenFolder(source.Folder)
	case csar.Is(source.Content):
		files, err = csar.Open(source.Content)
	case bytes.HasPrefix(source.Content, []byte(gzipSignature)):
		err = errors.New("this file is compressed with gzip, and a CSAR is a zip archive; unpack it, or pack it with zip")
	default:
		folder, name := filepath.Split(source.File)
		if source.Path != "" {
			folder, name = strings.TrimSuffix(source.File, source.Path), source.Path
		}
		beside := &home{label: folder}
		if source.Folder != nil {
			beside.files = csar.Beside(source.Folder)
		}
		return l.read(beside, name, source.Content)
	}
	start := report.Position{File: &report.File{Name: source.File}, Line: 1, Column: 1}
	var content []byte
	if err == nil {
		content, err = files.Read(files.Entry)
	}
	if err != nil {
		l.Errorf(start, "%v", err)
		return nil
	}
	for _, warning := range files.Warnings {
		l.Warnf(start, "%s", warning)
	}
	return l.read(&home{files: files, label: strings.TrimSuffix(source.File, "/") + "/"}, files.Entry, content)
}

func (l *loader) read(in *home, name string, content []byte) *unit {
	u := &unit{file: &report.File{Name: in.label + name, Generated: in.generated}, home: in, name: name}
	l.seen[u.file.Name] = true
	var damaged report.Position
	if in.generated || in.packaged() {
		content, damaged = withValidUTF8(content, u.file)
	}
	if u.root = document.ReadFile(u.file, content, l.Report); u.root == nil {
		return nil
	}
	u.file.TOSCA = inTOSCA(u.root)
	if u.file.TOSCA && madeByTool(u.root.Get("metadata")) {
		u.file.Generated = true
		in.generated = in.generated || !in.packaged() && len(l.units) == 0 || in.packaged() && name == in.files.Entry
	}
	if damaged.Line > 0 {
		l.Flawf(damaged, "the file is not valid UTF-8 (save it in that encoding)")
	}
	l.units = append(l.units, u)
	return u
}

// inTOSCA goes by the version line. Where that names neither language, as in a
// pasted snippet, it looks for what only TOSCA has, so that the advice fits.
func inTOSCA(root *document.Value) bool {
	version := textOf(root.Get("tosca_definitions_version"))
	switch {
	case strings.HasPrefix(version, "tosca_"):
		return true
	case strings.HasPrefix(version, "cloudify"):
		return false
	case cmp.Or(root.Get("topology_template"), root.Get("capability_types"), root.Get("relationship_types")) != nil:
		return true
	}
	for _, section := range []*document.Value{root, root.Get("node_types"), root.Get("node_templates")} {
		for _, field := range section.All() {
			base := textOf(cmp.Or(field.Value.Get("derived_from"), field.Value.Get("type")))
			if strings.HasPrefix(base, "tosca.") || strings.HasPrefix(base, "onap.") || field.Value.Get("requirements") != nil {
				return true
			}
		}
	}
	return false
}

func (h *home) packaged() bool { return h.files != nil && h.files.Entry != "" }

// madeByTool recognises the metadata that SDC writes, and that of an ETSI descriptor.
func madeByTool(metadata *document.Value) bool {
	has := func(key string) bool { return metadata.Get(key) != nil }
	return has("invariantUUID") && has("type") && has("category") || has("nsd_id") || has("vnfd_id")
}

// withValidUTF8 replaces the bytes that are no UTF-8, and says where the first was.
func withValidUTF8(content []byte, file *report.File) ([]byte, report.Position) {
	isUTF16 := bytes.HasPrefix(content, []byte{0xff, 0xfe}) || bytes.HasPrefix(content, []byte{0xfe, 0xff})
	if isUTF16 || utf8.Valid(content) {
		return content, report.Position{}
	}
	at := report.Position{File: file, Line: 1, Column: 1}
	for line := range bytes.Lines(content) {
		if !utf8.Valid(line) {
			break
		}
		at.Line++
	}
	return bytes.ToValidUTF8(content, []byte("?")), at
}
