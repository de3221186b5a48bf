package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	"github.com/loopwright/loopwright/examples"
)

// MuxImage is what the multiplexer service runs. The server must map it to the sample multiplexer.
const MuxImage = "loopwright.example/sample-mux:1"

// place is a town with a multiplexer or a customer in it.
type place struct {
	id, name            string
	latitude, longitude float64
}

func (p place) route() string { return "/dcae-deployments/" + p.id }

func (p place) location() map[string]any {
	return map[string]any{"name": p.name, "latitude": p.latitude, "longitude": p.longitude}
}

// VCPE has customers share two multiplexers until those are full. The server must allow calls to their controllers.
func VCPE() Example {
	var (
		hamburg   = place{"mux-hamburg", "Hamburg", 53.55, 9.99}
		munich    = place{"mux-munich", "Munich", 48.14, 11.58}
		bremen    = place{"home-bremen", "Bremen", 53.08, 8.81}
		augsburg  = place{"home-augsburg", "Augsburg", 48.37, 10.90}
		nuremberg = place{"home-nuremberg", "Nuremberg", 49.45, 11.08}
		kiel      = place{"home-kiel", "Kiel", 54.32, 10.12}
		customers = []string{bremen.route(), augsburg.route(), nuremberg.route(), kiel.route()}
	)
	return Example{
		deployments: append(customers, hamburg.route(), munich.route()),
		acts: []act{
			(*demo).registerVCPETypes,
			func(d *demo, ctx context.Context) error {
				return d.registerType(ctx, "a multiplexer, which provides tunnels", "vcpe-multiplexer", examples.Multiplexer())
			},
			openMultiplexer(hamburg, 2), openMultiplexer(munich, 1),
			func(d *demo, ctx context.Context) error {
				return d.registerType(ctx, "a customer's service, which names only the type of a tunnel", "vcpe-customer", examples.Customer())
			},
			connect(bremen, "is homed on the nearest multiplexer"),
			connect(augsburg, "is nearer to the other one"),
			connect(nuremberg, "finds the nearest one full"),
			showProviders("Both multiplexers are full, and their controllers agree"),
			turnAway(kiel),
			tryToClose(munich),
			func(d *demo, ctx context.Context) error { return d.uninstall(ctx, "A customer leaves", customers) },
			showProviders("All capacity is free again"),
		},
		suggest: func(d *demo) { d.suggestCustomer(bremen, hamburg) },
		closing: showProviders("See which providers are left"),
	}
}

func (d *demo) registerVCPETypes(ctx context.Context) error {
	d.step("Put the types that both services import in the catalogue", "POST /dcae-service-types")
	return d.postType(ctx, "vcpe-types.yaml", examples.VCPETypes())
}

func openMultiplexer(at place, capacity int) act {
	return func(d *demo, ctx context.Context) error {
		title := fmt.Sprintf("Install a multiplexer in %s, with a capacity of %d", at.name, capacity)
		return d.install(ctx, title, at.route(), map[string]any{"capacity": capacity, "location": at.location()})
	}
}

// order installs a customer's service, and tells how it was homed even if that failed.
func (d *demo) order(ctx context.Context, at place, story string) error {
	inputs := map[string]any{"customer": "a home in " + at.name, "location": at.location()}
	err := d.install(ctx, "A customer in "+at.name+" "+story, at.route(), inputs)
	if _, failed := errors.AsType[*failedError](err); err != nil && !failed {
		return err
	}
	if err := d.showHoming(ctx); err != nil {
		return err
	}
	return err
}

func connect(at place, story string) act {
	return func(d *demo, ctx context.Context) error {
		if err := d.order(ctx, at, story); err != nil {
			return err
		}
		return d.tryTunnel(ctx, at.id)
	}
}

func turnAway(at place) act {
	return func(d *demo, ctx context.Context) error {
		err := d.order(ctx, at, "comes too late")
		if failure, failed := errors.AsType[*failedError](err); failed {
			d.detail("REFUSED, and holds nothing: %s", failure.cause)
			return nil
		} else if err == nil {
			d.detail("there was room after all, on a provider that is not this demo's")
		}
		return err
	}
}

func tryToClose(mux place) act {
	return func(d *demo, ctx context.Context) error {
		d.step("Try to uninstall a multiplexer that is in use", "DELETE "+mux.route())
		answer, err := d.api.Do(ctx, http.MethodDelete, mux.route(), nil)
		if err != nil {
			return err
		}
		var refusal struct {
			Message string `json:"message"`
		}
		if answer.Status != http.StatusConflict || json.Unmarshal(answer.Body, &refusal) != nil {
			return fmt.Errorf("DELETE %s was answered with %d, though it should have a consumer", mux.route(), answer.Status)
		}
		d.detail("409 Conflict: %s", refusal.Message)
		return nil
	}
}

func (d *demo) suggestCustomer(customer, mux place) {
	d.say(`
Open in a browser:
   All operations     %[1]s
   The API's routes   %[2]s/swagger-ui

Try in another terminal:
   # Connect a customer again, and look at its multiplexer
   curl -X PUT %[2]s%[3]s -H 'Content-Type: application/json' -d '{"serviceTypeId": "%[4]s"}'
   curl %[2]s%[5]s/%[6]s

Press Ctrl-C to uninstall the example and stop.`, d.UI, d.API, customer.route(), d.typeID, providersRoute, mux.id)
}
