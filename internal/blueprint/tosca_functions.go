package blueprint

import (
	"encoding/json"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	join               = "join"
	token              = "token"
	getOperationOutput = "get_operation_output"
	getArtifact        = "get_artifact"
	getNodesOfType     = "get_nodes_of_type"
	// spacedGetInput is a slip that real packages have.
	spacedGetInput = "get input"
)

func (c call) inTOSCA() bool { return c.at.File != nil && c.at.File.TOSCA }

// onlyInTOSCA recognises the functions that Cloudify lacks. A join or a token that holds no list is data.
func (c call) onlyInTOSCA() bool {
	switch c.function {
	case join, token:
		return c.inTOSCA() && c.argument.Kind == document.List
	case getOperationOutput, getArtifact, getNodesOfType, spacedGetInput:
		return c.inTOSCA()
	}
	return false
}

// spellAsYAML keeps null and booleans from being joined as Python spells them, which only Cloudify's blueprints expect.
func spellAsYAML(parts []any) {
	for i, part := range parts {
		switch part := part.(type) {
		case nil:
			parts[i] = ""
		case bool:
			parts[i] = strconv.FormatBool(part)
		}
	}
}

func (e *evaluator) join(c call, in scope) any {
	argument, known := e.known(c.argument, in)
	if !known {
		return e.standIn
	}
	arguments, _ := argument.([]any)
	if len(arguments) == 1 {
		arguments = append(arguments, "")
	}
	first, _ := plan.At(arguments, []any{json.Number("0")})
	items, isList := first.([]any)
	if len(arguments) != 2 || !isList {
		return e.failf(c.at, "join takes a list whose length is known before the install, and optionally a delimiter")
	}
	parts, delimiterBytes := []any{}, len(plan.Text(arguments[1]))
	for i, item := range items {
		if !e.Spend(c.at, delimiterBytes) {
			return e.unknown()
		}
		if i > 0 {
			parts = append(parts, arguments[1])
		}
		parts = append(parts, item)
	}
	if spellAsYAML(parts); plan.Deferred(parts) {
		return map[string]any{plan.Concat: parts}
	}
	return plan.Text(parts...)
}

func (e *evaluator) token(c call, in scope) any {
	argument, known := e.known(c.argument, in)
	if !known {
		return e.standIn
	}
	arguments, _ := argument.([]any)
	if len(arguments) != 3 || plan.Deferred(arguments) {
		return e.failf(c.at, "token takes text, the characters that divide it, and an index, all known before the install")
	}
	dividers := map[rune]bool{}
	for _, r := range plan.Text(arguments[1]) {
		dividers[r] = true
	}
	tokens := strings.FieldsFunc(plan.Text(arguments[0]), func(r rune) bool { return dividers[r] })
	i, found := plan.Index(arguments[2], len(tokens))
	if !found {
		return e.failf(c.at, "token: the text has no part at that index")
	}
	return tokens[i]
}
