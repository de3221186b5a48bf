package policyengine

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/gin-gonic/gin"
	"go.yaml.in/yaml/v4"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/internal/yamlfile"
)

const maxYAMLBytes = 2 << 20

// readYAML returns the body as JSON, or nil if there is none.
func readYAML(c *gin.Context) ([]byte, error) {
	source, err := io.ReadAll(http.MaxBytesReader(c.Writer, c.Request.Body, maxYAMLBytes))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return nil, web.Errorf(http.StatusRequestEntityTooLarge, "the request body is over the limit of %d MiB for YAML; send JSON", maxYAMLBytes>>20)
	} else if err != nil {
		return nil, badRequest("the request body could not be read: %v", err)
	}
	root, syntax := yamlfile.Read(source)
	if syntax != nil {
		return nil, badRequest("the request body is not valid YAML: %v", syntax)
	}
	if root == nil {
		return nil, nil
	}
	content, err := appendJSON(nil, root, 0)
	if err != nil {
		return nil, badRequest("the request body cannot be read: %v", err)
	}
	return content, nil
}

// appendJSON keeps the order of members and the digits of numbers, which decoding into a map would lose.
func appendJSON(out []byte, node *yaml.Node, depth int) (_ []byte, err error) {
	if depth > yamlfile.MaxDepth || len(out) > maxRequestBytes {
		return nil, fmt.Errorf("line %d: with aliases written out, it is over the limit of %d levels or %d MiB", node.Line, yamlfile.MaxDepth, maxRequestBytes>>20)
	}
	switch node.Kind {
	case yaml.AliasNode:
		return appendJSON(out, node.Alias, depth)
	case yaml.MappingNode:
		return appendObject(out, node, depth)
	case yaml.SequenceNode:
		out = append(out, '[')
		for i, item := range node.Content {
			if i > 0 {
				out = append(out, ',')
			}
			if out, err = appendJSON(out, item, depth+1); err != nil {
				return nil, err
			}
		}
		return append(out, ']'), nil
	default:
		return appendScalar(out, node)
	}
}

func appendObject(out []byte, node *yaml.Node, depth int) (_ []byte, err error) {
	out = append(out, '{')
	seen := map[string]bool{}
	for i := 0; i < len(node.Content); i += 2 {
		key := node.Content[i]
		if key.Kind != yaml.ScalarNode || key.ShortTag() == "!!merge" || seen[key.Value] {
			return nil, fmt.Errorf("line %d: a key must be plain text, not << and not repeated", key.Line)
		}
		seen[key.Value] = true
		if i > 0 {
			out = append(out, ',')
		}
		if out, err = appendJSON(append(append(out, quote(key.Value)...), ':'), node.Content[i+1], depth+1); err != nil {
			return nil, err
		}
	}
	return append(out, '}'), nil
}

func appendScalar(out []byte, node *yaml.Node) ([]byte, error) {
	var value any = node.Value
	switch node.ShortTag() {
	case "!!int", "!!float", "!!bool", "!!null":
		if digits, err := json.Marshal(json.Number(node.Value)); err == nil && node.Value != "" {
			return append(out, digits...), nil
		}
		value = nil
		if node.Decode(&value) != nil {
			return nil, fmt.Errorf("line %d: the value does not fit its tag", node.Line)
		}
	}
	content, err := json.Marshal(value)
	if err != nil {
		return nil, fmt.Errorf("line %d: JSON has no such number; put it in quotes", node.Line)
	}
	return append(out, content...), nil
}
