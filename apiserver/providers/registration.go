package providers

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/text"
)

const (
	maxOffers    = 100
	maxNameRunes = 255

	defaultOffer      = "shares"
	locationAttribute = "location"
	capacityProperty  = "capacity"
)

// registration describes a provider that something else runs.
type registration struct {
	Type       string            `json:"type"`
	Ancestors  []string          `json:"ancestors"`
	Model      plan.Model        `json:"model"`
	Location   homing.Location   `json:"location"`
	Controller string            `json:"controller"`
	Attributes map[string]any    `json:"attributes"`
	Capacity   *int              `json:"capacity"`
	Offers     []registeredOffer `json:"offers"`
}

type registeredOffer struct {
	Name             string         `json:"name"`
	Type             string         `json:"type"`
	Ancestors        []string       `json:"ancestors"`
	ValidSourceTypes []string       `json:"valid_source_types"`
	Capacity         *int           `json:"capacity"`
	Properties       map[string]any `json:"properties"`
}

func (a api) readProvider(c *gin.Context) (homing.Provider, error) {
	if problem := admission.CheckID(c.Param("id")); problem != "" {
		return homing.Provider{}, web.Errorf(http.StatusBadRequest, "a provider is named as a deployment is: %s", problem)
	}
	var r registration
	if err := decode(c, &r); err != nil {
		return homing.Provider{}, err
	}
	if err := errors.Join(r.check(), r.checkLocation(), r.checkOffers(), a.checkController(r.Controller)); err != nil {
		return homing.Provider{}, web.Errorf(http.StatusBadRequest, "%s", strings.ReplaceAll(err.Error(), "\n", "; "))
	}
	return r.provider(c.Param("id")), nil
}

func (a api) checkController(url string) error {
	if url == "" {
		return nil
	}
	return a.controllers.Check(url, controller.Unknown)
}

func (r registration) check() error {
	if r.Type == "" && r.Model == (plan.Model{}) {
		return errors.New("a provider needs a type or a model, by which consumers ask for it")
	}
	for _, name := range []string{homing.ControllerAttribute, locationAttribute} {
		if _, given := r.Attributes[name]; given {
			return fmt.Errorf("give %s beside attributes, not in them", name)
		}
	}
	return nil
}

func (r registration) checkLocation() error {
	switch l := r.Location; {
	case (l.Latitude == nil) != (l.Longitude == nil):
		return errors.New("location needs both a latitude and a longitude, or neither")
	case l.Latitude != nil && (math.Abs(*l.Latitude) > 90 || math.Abs(*l.Longitude) > 180):
		return errors.New("location needs a latitude from -90 to 90, and a longitude from -180 to 180")
	}
	return nil
}

func (r registration) checkOffers() error {
	switch {
	case r.Offers == nil:
		return checkCapacity(r.Capacity)
	case r.Capacity != nil:
		return errors.New("give either capacity or offers, each with its own capacity")
	case len(r.Offers) == 0 || len(r.Offers) > maxOffers:
		return fmt.Errorf("offers must list 1 to %d offers", maxOffers)
	}
	for i, o := range r.Offers {
		if err := o.check(r.Offers[:i]); err != nil {
			return fmt.Errorf("offers[%d]: %w", i, err)
		}
	}
	return nil
}

func (o registeredOffer) check(earlier []registeredOffer) error {
	if text.OneLine(o.Name, maxNameRunes) != o.Name {
		return fmt.Errorf("name must be one line of up to %d characters, with no space around it", maxNameRunes)
	}
	if slices.ContainsFunc(earlier, func(other registeredOffer) bool { return other.name() == o.name() }) {
		return fmt.Errorf("the name %s is taken: give each offer its own", o.name())
	}
	if _, given := o.Properties[capacityProperty]; given {
		return errors.New("give capacity beside properties, not in them")
	}
	return checkCapacity(o.Capacity)
}

func checkCapacity(capacity *int) error {
	if capacity != nil && (*capacity < 0 || *capacity > nodes.MaxAmount) {
		return fmt.Errorf("capacity must be from 0 to %d, or left out for no limit", nodes.MaxAmount)
	}
	return nil
}

// provider has the attributes and properties that it would have as a deployment, so that consumers cannot tell.
func (r registration) provider(id string) homing.Provider {
	p := homing.Provider{ID: id, Type: r.Type, Ancestors: r.Ancestors, Model: r.Model, Location: r.Location, Attributes: map[string]any{}}
	maps.Copy(p.Attributes, r.Attributes)
	if r.Controller != "" {
		p.Attributes[homing.ControllerAttribute] = r.Controller
	}
	if r.Location != (homing.Location{}) {
		p.Attributes[locationAttribute] = r.Location
	}
	if r.Offers == nil {
		r.Offers = []registeredOffer{{Capacity: r.Capacity}}
	}
	for _, o := range r.Offers {
		p.Offers = append(p.Offers, o.offer())
	}
	return p
}

func (o registeredOffer) name() string { return cmp.Or(o.Name, defaultOffer) }

func (o registeredOffer) offer() homing.Offer {
	planned := plan.Offer{
		Name: o.name(), Type: cmp.Or(o.Type, plan.ProviderCapability), Ancestors: o.Ancestors,
		ValidSourceTypes: o.ValidSourceTypes, Properties: map[string]any{},
	}
	if planned.Type != plan.ProviderCapability && !slices.Contains(planned.Ancestors, plan.ProviderCapability) {
		planned.Ancestors = append(planned.Ancestors, plan.ProviderCapability)
	}
	maps.Copy(planned.Properties, o.Properties)
	if o.Capacity != nil {
		planned.Properties[capacityProperty] = *o.Capacity
	}
	return homing.Offer{Offer: planned, Capacity: o.Capacity}
}
