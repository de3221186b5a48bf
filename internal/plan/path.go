package plan

import (
	"encoding/json"
	"strconv"
)

// At follows a path of map keys and list indexes into value. It reports false
// if the path leads nowhere.
func At(value any, path []any) (any, bool) {
	for _, step := range path {
		found := false
		switch container := value.(type) {
		case map[string]any:
			value, found = container[Text(step)]
		case []any:
			var i int
			if i, found = Index(step, len(container)); found {
				value = container[i]
			}
		}
		if !found {
			return nil, false
		}
	}
	return value, true
}

// Index reads one step of a path as a place in a list of the given length.
// Negative numbers count from the end.
func Index(step any, length int) (int, bool) {
	number, _ := step.(json.Number)
	i, err := strconv.Atoi(string(number))
	if i < 0 {
		i += length
	}
	return i, err == nil && 0 <= i && i < length
}
