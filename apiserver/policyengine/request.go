package policyengine

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
)

const (
	maxRequestBytes = 16 << 20 // a config of 8 MiB, quoted
	maxItems        = 1000     // policies, types or deployments in one request
)

// read decodes a JSON or YAML body. Members that are not known are overlooked: CLAMP's client sends dozens.
func read(c *gin.Context, request any) error {
	var (
		content []byte
		err     error
	)
	if strings.HasSuffix(strings.ToLower(c.ContentType()), "yaml") {
		content, err = readYAML(c)
	} else {
		content, err = web.ReadJSON(c, maxRequestBytes)
	}
	if err != nil {
		return err
	}
	if content == nil {
		return badRequest("the request needs a body")
	}
	return decode(content, request, "the request body")
}

func decode(content []byte, target any, what string) error {
	err := json.Unmarshal(content, target)
	if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		wanted := map[reflect.Kind]string{reflect.String: "a string", reflect.Bool: "true or false", reflect.Slice: "a list"}
		if mismatch.Field != "" {
			what = mismatch.Field + " in " + what
		}
		return badRequest("%s must be %s", what, cmp.Or(wanted[mismatch.Type.Kind()], "an object"))
	}
	return err
}

func checkCount(count int, what string) error {
	if count == 0 || count > maxItems {
		return badRequest("the request must have 1 to %d %s", maxItems, what)
	}
	return nil
}

// version is written as text or as a number.
type version string

func (v *version) UnmarshalJSON(content []byte) error {
	var number json.Number
	if json.Unmarshal(content, &number) == nil {
		*v = version(number)
		return nil
	}
	return json.Unmarshal(content, (*string)(v))
}

// named holds definitions by name. TOSCA writes them as an object, or as a list of objects.
type named []definition

type definition struct {
	name    string
	content json.RawMessage
}

func (n *named) UnmarshalJSON(content []byte) error {
	var objects []map[string]json.RawMessage
	if content[0] != '[' {
		content = slices.Concat([]byte("["), content, []byte("]"))
	}
	if err := json.Unmarshal(content, &objects); err != nil {
		return err
	}
	for _, object := range objects {
		for _, name := range slices.Sorted(maps.Keys(object)) {
			*n = append(*n, definition{name, object[name]})
		}
	}
	return nil
}

func (n named) byName() map[string]json.RawMessage {
	object := map[string]json.RawMessage{}
	for _, d := range n {
		object[d.name] = d.content
	}
	return object
}
