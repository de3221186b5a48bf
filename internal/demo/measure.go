package demo

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"

	"github.com/loopwright/loopwright/examples"
)

type alert struct {
	ControlLoop string      `json:"closedLoopControlName"`
	Status      string      `json:"closedLoopEventStatus"`
	Severity    string      `json:"severity"`
	Source      string      `json:"sourceName"`
	Value       json.Number `json:"value"`
	Direction   string      `json:"direction"`
	Threshold   json.Number `json:"thresholdValue"`
	Policy      string      `json:"policyName"`
}

func (d *demo) measure(ctx context.Context) error {
	if err := d.findComponent(ctx); err != nil {
		return err
	}
	d.step("Send the running component a measurement", "POST "+d.componentURL+"/measurements")
	var raised struct {
		Alerts []alert `json:"alerts"`
	}
	if err := call(ctx, d.tca(), http.MethodPost, "/measurements", json.RawMessage(examples.Measurement()), &raised); err != nil {
		return err
	}
	if len(raised.Alerts) == 0 {
		return errors.New("the sample TCA raised no alert, so the policy did not reach it")
	}
	for _, a := range raised.Alerts {
		d.detail("ALERT %s %s: CPU use on %s is %s, %s the threshold of %s", a.Severity, a.Status, a.Source, a.Value, a.Direction, a.Threshold)
		d.detail("for control loop %s, by policy %s", a.ControlLoop, a.Policy)
	}
	return nil
}

func (d *demo) findComponent(ctx context.Context) error {
	var deployment struct {
		Components []struct {
			Name      string   `json:"name"`
			Addresses []string `json:"addresses"`
		} `json:"components"`
	}
	if err := call(ctx, d.api, http.MethodGet, "/api/v1/deployments/"+deploymentID, nil, &deployment); err != nil {
		return err
	}
	for _, c := range deployment.Components {
		if len(c.Addresses) > 0 {
			d.component, d.componentURL = c.Name, "http://"+c.Addresses[0]
			return nil
		}
	}
	return errors.New("the deployment has no component with an address")
}
