package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/preview"
	"github.com/loopwright/loopwright/internal/wire"
)

func withInputs(cmd *cobra.Command) *cobra.Command {
	cmd.Flags().StringArray("input", nil, "one input as `name=value`, which wins over --inputs; may be repeated")
	cmd.Flags().StringArrayP("inputs", "i", nil, "`file` of input values, in YAML or JSON; may be repeated, and the last wins")
	completeFlag(cmd, "input", inputNames("="))
	return cmd
}

// givenInputs are those of a command line, before it is known what the blueprint declares.
type givenInputs struct {
	fromFiles map[string]any
	typed     map[string]string
}

// readInputs takes the command's arguments only to see whether one of them is standard input too.
func (s *session) readInputs(ctx context.Context, args []string) (givenInputs, error) {
	given := givenInputs{fromFiles: map[string]any{}, typed: map[string]string{}}
	for _, pair := range s.repeated("input") {
		name, value, found := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !found || name == "" || !utf8.ValidString(pair) {
			return given, Usagef("each --input must be name=value, in UTF-8; a file goes under --inputs")
		}
		given.typed[name] = value
	}
	files := s.repeated("inputs")
	if err := CheckFiles(slices.Concat(args, files)); err != nil {
		return given, err
	}
	for _, file := range files {
		name, content, err := s.readFile(ctx, file, blueprint.MaxBytes)
		if err != nil {
			return given, err
		}
		values, err := s.parseMap(name, content)
		if err != nil {
			return given, err
		}
		maps.Copy(given.fromFiles, values)
	}
	return given, nil
}

// readFile is ReadFile that refuses what is over the limit, and that Ctrl-C ends.
func (s *session) readFile(ctx context.Context, path string, limit int64) (name string, content []byte, err error) {
	file, err := interruptibly(ctx, func() (file blueprint.Source, err error) {
		file.File, file.Content, err = ReadFile(s.cmd, path, limit)
		return file, err
	})
	if err == nil && int64(len(file.Content)) > limit {
		err = fmt.Errorf("%s is larger than the limit of %d MiB", file.File, limit>>20)
	}
	return file.File, file.Content, err
}

// parseMap reads YAML or JSON, and reports what is wrong with it.
func (s *session) parseMap(file string, content []byte) (map[string]any, error) {
	inputs, warnings, err := blueprint.ParseInputs(file, content)
	problems, invalid := errors.AsType[blueprint.Problems](err)
	Report(s.cmd, preview.Verdict{Problems: problems, Warnings: warnings})
	if invalid {
		return nil, ErrReported
	}
	return inputs.Values, err
}

func (g givenInputs) values(declared []wire.Input) (map[string]any, error) {
	values := maps.Clone(g.fromFiles)
	for _, name := range slices.Sorted(maps.Keys(g.typed)) {
		var input wire.Input
		if i := slices.IndexFunc(declared, func(d wire.Input) bool { return d.Name == name }); i >= 0 {
			input = declared[i]
		}
		var err error
		if values[name], err = interpret(g.typed[name], input); err != nil {
			return nil, Usagef("--input %s is neither JSON nor YAML: %v", name, err)
		}
	}
	return values, nil
}

// commaLists warns of values that look like Helm's a=1,b=2.
func (g givenInputs) commaLists(declared []wire.Input) (warnings []string) {
	for _, name := range slices.Sorted(maps.Keys(g.typed)) {
		if slices.ContainsFunc(declared, func(d wire.Input) bool { return strings.Contains(g.typed[name], ","+d.Name+"=") }) {
			warnings = append(warnings, "all after "+name+"= is one value: give each input its own --input")
		}
	}
	return warnings
}

// interpret makes of typed text the kind of value that the input's type asks for, or else its default.
// Text that does not spell such a value stays text, and the server converts or refuses it.
func interpret(typed string, input wire.Input) (any, error) {
	trimmed := strings.TrimSpace(typed)
	bracketed := strings.HasPrefix(trimmed, "[") || strings.HasPrefix(trimmed, "{")
	switch kindOf(input) {
	case "string", "regex":
		return typed, nil
	case "integer", "float", "boolean":
		var value any
		if json.Valid([]byte(trimmed)) && apiclient.Unmarshal([]byte(trimmed), &value) == nil && value != nil {
			return value, nil
		}
	case "list", "dict", "map":
		if bracketed || strings.HasPrefix(trimmed, "- ") || strings.Contains(trimmed, ": ") {
			return parseValue(typed)
		}
	default:
		if bracketed {
			return parseValue(typed)
		}
	}
	return typed, nil
}

func kindOf(input wire.Input) string {
	if input.Type != "" {
		return input.Type
	}
	switch input.Default.(type) {
	case string:
		return "string"
	case json.Number, int, int64, float64:
		return "float"
	case bool:
		return "boolean"
	case []any, map[string]any:
		return "list"
	}
	return ""
}

// parseValue makes an inputs file of one value, so that the same rules and limits apply.
func parseValue(typed string) (any, error) {
	document := "value:\n  " + strings.ReplaceAll(typed, "\n", "\n  ")
	if json.Valid([]byte(typed)) {
		document = `{"value": ` + typed + "}"
	}
	inputs, _, err := blueprint.ParseInputs("--input", []byte(document))
	if problems, invalid := errors.AsType[blueprint.Problems](err); invalid {
		return nil, errors.New(problems[0].Message)
	}
	return inputs.Values["value"], err
}
