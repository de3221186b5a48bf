package blueprint

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// Inputs is the values for Plan, and where each was written if they came from a file.
type Inputs struct {
	Values map[string]any
	file   string
	keys   map[string]report.Position
}

// ParseInputs reads an inputs file, a map in YAML or JSON, and returns it with
// its warnings. An empty file gives no inputs. file labels positions, and if it
// ends in .json only JSON is accepted.
func ParseInputs(file string, source []byte) (Inputs, Problems, error) {
	r := report.New(file)
	root := readInputsFile(file, source, r)
	if !root.Empty() && root.Kind != document.Map {
		r.Errorf(report.Start(), "an inputs file must be a map of names to values, not %s", root.Kind)
	}
	if err := r.Err(); err != nil {
		return Inputs{}, r.Warnings(), err
	}
	written := root
	if root != nil && root.At == (report.Position{}) {
		written = document.ReadYAML(source, report.New(file)) // JSON is read without positions.
	}
	inputs := Inputs{Values: map[string]any{}, file: file, keys: map[string]report.Position{}}
	for name, field := range root.All() {
		inputs.Values[name], inputs.keys[name] = field.Value.Plain(), written.Field(name).KeyAt
	}
	return inputs, r.Warnings(), nil
}

// readInputsFile tries JSON first, because YAML 1.1 misreads some of it, such as 1e3.
func readInputsFile(file string, source []byte, r *report.Report) *document.Value {
	if len(source) <= document.MaxBytes {
		root, err := document.ReadJSON(source)
		if err == nil {
			return root
		}
		if strings.EqualFold(filepath.Ext(file), ".json") {
			at := report.Start()
			if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
				// Only the message has the position, since the offset counts in text that was tidied.
				_, _ = fmt.Sscanf(err.Error(), "line %d, column %d:", &at.Line, &at.Column)
				err = syntax
			}
			r.Errorf(at, "cannot read the JSON: %v", err)
			return nil
		}
	}
	return document.ReadYAML(source, r)
}

// bind gives every declared input its value. It reports wrong types first, then
// missing inputs, then undeclared ones.
func bind(declared document.Table[*property], given map[string]any, r *report.Report) map[string]*document.Value {
	bound := make(map[string]*document.Value, declared.Len())
	defer func() { r.Input = "" }()
	var missing []string
	for name, p := range declared.All() {
		r.Input = name
		what := &subject{kind: "input", name: name}
		switch plain, isGiven := given[name]; {
		case isGiven && !leftBlank(plain, p):
			if v := readInput(plain, what, r); v != nil {
				bound[name] = conformer{Report: r}.value(fromText(v, p, what, r), p.fallback, p, what)
			}
		case p.fallback != nil:
			bound[name] = conformer{Report: r}.complete(p.fallback, p, report.Position{}, what)
		case p.required:
			missing = append(missing, name)
		default:
			bound[name] = document.FromPlain(nil)
		}
	}
	for _, name := range missing {
		r.Input = name
		r.Errorf(report.Position{}, "input %q is required", name)
	}
	for _, name := range slices.Sorted(maps.Keys(given)) {
		r.Input = name
		switch {
		case declared.Get(name) != nil:
		case addedByCLAMP(name):
			r.Warnf(report.Position{}, "input %q is ignored, as the blueprint does not declare it", name)
		default:
			r.Errorf(report.Position{}, "input %q is not declared by the blueprint%s", name, r.Hint(name, declared.Names()))
		}
	}
	return bound
}

// addedByCLAMP reports whether CLAMP sends this input to blueprints that never asked for it.
func addedByCLAMP(name string) bool {
	return slices.Contains([]string{"policy_id", "dcae_service_location", "dcae_target_type", "dcae_target_name"}, name)
}

// leftBlank recognises the "" that CLAMP sends for an input with no default.
// Where text will do, it is a value like any other.
func leftBlank(plain any, p *property) bool {
	return plain == "" && p.fallback == nil && !p.admits(document.String)
}

func readInput(plain any, what *subject, r *report.Report) *document.Value {
	encoded, err := json.Marshal(plain)
	if err != nil {
		r.Errorf(report.Position{}, "%s is not a JSON value", what)
		return nil
	}
	if !r.Spend(report.Position{}, len(encoded)) {
		return nil
	}
	v, err := document.ReadJSON(encoded)
	if err != nil {
		r.Errorf(report.Position{}, "%s nests deeper than the limit of %d levels", what, document.MaxDepth)
	}
	return v
}

// fromText undoes what CLAMP's form does to an input: any value may come back as text.
func fromText(v *document.Value, p *property, what *subject, r *report.Report) *document.Value {
	if v.Kind != document.String {
		return v
	}
	if converted := document.Convert(v.Text, p.kind()); converted != nil {
		return converted
	}
	structured := p.kind() == document.List || p.kind() == document.Map || p.fallback.Is(document.List) || p.fallback.Is(document.Map)
	trimmed := strings.TrimSpace(v.Text)
	if !structured || !strings.HasPrefix(trimmed, "{") && !strings.HasPrefix(trimmed, "[") {
		return v
	}
	decoded, err := document.ReadJSON([]byte(trimmed))
	if err != nil {
		r.Warnf(report.Position{}, "%s starts like JSON but is not valid JSON, so it is taken as text", what)
		return v
	}
	return decoded
}
