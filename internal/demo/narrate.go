package demo

import "fmt"

func (d *demo) say(format string, args ...any) {
	fmt.Fprintf(d.Out, format+"\n", args...)
}

func (d *demo) step(title, request string) {
	d.steps++
	d.say("\n%d. %s", d.steps, title)
	d.detail("%s", request)
}

func (d *demo) detail(format string, args ...any) {
	d.say("   "+format, args...)
}

func (d *demo) suggest() {
	d.say(`
Open in a browser:
   This install, step by step   %[1]s
   All operations               %[2]s
   The API's routes             %[3]s/swagger-ui

Try in another terminal:
   # The component's configuration and policy, as it reads them
   curl %[4]s/service_component_all/%[5]s
   # Its thresholds and alerts
   curl %[6]s/status
   # Which components hold which revision of the policy
   curl %[3]s%[9]s
   # Install a second one, look at it, and uninstall it
   curl -X PUT %[3]s/dcae-deployments/demo-second -H 'Content-Type: application/json' -d '{"serviceTypeId": "%[7]s"}'
   curl %[3]s/api/v1/deployments/demo-second
   curl -X DELETE %[3]s/dcae-deployments/demo-second

Press Ctrl-C to uninstall %[8]s and stop.`,
		d.workflowURL, d.UI, d.API, d.ConfigBinding, d.component, d.componentURL, d.typeID, deploymentID, policyPath)
}
