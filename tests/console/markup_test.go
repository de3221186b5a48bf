package console_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/examples"
)

const markup = `<img src=x onerror="alert(1)">`

// markupStaysText has markup name a service type, an input, a node and a policy, and be each kind of value.
func markupStaysText(t *testing.T, b *tab) {
	const policy = "a/b?c#" + markup
	shows := func(selector string) {
		t.Helper()
		b.see(selector, markup)
		assert.Zero(t, b.count("main img"), selector)
	}
	b.site.call(t, http.MethodPut, "policies/"+url.PathEscape(policy), string(examples.Policy()))
	b.site.register(t, markup, testdata(t, "markup.yaml"))

	b.visit("install")
	b.press("tbody a", markup)
	for _, selector := range []string{"h1", ".heading p", ".field label", ".field div small", "title"} {
		shows(selector)
	}
	b.fill("#deployment-id", "markup")
	b.fill("#input-0", policy)
	b.press("button", "Show the plan")
	shows(".node title")
	b.press("button.primary", "Install")
	b.see(".badges", "installed")
	shows(".events b")
	b.press(".node", markup)
	shows(".inspector")
	for _, part := range [][2]string{{"Configuration", ".key"}, {"Outputs", "td pre"}, {"Policies", "td a"}} {
		b.press(".tabs a", part[0])
		shows(part[1])
	}
	b.press("td a", policy)
	b.see("h1", policy)
	b.see("tbody a", "markup")

	b.expect("status of 404")
	b.visit("deployments/" + url.PathEscape(markup))
	b.see(".empty", "Not found")
	shows("h1")

	// They would be in the way in pictures of the lists.
	b.site.call(t, http.MethodDelete, "deployments/markup", "")
	b.site.call(t, http.MethodDelete, "policies/"+url.PathEscape(policy), "")
}
