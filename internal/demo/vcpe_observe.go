package demo

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/samplemux"
)

const (
	providersRoute = "/api/v1/providers"
	framePatience  = 30 * time.Second
)

// showHoming tells what became of each candidate in the last install.
func (d *demo) showHoming(ctx context.Context) error {
	var operation struct {
		Decisions []homing.Decision `json:"homing"`
	}
	err := call(ctx, d.api, http.MethodGet, "/api/v1/operations/"+url.PathEscape(d.operationID), nil, &operation)
	for _, decision := range operation.Decisions {
		for _, v := range decision.Verdicts {
			d.detail("homing: %s is %s: %s", v.Provider, strings.ReplaceAll(string(v.Outcome), "_", " "), v.Reason)
		}
	}
	return err
}

// tryTunnel sends a frame through the tunnel that a deployment's outputs name.
func (d *demo) tryTunnel(ctx context.Context, id string) error {
	var deployment struct {
		Tunnel struct {
			VNI      int    `json:"vni"`
			Endpoint string `json:"endpoint"`
		} `json:"outputs"`
	}
	if err := call(ctx, d.api, http.MethodGet, "/api/v1/deployments/"+id, nil, &deployment); err != nil {
		return err
	}
	tunnel := deployment.Tunnel
	if err := bounce(ctx, tunnel.Endpoint, samplemux.Frame(tunnel.VNI, []byte(id))); err != nil {
		return fmt.Errorf("the tunnel of %s does not carry frames: %w", id, err)
	}
	d.detail("TUNNEL UP: a frame sent to %s with VNI %d came back", tunnel.Endpoint, tunnel.VNI)
	return nil
}

func bounce(ctx context.Context, endpoint string, frame []byte) error {
	ctx, cancel := context.WithTimeout(ctx, framePatience)
	defer cancel()
	socket, err := new(net.Dialer).DialContext(ctx, "udp", endpoint)
	if err != nil {
		return err
	}
	context.AfterFunc(ctx, func() { _ = socket.Close() })
	if _, err := socket.Write(frame); err != nil {
		return err
	}
	echo := make([]byte, len(frame))
	if _, err = socket.Read(echo); err == nil && !bytes.Equal(echo, frame) {
		return errors.New("another frame came back")
	}
	return err
}

// showProviders sets Loopwright's books beside what each multiplexer says itself.
func showProviders(title string) act {
	return func(d *demo, ctx context.Context) error {
		d.step(title, "GET "+providersRoute)
		var list struct {
			Providers []homing.Provider `json:"providers"`
		}
		if err := call(ctx, d.api, http.MethodGet, providersRoute, nil, &list); err != nil {
			return err
		}
		if len(list.Providers) == 0 {
			d.detail("there are none")
		}
		for _, p := range list.Providers {
			if err := d.showProvider(ctx, p); err != nil {
				return err
			}
		}
		return nil
	}
}

func (d *demo) showProvider(ctx context.Context, p homing.Provider) error {
	if !slices.Contains(d.example.deployments, "/dcae-deployments/"+p.ID) {
		d.detail("%s, which is not this demo's", p.ID)
		return nil
	}
	var listed struct {
		Tunnels []struct {
			VNI      int    `json:"vni"`
			Customer string `json:"customer"`
			State    string `json:"state"`
		} `json:"tunnels"`
	}
	controller := outbound.New("the controller of "+p.ID, outbound.Endpoint{URL: fmt.Sprint(p.Attributes[homing.ControllerAttribute])})
	if err := call(ctx, controller, http.MethodGet, "/tunnels", nil, &listed); err != nil {
		return err
	}
	for _, offer := range p.Offers {
		if offer.Capacity != nil {
			d.detail("%s has %d of %d %s in use; %s/tunnels lists %d", p.ID, offer.Used, *offer.Capacity, offer.Name, controller.URL(), len(listed.Tunnels))
		}
	}
	for _, t := range listed.Tunnels {
		d.detail("   VNI %d is %s, for %s", t.VNI, t.State, t.Customer)
	}
	return nil
}
