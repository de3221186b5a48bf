package console_test

import (
	"encoding/json"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
)

func lifeOfADeployment(t *testing.T, b *tab) {
	const id = "cpu-loop.hamburg"
	installByForm(t, b, id)
	b.see("h1", id)
	b.see(".legend", "6 ready")
	b.see(".operations header", "succeeded")
	b.see(".events li.good", "alarms")
	assert.Equal(t, 6, b.count(".edge"))
	link := evaluate[string](b, "document.querySelector('.outside').getAttribute('href')")
	assert.Equal(t, b.site.deployment(t, id).Operations[0].WorkflowURL, link)
	assert.Contains(t, link, b.site.UI)
	b.review("deployment")

	b.focus(".node", "analytics")
	b.keys(kb.ArrowRight)
	b.see(".inspector", "alarms")
	b.focusIs(".node", "alarms")
	b.review("deployment-node")

	for _, part := range [][2]string{
		{"Configuration", `"threshold": 9007199254740993`}, {"Policies", policyID}, {"Revisions", "current"}, {"Outputs", "Hamburg"}, {"Resources", "analytics"},
	} {
		b.press(".tabs a", part[0])
		b.see(".stack", part[1])
		assert.NotContains(t, evaluate[string](b, "document.body.innerText"), "hunter2")
		b.review("deployment-" + strings.ToLower(part[0]))
	}
	b.visit("policies")
	b.see("tbody", "up to date")
	b.review("policies")
	b.press("a", policyID)
	b.see("h1", policyID)
	b.see("tbody", id)
	b.review("policy")

	driftAndHeal(t, b, id)
	uninstall(t, b, id)
}

func installByForm(t *testing.T, b *tab, id string) {
	b.press("a", "Install")
	b.see("tbody", "cpu-loop")
	b.review("install-types")
	b.press("a", "cpu-loop")
	b.fill("[data-input=threshold]", "many")
	b.press("button", "Show the plan")
	b.focusIs("#deployment-id", "")
	b.see(".problem", "This input is required.")
	b.see(".problem", "Enter a whole number.")
	assert.Empty(t, b.requested("/api/v1/plan"))
	b.review("install-form")

	b.fill("#deployment-id", id)
	b.fill("[data-input=site]", "Hamburg")
	b.fill("[data-input=threshold]", "9007199254740993")
	b.fill("select[data-input=tier]", "c")
	b.fill("select[data-input=verbose]", "t")
	b.fill("[data-input=password][type=password]", "hunter2")
	b.press("button", "Show the plan")
	b.see(".legend", "6 planned")
	assert.Equal(t, http.StatusNotFound, b.site.status(t, "deployments/"+id), "a plan installs nothing")
	b.review("install-plan")
	b.press("button", "Back to the inputs")
	b.press("button", "Show the plan")
	b.press("button.primary", "Install")
	b.see(".badges", "install")

	given := harness.Decode[struct{ Inputs map[string]json.RawMessage }](t, b.site.call(t, http.MethodGet, "deployments/"+id+"/configuration", ""), http.StatusOK).Inputs
	for name, want := range map[string]string{"threshold": "9007199254740993", "tier": `"core"`, "verbose": "true"} {
		assert.Equal(t, want, string(given[name]), name)
	}
}

func driftAndHeal(t *testing.T, b *tab, id string) {
	b.visit("deployments/" + id + "?tab=drift")
	b.press("button", "Check now")
	b.see(".empty", "No drift")
	b.review("deployment-no-drift")

	components := b.site.deployment(t, id).Components
	alarms := components[slices.IndexFunc(components, func(c wire.Component) bool { return c.Node == "alarms" })].Name
	running := func() []harness.Process {
		return slices.DeleteFunc(b.site.Processes(), func(p harness.Process) bool { return p.Env["HOSTNAME"] != alarms })
	}
	require.NoError(t, syscall.Kill(running()[0].PID, syscall.SIGKILL))
	harness.Until(t, "the process has ended", func() bool { return len(running()) == 0 })
	b.press("button", "Check now")
	b.see("tbody", "missing")
	b.see(".badges", "drifted")
	b.review("deployment-drift")

	b.press(".tabs a", "Overview")
	b.see(".node.warn", "alarms")

	b.press("button", "Heal")
	b.see(".operations ul a.good", "Heal")
	b.see(".badges", "ok")
	b.see(".legend", "6 ready")
	assert.Len(t, running(), 1)

	// The picture in the docs is of a deployment with a history.
	b.site.call(t, http.MethodPost, "deployments/"+id+"/update", `{"inputs": {"threshold": 80}}`)
	b.await(".operations ul a.good", "Update")
	b.press(".operations ul a", "Install")
	b.see(".operations h2", "Install")
	b.see(".events li.good", "alarms")
	evaluate[bool](b, "!document.activeElement.blur()")
	b.until("!document.querySelector('#notices p')")
	b.review("deployment-history")
}

func uninstall(t *testing.T, b *tab, id string) {
	b.press(".heading button", "Uninstall")
	b.focusIs("dialog button", "Keep it")
	b.review("uninstall-dialog")
	b.keys(kb.Tab)
	b.focusIs("dialog button", "Uninstall")
	b.keys(kb.Tab)
	b.focusIs("dialog button", "Keep it")
	b.keys(kb.Escape)
	b.focusIs(".heading button", "Uninstall")
	assert.Equal(t, "installed", b.site.deployment(t, id).State)

	b.expect("status of 404")
	b.press(".heading button", "Uninstall")
	b.press("dialog button", "Uninstall")
	b.see(".badges", "not installed")
	b.see(".events em", "undo")
	b.review("deployment-gone")
	b.press(".operations ul a", "Install")
	b.see(".operations h2", "Install")
}

func cancelAndFailure(t *testing.T, b *tab) {
	const id = "cpu-loop.bremen"
	b.site.install(t, id, "cpu-loop", harness.Inputs{"site": "Bremen", "health": "/missing"})
	b.visit("deployments/" + id)
	b.see(".node.wait", "alarms")
	// From here on, only the stream can colour the graph.
	restore := b.site.standIn(t, "deployments/"+id, neverAnswer)
	b.see(".node.good[data-name=archive]", "done")
	b.see(".node.busy", "analytics")
	colour := func(node string) string {
		return evaluate[string](b, "getComputedStyle(document.querySelector('[data-name=%s] rect')).stroke", node)
	}
	assert.Len(t, map[string]bool{colour("archive"): true, colour("analytics"): true, colour("alarms"): true}, 3)
	b.review("deployment-installing")

	b.press("button", "Cancel install")
	b.press("dialog button", "Cancel the install")
	b.see(".callout.bad", "cancelled by token:operator")
	b.see(".node.undo", "collector")
	restore()
	b.do(chromedp.Reload())
	b.await(".badges", "failed")
	assert.Zero(t, b.count(".node.good, .node.busy"))

	b.site.install(t, "cpu-loop.kiel", "cpu-loop", harness.Inputs{"site": "Kiel", "health": "/missing", "max_wait": 4})
	b.visit("deployments/cpu-loop.kiel")
	b.await(".badges", "failed")
	b.see(".callout.bad", b.site.deployment(t, "cpu-loop.kiel").Operations[0].Cause)
	b.see(".node.bad", "analytics")
	b.see(".events li.bad", "analytics")
	b.see(".events li:has(em.undo)", "collector")
	b.review("deployment-failed")
}
