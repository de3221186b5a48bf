// Package demo runs the example control loop against a server, over HTTP as
// CLAMP would, and narrates it.
package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"time"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/outbound"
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

	uninstallPatience = 2 * time.Minute
)

// Options say where the server is, and how the demo ends.
type Options struct {
	API           string
	ConfigBinding string
	UI            string
	DataDir       string
	// Exit ends the demo after the example. Otherwise it lasts until its context ends.
	Exit bool
	Out  io.Writer
}

type demo struct {
	Options
	api   *outbound.Client
	steps int

	typeID       string
	workflowURL  string
	component    string
	componentURL string
}

// Run plays the example. However it ends, it uninstalls what it installed.
func Run(ctx context.Context, options Options) error {
	d := &demo{Options: options, api: outbound.New("Loopwright", outbound.Endpoint{URL: options.API})}
	d.say("Loopwright is up, with an embedded Temporal server. Its state is in %s", d.DataDir)
	err := d.play(ctx)
	if err == nil && !d.Exit {
		d.suggest()
		<-ctx.Done()
	} else if ctx.Err() != nil && !d.Exit {
		err = nil // Ctrl-C is how the demo is meant to end
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), uninstallPatience)
	defer cancel()
	if err = errors.Join(err, d.uninstall(ctx, "Uninstall, which leaves nothing behind"), d.mentionOthers(ctx)); err == nil && d.Exit {
		d.say("\nRun it without --exit to look around: the API is then at %s, and Temporal's Web UI at %s", d.API, d.UI)
	}
	return err
}

func (d *demo) play(ctx context.Context) error {
	if err := d.uninstall(ctx, "Uninstall what an interrupted demo left running"); err != nil {
		return err
	}
	for _, act := range []func(context.Context) error{d.registerType, d.createPolicy, d.install, d.measure, d.tighten, d.measure} {
		if err := act(ctx); err != nil {
			return err
		}
	}
	return nil
}

func (d *demo) registerType(ctx context.Context) error {
	d.step("Register the blueprint of a threshold-crossing analytics (TCA) component", "POST /dcae-service-types")
	// Named after its content, it can be found again even while other deployments use it.
	name := fmt.Sprintf("sample-tca-%08x.yaml", crc32.ChecksumIEEE(examples.Blueprint()))
	type serviceType struct {
		ID        string `json:"typeId,omitempty"`
		Name      string `json:"typeName"`
		Owner     string `json:"owner"`
		Blueprint string `json:"blueprintTemplate"`
	}
	var known struct {
		Items []serviceType `json:"items"`
	}
	if err := call(ctx, d.api, http.MethodGet, "/dcae-service-types?typeName="+name, nil, &known); err != nil {
		return err
	}
	if len(known.Items) > 0 {
		d.typeID = known.Items[0].ID
		d.detail("an earlier run did that: service type %s", d.typeID)
		return nil
	}
	registered := serviceType{Name: name, Owner: "demo", Blueprint: string(examples.Blueprint())}
	if err := call(ctx, d.api, http.MethodPost, "/dcae-service-types", registered, &registered); err != nil {
		return err
	}
	d.typeID = registered.ID
	d.detail("service type %s", d.typeID)
	return nil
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

func (d *demo) install(ctx context.Context) (err error) {
	d.step("Install the component, and poll for its status", "PUT "+deploymentPath)
	var operation accepted
	order := struct {
		TypeID string            `json:"serviceTypeId"`
		Inputs map[string]string `json:"inputs"`
	}{d.typeID, map[string]string{"policy_id": policyID, "image": Image}}
	if err := call(ctx, d.api, http.MethodPut, deploymentPath, order, &operation); err != nil {
		return err
	}
	d.detail("202 Accepted: %s", operation.Links.Status)
	d.workflowURL, err = d.follow(ctx, deploymentPath, operation)
	return err
}

func (d *demo) uninstall(ctx context.Context, title string) error {
	for _, route := range []string{deploymentPath, secondPath} {
		answer, err := d.api.Do(ctx, http.MethodDelete, route, nil)
		if err != nil {
			return err
		} else if answer.Status == http.StatusNotFound {
			continue
		}
		d.step(title, "DELETE "+route)
		var operation accepted
		if err := answer.Decode(&operation); err != nil {
			return err
		}
		if _, err := d.follow(ctx, route, operation); err != nil {
			return err
		}
	}
	return nil
}

// mentionOthers names the deployments that someone else made, since their components outlive the server.
func (d *demo) mentionOthers(ctx context.Context) error {
	var list struct {
		Deployments []struct {
			Href string `json:"href"`
		} `json:"deployments"`
	}
	err := call(ctx, d.api, http.MethodGet, "/dcae-deployments", nil, &list)
	for _, other := range list.Deployments {
		d.say("\nStill installed, and running on: %s. To remove it, start the demo again and send it a DELETE.", other.Href)
	}
	return err
}
