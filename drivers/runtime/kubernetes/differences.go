package kubernetes

import (
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/text"
)

// differences says, field by field, how have is not want. Fields that the API server fills in are no difference.
func differences[T copyable[T]](have, want T) []string {
	var found contrast
	found.compare("", "", contentOf(have.DeepCopy()), contentOf(want.DeepCopy()))
	return found
}

// contentOf leaves out what the cluster keeps for itself.
func contentOf(o object) map[string]any {
	fields := fieldsOf(o)
	metadata, _ := fields["metadata"].(map[string]any)
	fields["labels"], fields["annotations"] = metadata["labels"], metadata["annotations"]
	for _, key := range []string{"apiVersion", "kind", "metadata", "status"} {
		delete(fields, key)
	}
	return fields
}

// contrast collects the differences between two values of JSON's types, where nil stands for an absent field.
type contrast []string

func (c *contrast) compare(path, key string, have, want any) {
	if reflect.DeepEqual(have, want) || want == nil && isDefault(key, have) {
		return
	}
	haveMembers, haveNested := members(have)
	wantMembers, wantNested := members(want)
	_, isList := want.([]any)
	switch name := shortPath(path); {
	case have == nil:
		*c = append(*c, name+" was removed")
	case want == nil:
		*c = append(*c, name+" was added")
	case haveNested && wantNested:
		before := len(*c)
		c.compareMembers(path, haveMembers, wantMembers)
		if isList && len(*c) == before && !slices.Equal(itemKeys(have), itemKeys(want)) {
			*c = append(*c, name+" is in another order")
		}
	case strings.HasPrefix(path, ".spec.") && slices.Contains([]string{"replicas", "image", "type", "port", "nodePort"}, key):
		*c = append(*c, fmt.Sprintf("%s is %v, not %v", name, have, want))
	default: // Any other value may be a secret.
		*c = append(*c, name+" differs")
	}
}

func (c *contrast) compareMembers(path string, have, want map[string]any) {
	all := maps.Clone(have)
	maps.Copy(all, want)
	for _, step := range slices.Sorted(maps.Keys(all)) {
		c.compare(path+step, step[1:], have[step], want[step])
	}
}

// members returns what a map or a list holds, by the step that a path takes to it: ".key" or "[name]".
func members(value any) (byStep map[string]any, nested bool) {
	byStep = map[string]any{}
	switch value := value.(type) {
	case map[string]any:
		for key, member := range value {
			byStep["."+key] = member
		}
	case []any:
		for i, key := range itemKeys(value) {
			byStep["["+key+"]"] = value[i]
		}
	default:
		return nil, false
	}
	return byStep, true
}

// itemKeys calls each item of a list by its name, or by its position if it has none of its own.
func itemKeys(list any) (keys []string) {
	items, _ := list.([]any)
	taken := map[string]bool{"": true}
	for i, item := range items {
		fields, _ := item.(map[string]any)
		key, _ := fields["name"].(string)
		if taken[key] {
			key = fmt.Sprint("#", i+1)
		}
		taken[key] = true
		keys = append(keys, key)
	}
	return keys
}

func shortPath(path string) string {
	for _, obvious := range []string{".spec.template.spec.", ".spec.", "."} {
		if rest, found := strings.CutPrefix(path, obvious); found {
			return rest
		}
	}
	return path
}

// isDefault reports whether the API server gives a field of a pod this value when it is left out.
func isDefault(key string, value any) bool {
	switch key + "=" + fmt.Sprint(value) {
	case "restartPolicy=Always", "terminationGracePeriodSeconds=30", "dnsPolicy=ClusterFirst", "schedulerName=default-scheduler",
		"terminationMessagePath=/dev/termination-log", "terminationMessagePolicy=File",
		"successThreshold=1", "apiVersion=v1", "defaultMode=420", "type=":
		return true
	}
	return false
}

// inBrief puts the first few differences on one line.
func inBrief(differences []string) string {
	const shown = 3
	line := strings.Join(differences[:min(len(differences), shown)], "; ")
	if len(differences) > shown {
		line += fmt.Sprintf("; and %d more", len(differences)-shown)
	}
	return text.OneLine(line, maxProblemLength)
}
