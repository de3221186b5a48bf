// Package blueprint compiles Cloudify DSL blueprints and TOSCA service templates
// into plans. It reads nothing but the Source that it is given.
//
// Load reads the YAML (package document), turns its sections into a model of
// types, inputs, nodes and outputs (the dsl and tosca files), and checks that model.
// Plan binds inputs to the model and evaluates its functions. Only the dsl
// and tosca files know how a language is written.
package blueprint

import (
	"io/fs"
	"slices"

	"github.com/loopwright/loopwright/internal/blueprint/internal/csar"
	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// MaxBytes is the limit on the size of a blueprint and of an inputs file.
const MaxBytes = document.MaxBytes

// MaxPackageBytes is the limit on the size of a CSAR.
const MaxPackageBytes = csar.MaxBytes

// Problem is one error or warning, with its position if it has one.
type Problem = report.Problem

// Problems is the type of every error that this package returns. Its message
// is one line that names the first 50 problems and counts the rest.
type Problems = report.Problems //nolint:errname // The same list carries warnings.

// Blueprint is a valid blueprint. It never changes, so it is safe for concurrent use.
type Blueprint struct {
	file string
	// source holds all that was read, and topology the map with inputs and node_templates.
	source, topology *document.Value
	description      string
	inputs           document.Table[*property]
	nodes            document.Table[*node]
	// ordered has each node after all that it depends on.
	ordered []*node
	outputs document.Table[output]
	// warned holds the warnings of Load.
	warned map[Problem]bool
}

type output struct {
	description string
	value       *document.Value
}

// Source is a blueprint, and where its imports are found.
type Source struct {
	// File labels positions.
	File string
	// Content is YAML, a CSAR, or a CSAR in base64. It is nil if Folder is an unpacked CSAR.
	Content []byte
	// Folder, unless nil, is where the relative imports of YAML are looked for.
	Folder fs.FS
	// Path is where YAML lies in Folder, if not at its top. File ends with it.
	Path string
	// Catalog, unless nil, serves the imports that are nowhere else.
	Catalog Catalog
}

// Catalog returns the content of the service type of that name: its latest
// version if version is 0. If there is none, the error matches fs.ErrNotExist.
type Catalog func(name string, version int64) ([]byte, error)

// Load reads a blueprint in either language and returns it with its warnings. The
// error holds every problem that does not depend on inputs. An error of the
// Catalog is returned as it is.
func Load(source Source) (*Blueprint, Problems, error) {
	r := report.New(source.File)
	b := &Blueprint{file: source.File}
	l := newLoader(source.Catalog, r)
	switch entry := l.open(source); {
	case entry == nil:
	case entry.file.TOSCA:
		l.follow(entry, 0)
		if l.failure != nil {
			return nil, nil, l.failure
		}
		readTOSCA(l, b)
	default:
		document.WarnOfLostDigits(entry.root, r)
		readDSL(entry.root, b, r)
	}
	b.ordered = order(b.nodes, r)
	rehearse(b, r)
	if err := r.Err(); err != nil {
		return nil, r.Warnings(), err
	}
	warnings := r.Warnings()
	b.warned = make(map[Problem]bool, len(warnings))
	for _, warning := range warnings {
		b.warned[warning] = true
	}
	return b, warnings, nil
}

// Parse is Load for YAML or a CSAR that stands alone. file only labels positions.
func Parse(file string, source []byte) (*Blueprint, Problems, error) {
	return Load(Source{File: file, Content: source})
}

// IsTOSCA reports whether the blueprint is in TOSCA's Simple Profile. Only such a one may have no nodes.
func (b *Blueprint) IsTOSCA() bool { return len(b.ordered) == 0 || b.ordered[0].tosca != nil }

// Plan applies inputs, which are JSON values with json.Number for numbers. Its
// warnings add to those of Parse. No problem quotes the value of an input.
func (b *Blueprint) Plan(inputs map[string]any) (*plan.Plan, Problems, error) {
	r := report.New(b.file)
	bound := bind(b.inputs, inputs, r)
	if err := r.Err(); err != nil {
		return nil, r.Warnings(), err
	}
	p := newEvaluator(b, bound, r).plan()
	if err := r.Err(); err != nil {
		return nil, r.Warnings(), err
	}
	// What is tolerated in a generated package is found again on each evaluation.
	return p, slices.DeleteFunc(r.Warnings(), func(w Problem) bool { return b.warned[w] }), nil
}
