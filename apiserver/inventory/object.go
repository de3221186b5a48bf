package inventory

import (
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
)

// object reads a request body field by field. Decoding into a struct would stop
// at the first problem, and ignore the case of names.
type object struct {
	prefix   string
	unread   map[string]json.RawMessage
	problems *problems
}

func readObject(c *gin.Context, maxBytes int64, otherTypes ...string) (*object, error) {
	body, err := web.ReadJSON(c, maxBytes, otherTypes...)
	if err != nil {
		refused := web.Explain(c, err)
		if refused.Status == http.StatusBadRequest {
			return nil, badRequest(refused.Status, unprocessable+refused.Message)
		}
		return nil, badRequest(refused.Status, refused.Message)
	}
	o := &object{problems: &problems{}}
	if body != nil && json.Unmarshal(body, &o.unread) != nil {
		return nil, badRequest(http.StatusBadRequest, unprocessable+"the request body must be an object")
	}
	return o, nil
}

func (o *object) has(name string) bool { return o.unread[name] != nil }

// take decodes a field into target, which an absent or null field leaves alone.
// It reports whether the field is of the right kind.
func (o *object) take(name, kind string, target any) bool {
	value, present := o.unread[name]
	delete(o.unread, name)
	if present && json.Unmarshal(value, target) != nil {
		o.problems.addMalformed("%s%s must be %s", o.prefix, name, kind)
		return false
	}
	return true
}

func (o *object) text(name string, maxBytes int) (value string) {
	if o.take(name, "a string", &value) && value == "" {
		o.problems.add("%s%s may not be empty", o.prefix, name)
	}
	o.problems.checkText(o.prefix+name, value, maxBytes)
	return value
}

func (o *object) optionalText(name string, maxBytes int) (value *string) {
	if o.take(name, "a string", &value) && value != nil {
		o.problems.checkText(o.prefix+name, *value, maxBytes)
	}
	return value
}

func (o *object) integer(name string) int64 {
	var value *int64
	if !o.take(name, "a 64-bit integer", &value) {
		return 0
	}
	if value == nil {
		o.problems.add("%s%s may not be null", o.prefix, name)
		return 0
	}
	return *value
}

// list returns the elements of a field, which are nil if it is absent or null.
func (o *object) list(name string) (elements []json.RawMessage, ok bool) {
	if !o.take(name, "a list", &elements) {
		return nil, false
	}
	if len(elements) > maxListLength {
		o.problems.add("%s%s may not have more than %d entries", o.prefix, name, maxListLength)
		return nil, false
	}
	return elements, true
}

// texts keeps apart a list that is absent, for which it returns nil, and one that is empty.
func (o *object) texts(name string) []string {
	elements, _ := o.list(name)
	if elements == nil {
		return nil
	}
	values := make([]string, len(elements))
	for i, element := range elements {
		path := fmt.Sprintf("%s%s[%d]", o.prefix, name, i)
		if string(element) == "null" || json.Unmarshal(element, &values[i]) != nil {
			o.problems.addMalformed("%s must be a string", path)
		}
		o.problems.checkText(path, values[i], maxTextBytes)
	}
	return values
}

// objects reads a list that may not be empty.
func (o *object) objects(name string) []*object {
	elements, ok := o.list(name)
	if ok && len(elements) == 0 {
		o.problems.add("%s%s may not be empty", o.prefix, name)
	}
	var objects []*object
	for i, element := range elements {
		path := fmt.Sprintf("%s%s[%d]", o.prefix, name, i)
		child := &object{prefix: path + ".", problems: o.problems}
		if json.Unmarshal(element, &child.unread) != nil {
			o.problems.addMalformed("%s must be an object", path)
			continue
		}
		objects = append(objects, child)
	}
	return objects
}

// done reports the fields that nothing has asked for.
func (o *object) done() {
	for _, name := range slices.Sorted(maps.Keys(o.unread)) {
		o.problems.addMalformed("%q is not a known field", o.prefix+name)
	}
}
