package demo

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/loopwright/loopwright/examples"
)

// Image is what the example blueprint runs. The server must map it to the sample TCA.
const Image = "loopwright.example/sample-tca:1"

const (
	deploymentID   = "demo-tca"
	deploymentPath = "/dcae-deployments/" + deploymentID
	// secondPath is the deployment that the demo suggests.
	secondPath = "/dcae-deployments/demo-second"
	policyID   = "sample.Config_MS_cpu"
	policyPath = "/api/v1/policies/" + policyID
)

// Loop is a whole control loop: a policy, a component, an alert, and a change of the policy.
func Loop() Example {
	return Example{
		deployments: []string{deploymentPath, secondPath},
		acts: []act{
			func(d *demo, ctx context.Context) error {
				return d.registerType(ctx, "a threshold-crossing analytics (TCA) component", "sample-tca", examples.Blueprint())
			},
			(*demo).createPolicy,
			func(d *demo, ctx context.Context) error {
				return d.install(ctx, "Install the component, and poll for its status", deploymentPath, map[string]any{"policy_id": policyID, "image": Image})
			},
			(*demo).measure, (*demo).tighten, (*demo).measure,
		},
		suggest: (*demo).suggestReading,
	}
}

func (d *demo) createPolicy(ctx context.Context) error {
	return d.putPolicy(ctx, "Create the policy that sets its CPU threshold", examples.Policy())
}

func (d *demo) putPolicy(ctx context.Context, title string, body json.RawMessage) error {
	d.step(title, "PUT "+policyPath)
	var stored struct {
		Body struct {
			Version string `json:"policyVersion"`
		} `json:"policy_body"`
	}
	if err := call(ctx, d.api, http.MethodPut, policyPath, body, &stored); err != nil {
		return err
	}
	d.detail("policy %s, version %s", policyID, stored.Body.Version)
	return nil
}

func (d *demo) suggestReading() {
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
