package nodes

import "strings"

// decodePolicyScript refuses nothing: without a script, a component can still ask config binding.
func decodePolicyScript(f field) string {
	if _, isMap := f.value.(map[string]any); !isMap && f.value != nil && f.value != "" {
		f.findings.Warningf("%s is ignored: it is not a map with trigger_type and script_path", f.path)
	}
	trigger, script := f.get("trigger_type"), f.get("script_path")
	if len(f.texts()) == 0 || trigger.deferred() {
		return ""
	}
	kind, _ := trigger.value.(string)
	if !strings.EqualFold(strings.TrimSpace(kind), "docker") {
		f.findings.Warningf("%s is ignored: its trigger_type is not docker, so no script runs when policies change", f.path)
		return ""
	}
	path, _ := script.value.(string)
	if path = strings.TrimSpace(path); path == "" && !script.deferred() {
		f.findings.Warningf("%s is ignored: it has no script_path to run when policies change", f.path)
	}
	return path
}
