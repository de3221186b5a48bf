package document

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
)

// compose returns the YAML library's tree for the one document in source, or
// nil if there is none. Aliases are not expanded.
func compose(source []byte) (*yaml.Node, error) {
	if hasTagDirective(source) {
		return nil, errors.New("%TAG directives are not supported")
	}
	limits := loaderlimits.New(loaderlimits.DepthFunc(func(depth int, _ *yaml.DepthContext) error {
		if depth > MaxDepth {
			return errors.New(tooDeep())
		}
		return nil
	}))
	loader, err := yaml.NewLoader(bytes.NewReader(source), yaml.WithPlugin(limits))
	if err != nil {
		return nil, err
	}
	var root *yaml.Node
	for {
		var document yaml.Node
		switch err := loader.Load(&document); {
		case errors.Is(err, io.EOF):
			return root, nil
		case err != nil:
			return nil, err
		case len(document.Content) == 0 || blank(document.Content[0]):
		case root != nil:
			mark := yaml.Mark{Line: document.Line, Column: document.Column}
			return nil, yaml.NewLoadError(yaml.ComposerStage, "a second document starts here, and a file may hold only one", mark, nil)
		default:
			root = document.Content[0]
		}
	}
}

// hasTagDirective looks for what no blueprint needs, and what lets a small file
// cost the YAML library quadratic time and memory.
func hasTagDirective(source []byte) bool {
	for _, lineStart := range "\n\r\u0085\u2028\u2029\ufeff" {
		if bytes.Contains(source, []byte(string(lineStart)+"%TAG")) {
			return true
		}
	}
	return bytes.HasPrefix(source, []byte("%TAG"))
}

func blank(node *yaml.Node) bool {
	return node.Kind == yaml.ScalarNode && node.Style == 0 && node.Value == ""
}

func tooDeep() string {
	return fmt.Sprintf("values nest deeper than the limit of %d levels", MaxDepth)
}

// explain words a syntax error. It quotes nothing from the source, which may hold passwords.
func explain(err error, source []byte) (report.Position, string) {
	syntax, ok := errors.AsType[*yaml.LoadError](err)
	if !ok {
		return report.Start(), err.Error()
	}
	at := report.Position{Line: max(syntax.Mark.Line, 1), Column: max(syntax.Mark.Column, 1)}
	if syntax.Stage == yaml.ReaderStage {
		at.Line = 1 + bytes.Count(source[:min(max(syntax.Mark.Index, 0), len(source))], []byte("\n"))
	}
	switch line := lineAt(source, at.Line); {
	case strings.HasPrefix(syntax.Message, "unknown anchor"):
		return at, "this alias names no earlier anchor (put text that starts with * in quotes)"
	case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")):
		return at, "this line is indented with a tab, and YAML allows only spaces"
	case bytes.HasPrefix(line, []byte("```")):
		return at, "this line is a Markdown code fence (remove it)"
	case strings.HasPrefix(syntax.Message, "found character that cannot start"):
		return at, "unquoted text cannot start with this character (put the text in quotes)"
	case bytes.Contains(line, []byte(": {{")):
		return at, syntax.Message + " (fill in the template, or put text that starts with {{ in quotes)"
	case syntax.ContextMsg != "" && syntax.ContextMark.Line > 0:
		return at, fmt.Sprintf("%s (%s from line %d)", syntax.Message, syntax.ContextMsg, syntax.ContextMark.Line)
	}
	return at, syntax.Message
}

func lineAt(source []byte, number int) []byte {
	for line := range bytes.Lines(source) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}
