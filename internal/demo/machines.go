package demo

import (
	"context"
	"net/http"

	"github.com/loopwright/loopwright/examples"
)

const (
	machinesID    = "demo-machines"
	machinesPath  = "/dcae-deployments/" + machinesID
	machinesRoute = "/api/v1/machines?state=all&deployment=" + machinesID
)

// Machines provisions a machine whose first attempt times out. The server must have the example's cloud.
func Machines() Example {
	return Example{
		deployments: []string{machinesPath},
		acts: []act{
			func(d *demo, ctx context.Context) error {
				return d.registerType(ctx, "a machine with some software on it", "sample-machine", examples.MachineBlueprint())
			},
			func(d *demo, ctx context.Context) error {
				return d.install(ctx, "Install it. The first machine hangs, times out and is released; then the request is issued again", machinesPath, nil)
			},
			(*demo).showMachines,
		},
		suggest: (*demo).suggestScaling,
	}
}

func (d *demo) showMachines(ctx context.Context) error {
	d.step("See what became of each attempt", "GET "+machinesRoute)
	var list struct {
		Machines []struct {
			ID          string `json:"id"`
			Attempt     int    `json:"attempt"`
			State       string `json:"state"`
			Cause       string `json:"cause"`
			OperationID string `json:"operation_id"`
			WorkflowURL string `json:"workflow_url"`
		} `json:"machines"`
	}
	if err := call(ctx, d.api, http.MethodGet, machinesRoute+"&limit=1000", nil, &list); err != nil {
		return err
	}
	for _, m := range list.Machines {
		if m.OperationID != d.operationID {
			continue // it is an earlier run's
		}
		if d.workflowURL = m.WorkflowURL; m.Cause != "" {
			m.State += ": " + m.Cause
		}
		d.detail("attempt %d, machine %s, is %s", m.Attempt, m.ID, m.State)
	}
	return nil
}

func (d *demo) suggestScaling() {
	d.say(`
Open in a browser:
   The timeout, the release and the re-issue   %[1]s
   All operations                              %[2]s

Try in another terminal:
   # Scale out, and watch the second machine come up
   curl -X POST %[3]s/api/v1/deployments/%[4]s/nodes/host/scale -H 'Content-Type: application/json' -d '{"instances": 2}'
   curl '%[3]s%[5]s'

Press Ctrl-C to uninstall %[4]s and stop.`, d.workflowURL, d.UI, d.API, machinesID, machinesRoute)
}
