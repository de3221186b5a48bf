package nodes

import (
	"cmp"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/plan"
)

const (
	defaultPollInterval = time.Second
	defaultPollTimeout  = 10 * time.Minute
)

// CallName names an operation within its node, as in "create" or "provider_service.add_target".
func CallName(call plan.Call) string {
	if call.Requirement == "" {
		return call.Operation
	}
	return call.Requirement + "." + call.Operation
}

// WithDefaultURL aims a call that gives no url at the controller of the node's provider.
func WithDefaultURL(node plan.Node, call plan.Call) plan.Call {
	if len(node.Needs) == 0 || call.Inputs["url"] != nil {
		return call
	}
	need := node.Needs[max(0, slices.IndexFunc(node.Needs, func(n plan.Need) bool { return n.Name == call.Requirement }))]
	call.Inputs = merge(call.Inputs, map[string]any{
		"url": map[string]any{plan.GetAttribute: []any{plan.Self, need.Name, homing.ControllerAttribute}},
	})
	return call
}

// DecodeCall reads the inputs of an http operation. The result has no Key yet,
// and its paths have controller.Unknown for what is not evaluated yet.
func DecodeCall(call plan.Call) (controller.Request, Findings) {
	var findings Findings
	inputs := field{path: CallName(call), value: call.Inputs, findings: &findings}
	method, poll := inputs.get("method"), inputs.section("poll")
	r := controller.Request{
		Method: cmp.Or(strings.ToUpper(method.text()), defaultMethod(call.Operation)),
		URL:    inputs.get("url").text(), Path: inputs.get("path").segments(),
		Query: inputs.section("query").texts(), Headers: inputs.section("headers").texts(), Body: call.Inputs["body"],
		Poll: controller.Poll{
			Field: poll.get("field").text(), Done: poll.get("done").words(), Failed: poll.get("failed").words(), Path: poll.get("path").segments(),
			Interval: poll.get("interval").seconds(defaultPollInterval), Timeout: poll.get("timeout").seconds(defaultPollTimeout),
		},
	}
	if !slices.Contains([]string{http.MethodGet, http.MethodPost, http.MethodPut, http.MethodPatch, http.MethodDelete}, r.Method) {
		method.mustBe("GET, POST, PUT, PATCH or DELETE")
	}
	if r.URL == "" && !inputs.get("url").deferred() {
		findings.Problemf("%s has nowhere to go: give it a url, or give its provider a %s", inputs.path, homing.ControllerAttribute)
	}
	if (poll.get("field").value == nil) != (poll.get("done").value == nil) {
		poll.mustBe("given both field and done, or neither")
	}
	if plan.ReadsSecret([]any{call.Inputs["url"], call.Inputs["path"], poll.value}) {
		findings.Problemf("the url, path and poll of %s cannot come from get_secret, since they are shown in clear (use headers)", inputs.path)
	}
	inputs.warnOfOthers("method", "url", "path", "query", "headers", "body", "poll")
	poll.warnOfOthers("field", "done", "failed", "path", "interval", "timeout")
	return r, findings
}

func defaultMethod(operation string) string {
	if operation == "delete" {
		return http.MethodDelete
	}
	return http.MethodPost
}

// segments refuses an empty one, with which a delete would go to the whole collection.
func (f field) segments() (segments []string) {
	if f.deferred() {
		return []string{controller.Unknown}
	}
	if path, isText := f.value.(string); isText && path != "" {
		if segments = strings.Split(strings.TrimPrefix(path, "/"), "/"); slices.Contains(segments, "") {
			f.mustBe("without an empty segment or a slash at its end")
		}
		return segments
	}
	for _, item := range f.items() {
		segments = append(segments, item.requiredText())
	}
	return segments
}

// words reads a list of texts, or a single one.
func (f field) words() (words []string) {
	if _, isList := f.value.([]any); !isList && !f.absent() {
		return []string{f.text()}
	}
	for _, item := range f.items() {
		words = append(words, item.text())
	}
	return words
}

func (f field) warnOfOthers(known ...string) {
	members, _ := f.value.(map[string]any)
	for _, name := range slices.Sorted(maps.Keys(members)) {
		if !f.deferred() && !slices.Contains(known, name) {
			f.findings.Warningf("%s.%s has no effect: only %s are read", f.path, name, strings.Join(known, ", "))
		}
	}
}
