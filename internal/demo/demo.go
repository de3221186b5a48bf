// Package demo runs an example against a server, over HTTP as
// CLAMP would, and narrates it.
package demo

import (
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"net/http"
	"time"

	"github.com/loopwright/loopwright/internal/outbound"
)

const uninstallPatience = 2 * time.Minute

// Example is a story to play.
type Example struct {
	// deployments are the routes of all that it installs or suggests.
	deployments []string
	acts        []act
	suggest     func(*demo)
	// closing, if set, follows the last uninstall.
	closing act
}

type act func(*demo, context.Context) error

// Options say where the server is, and how the demo ends.
type Options struct {
	API           string
	ConfigBinding string
	UI            string
	DataDir       string
	// Access has the credentials and the trust that calls to API need, if any.
	Access outbound.Endpoint
	// Exit ends the demo after the example. Otherwise it lasts until its context ends.
	Exit bool
	Out  io.Writer
}

type demo struct {
	Options
	example Example
	api     *outbound.Client
	steps   int

	typeID       string
	operationID  string
	workflowURL  string
	component    string
	componentURL string
}

// Run plays an example. However it ends, it uninstalls what it installed.
func Run(ctx context.Context, example Example, options Options) error {
	options.Access.URL = options.API
	d := &demo{Options: options, example: example, api: outbound.New("Loopwright", options.Access)}
	d.say("Loopwright is up, with an embedded Temporal server. Its state is in %s", d.DataDir)
	err := d.play(ctx)
	if err == nil && !d.Exit {
		example.suggest(d)
		<-ctx.Done()
	} else if ctx.Err() != nil && !d.Exit {
		err = nil // Ctrl-C is how the demo is meant to end
	}

	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), uninstallPatience)
	defer cancel()
	err = errors.Join(err, d.uninstall(ctx, "Uninstall, which leaves nothing behind", example.deployments))
	if err == nil && example.closing != nil {
		err = example.closing(d, ctx)
	}
	if err = errors.Join(err, d.mentionOthers(ctx)); err == nil && d.Exit {
		d.say("\nRun it without --exit to look around: the API is then at %s, and Temporal's Web UI at %s", d.API, d.UI)
	}
	return err
}

func (d *demo) play(ctx context.Context) error {
	if err := d.uninstall(ctx, "Uninstall what an interrupted demo left running", d.example.deployments); err != nil {
		return err
	}
	for _, act := range d.example.acts {
		if err := act(d, ctx); err != nil {
			return err
		}
	}
	return nil
}

// serviceType is an entry of the catalogue.
type serviceType struct {
	ID        string `json:"typeId,omitempty"`
	Name      string `json:"typeName"`
	Owner     string `json:"owner"`
	Blueprint string `json:"blueprintTemplate"`
}

func (d *demo) registerType(ctx context.Context, what, name string, blueprint []byte) error {
	d.step("Register the blueprint of "+what, "POST /dcae-service-types")
	// Named after its content, it can be found again even while other deployments use it.
	name = fmt.Sprintf("%s-%08x.yaml", name, crc32.ChecksumIEEE(blueprint))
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
	return d.postType(ctx, name, blueprint)
}

func (d *demo) postType(ctx context.Context, name string, blueprint []byte) error {
	registered := serviceType{Name: name, Owner: "demo", Blueprint: string(blueprint)}
	if err := call(ctx, d.api, http.MethodPost, "/dcae-service-types", registered, &registered); err != nil {
		return err
	}
	d.typeID = registered.ID
	d.detail("service type %s", d.typeID)
	return nil
}

func (d *demo) install(ctx context.Context, title, route string, inputs map[string]any) (err error) {
	d.step(title, "PUT "+route)
	var operation accepted
	order := struct {
		TypeID string         `json:"serviceTypeId"`
		Inputs map[string]any `json:"inputs,omitempty"`
	}{d.typeID, inputs}
	if err := call(ctx, d.api, http.MethodPut, route, order, &operation); err != nil {
		return err
	}
	d.detail("202 Accepted: %s", operation.Links.Status)
	d.operationID = operation.operationID()
	d.workflowURL, err = d.follow(ctx, route, operation)
	return err
}

func (d *demo) uninstall(ctx context.Context, title string, routes []string) error {
	for _, route := range routes {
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
