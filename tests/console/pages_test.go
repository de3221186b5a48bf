package console_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/tests/harness"
)

func emptySite(_ *testing.T, b *tab) {
	for page, text := range map[string]string{
		"deployments": "No deployments yet", "install": "No service types yet", "policies": "No policies yet", "machines": "No machines", "providers": "No providers yet",
	} {
		b.visit(page)
		b.see(".empty", text)
		b.review("empty-" + page)
	}
	b.expect("status of 404")
	for page, text := range map[string]string{"deployments/nothing": "Not found", "policies/..": "cannot ask", "%": "Nothing is at this address"} {
		b.visit(page)
		b.see(".empty", text)
	}
}

func machinesAndPools(t *testing.T, b *tab) {
	b.site.install(t, "build-host", "build-host", nil)
	b.visit("deployments/build-host")
	b.see(".legend", "1 ready")
	b.see(".events li.warn:has(em)", "retry")
	assert.Zero(t, b.count(".heading button"), "a viewer is offered no change")
	assert.Equal(t, "OverviewOutputsResourcesDrift", evaluate[string](b, "document.querySelector('.tabs').textContent"))
	b.visit("install")
	b.see(".empty", "Your role may not install")

	b.site.install(t, "build-host.west", "build-host", harness.Inputs{"cloud": "west"})
	b.visit("deployments/build-host.west")
	b.await(".callout", "No worker serves machines:west")
	b.review("deployment-waiting")
	b.press(".callout a", "worker pools")
	b.see("tr:has(.badge.good)", "worker-1")
	b.await("tr:has(.badge.bad):has([role=meter]:not([aria-valuenow='0']))", "machines:west")
	b.see(".callout", "--pools machines:west")
	b.review("pools")

	b.visit("machines?state=all")
	b.see("tr:has(.badge.good)", "build-host")
	b.see("tr:has(.badge.idle)", "released")
	b.review("machines")
}

func providers(t *testing.T, b *tab) {
	b.site.register(t, "vcpe-types.yaml", examples.VCPETypes())
	b.site.register(t, "vcpe-multiplexer", examples.Multiplexer())
	b.site.register(t, "vcpe-customer", examples.Customer())
	b.site.install(t, "mux-hamburg", "vcpe-multiplexer", nil)
	b.site.awaitInstalled(t, "mux-hamburg")

	b.visit("install/" + b.site.typeID("vcpe-customer"))
	b.fill("#deployment-id", "home-bremen")
	b.press("button", "Show the plan")
	b.see("td a", "mux-hamburg")
	b.review("install-plan-homing")
	b.press("button.primary", "Install")
	b.see(".badges", "installed")

	for town, capacity := range map[string]string{"Munich": `, "capacity": 200`, "Kiel": ""} {
		b.site.call(t, http.MethodPut, "providers/firewall-"+strings.ToLower(town), fmt.Sprintf(`{"type": "vcpe.service.Firewall", "location": {"name": %q}%s}`, town, capacity))
	}
	b.visit("providers")
	b.see(".gauge:has(rect[width='50%'])", "1 of 2 tunnels")
	b.see(".gauge:has(rect[width='0%'])", "0 of 200 shares")
	b.see(".gauge", "no limit")
	b.review("providers")

	b.site.install(t, "home-kiel", "vcpe-customer", nil)
	b.press("a", "mux-hamburg")
	b.await("tbody", "home-kiel")
	b.see(".gauge.bad", "2 of 2 tunnels, full")
	b.review("provider")

	b.expect("status of 409")
	b.press(".facts a", "mux-hamburg")
	b.press(".heading button", "Uninstall")
	b.press("dialog button", "Uninstall")
	b.see(".callout.bad", "home-bremen")
	b.review("deployment-refused")
}

// trouble has the proxy stand in for the server, to show what a healthy one would not.
func trouble(t *testing.T, b *tab) {
	b.expect("status of 500", "status of 502")
	b.site.standIn(t, "machines", answer(http.StatusOK, `{"machines": [{"id": "m-1", "deployment_id": "build-host", "node": "host", "instance": 0, "attempt": 1,
		"cloud": "west", "template": "small", "state": "releasing", "problem": "the cloud answered 503", "created_at": "2026-01-01T00:00:00Z", "workflow_url": "javascript:alert(1)"}]}`))
	b.visit("machines")
	b.see(".card:has(.half)", "the cloud answered 503")
	b.see(".badge", "releasing")
	assert.Zero(t, b.count(".outside"), "a link that is not http")
	b.review("machines-pending")

	b.site.standIn(t, "providers", neverAnswer)
	b.visit("providers")
	b.see(".loading", "Loading")
	b.review("loading")

	b.site.standIn(t, "pools", answer(http.StatusInternalServerError, `{"status": 500, "message": "internal error"}`))
	b.visit("pools")
	b.see("[role=alert]", "Internal error")
	b.review("error")
	b.site.standIn(t, "pools", answer(http.StatusOK, `{"pools": [{"name": "ssh", "workers": [], "backlog": 42, "backlog_age_seconds": 310, "concurrency": 100}]}`))
	b.refresh()
	b.see(".gauge", "42 steps")

	restore := b.site.standIn(t, "pools", answer(http.StatusBadGateway, ""))
	b.refresh()
	b.see(".outage", "The server does not answer")
	b.see(".gauge", "42 steps")
	b.review("unreachable")
	restore()
	b.refresh()
	b.see("tbody", "serving")
	assert.Zero(t, b.count(".outage p"))
}
