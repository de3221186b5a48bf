// Package yamlfile reads YAML as people save and paste it, and says where and
// why it cannot.
package yamlfile

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/loopwright/loopwright/internal/text"
)

// MaxDepth is how deep values may nest.
const MaxDepth = 100

// SyntaxError is a file that cannot be read. It quotes nothing from the file, which may hold passwords.
type SyntaxError struct {
	Line, Column int
	Message      string
}

func (e *SyntaxError) Error() string { return fmt.Sprintf("%d:%d: %s", e.Line, e.Column, e.Message) }

// Read returns the tree of the one document in a file, or nil if there is none.
// Aliases are not expanded.
func Read(source []byte) (*yaml.Node, *SyntaxError) {
	source, err := text.UTF8(source)
	if err != nil {
		return nil, &SyntaxError{Line: 1, Column: 1, Message: err.Error()}
	}
	root, err := composePasted(source)
	if err != nil {
		return nil, explain(err, source)
	}
	return root, nil
}

func compose(source []byte) (*yaml.Node, error) {
	if hasTagDirective(source) {
		return nil, errors.New("%TAG directives are not supported")
	}
	limits := loaderlimits.New(loaderlimits.DepthFunc(func(depth int, _ *yaml.DepthContext) error {
		if depth > MaxDepth {
			return fmt.Errorf("values nest deeper than the limit of %d levels", MaxDepth)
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

// hasTagDirective looks for what no file of ours needs, and what lets a small file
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

func explain(err error, source []byte) *SyntaxError {
	explained := &SyntaxError{Line: 1, Column: 1, Message: err.Error()}
	if syntax, ok := errors.AsType[*yaml.LoadError](err); ok {
		explained.Line, explained.Column = max(syntax.Mark.Line, 1), max(syntax.Mark.Column, 1)
		if syntax.Stage == yaml.ReaderStage {
			explained.Line = 1 + bytes.Count(source[:min(max(syntax.Mark.Index, 0), len(source))], []byte("\n"))
		}
		explained.Message = advice(syntax, spaced(lineAt(source, explained.Line)))
		if explained.Message == "" {
			explained = cmp.Or(findMisprint(syntax, source), explained)
		}
		explained.Message = cmp.Or(explained.Message, parserMessage(syntax))
	}
	explained.Message = "cannot read the YAML: " + explained.Message
	return explained
}

// advice explains the failures whose cause is plain from their line, and returns "" for others.
func advice(syntax *yaml.LoadError, line []byte) string {
	switch {
	case strings.HasPrefix(syntax.Message, "unknown anchor"):
		return "this alias names no earlier anchor (put text that starts with * in quotes)"
	case bytes.HasPrefix(bytes.TrimLeft(line, " "), []byte("\t")):
		return "this line is indented with a tab, and YAML allows only spaces"
	case bytes.HasPrefix(line, []byte("```")):
		return "this line is a Markdown code fence (remove it)"
	case strings.HasPrefix(syntax.Message, "found character that cannot start"):
		return "unquoted text cannot start with this character (put the text in quotes)"
	case bytes.Contains(line, []byte(": {{")):
		return syntax.Message + " (fill in the template, or put text that starts with {{ in quotes)"
	}
	return ""
}

func parserMessage(syntax *yaml.LoadError) string {
	switch {
	case strings.HasPrefix(syntax.Message, "mapping values are not allowed"):
		return syntax.Message + " (check this line's indentation, or put text that holds a colon in quotes)"
	case syntax.ContextMsg != "" && syntax.ContextMark.Line > 0:
		return fmt.Sprintf("%s (%s from line %d)", syntax.Message, syntax.ContextMsg, syntax.ContextMark.Line)
	}
	return syntax.Message
}

func lineAt(source []byte, number int) []byte {
	for line := range bytes.Lines(source) {
		if number--; number == 0 {
			return line
		}
	}
	return nil
}
