package blueprint

import (
	"slices"
	"strings"

	"github.com/loopwright/loopwright/internal/blueprint/internal/document"
	"github.com/loopwright/loopwright/internal/blueprint/internal/report"
	"github.com/loopwright/loopwright/internal/plan"
)

// This file warns of likely mistakes that Cloudify accepts in silence.

// warnOfNearCall looks at a map that is data for signs that it was meant as a function.
func (e *evaluator) warnOfNearCall(v *document.Value) {
	ipv6Port := v.Fields.Len() == 2 && v.Get(plan.Concat) != nil && v.Get("ipv6") != nil
	if !e.rehearsing() || ipv6Port || v.At == (report.Position{}) {
		return
	}
	for key, field := range v.All() {
		switch {
		case isFunction(key):
			e.Warnf(field.KeyAt, "%s has other keys beside it, so it is plain data and is not evaluated (check the indentation)", key)
		case v.Fields.Len() > 1:
		case inLaterCloudify(key):
			e.Warnf(field.KeyAt, "%s is not a function of this version of the language, so it is plain data", key)
		case strings.HasPrefix(strings.ToLower(key), "get"):
			// In {get_input:name} the missing space makes it all one key.
			name, _, _ := strings.Cut(key, ":")
			hint := e.Hint(name, slices.Values(functionNames()))
			if isFunction(name) {
				hint = " (put a space after the colon)"
			}
			if hint != "" {
				e.Warnf(field.KeyAt, "%q is not a function, so it is plain data%s", key, hint)
			}
		}
	}
}

func inLaterCloudify(key string) bool {
	switch key {
	case "get_attributes_list", "get_attributes_dict", "get_environment_capability", "get_group_capability",
		"get_label", "get_sys", "get_consumers",
		"string_find", "string_replace", "string_split", "string_lower", "string_upper":
		return true
	}
	return false
}

// warnOfMistypedResults checks what functions gave to typed properties. Text
// that spells a value of the right type passes, as those who read a plan accept it.
func (e *evaluator) warnOfMistypedResults(written *document.Value, results map[string]any, d *definition, noun string, owner *subject) {
	for name, field := range written.All() {
		p, result := d.properties.Get(name), results[name]
		if p == nil || p.kind() == "" || result == nil {
			continue
		}
		if _, isCall := asCall(field.Value); !isCall {
			if fields, ok := result.(map[string]any); ok && p.data != nil {
				e.warnOfMistypedResults(field.Value, fields, p.data, "field", owner.part(noun, name))
			}
			continue
		}
		got := document.FromPlain(result)
		if !p.admits(got.Kind) && !plan.Deferred(result) && document.Convert(got.Text, p.kind()) == nil {
			e.Warnf(field.Value.At, "%s should be %s, but this function gives %s", owner.part(noun, name), p.kind(), got.Kind)
		}
	}
}

// warnOfMisplacedProbe looks for keys of docker_config that nothing will read.
func warnOfMisplacedProbe(dockerConfig *document.Value, r *report.Report) {
	read := []string{"healthcheck", "livehealthcheck", "ports", "volumes", "envs", "policy"}
	for key, field := range dockerConfig.All() {
		switch {
		case slices.Contains(read, key):
		case slices.Contains([]string{"type", "endpoint", "script", "interval", "timeout"}, key):
			r.Warnf(field.KeyAt, "%q has no effect directly in docker_config (move it under healthcheck)", key)
		default:
			if hint := r.Hint(key, slices.Values(read)); hint != "" {
				r.Warnf(field.KeyAt, "%q has no effect in docker_config%s", key, hint)
			}
		}
	}
}

// warnOfMisspeltSettings looks where a component's type lets any key through.
func warnOfMisspeltSettings(template *document.Value, r *report.Report) {
	warn := func(section *document.Value, where string, read ...string) {
		for key, field := range section.All() {
			if slices.Contains(read, key) {
				continue
			}
			if hint := r.Hint(key, slices.Values(read)); hint != "" {
				r.Warnf(field.KeyAt, "%q has no effect in %s%s", key, where, hint)
			}
		}
	}
	properties := template.Get("properties")
	warn(properties.Get("resource_config"), "resource_config", "limits", "requests")
	for _, probe := range []string{"healthcheck", "livehealthcheck"} {
		warn(properties.Get("docker_config").Get(probe), probe, "type", "endpoint", "script", "interval", "timeout")
	}
	warn(properties.Get("docker_config").Get("policy"), "docker_config.policy", "trigger_type", "script_path")
	for name, operation := range template.Get("interfaces").Get("cloudify.interfaces.lifecycle").All() {
		warn(operation.Value.Get("inputs"), "the inputs of "+name, "ports", "envs", "volumes", "max_wait", "replicas", "cleanup_image")
	}
}
