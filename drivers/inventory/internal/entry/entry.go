// Package entry defines the rows that Loopwright writes to Inventory, and how
// to tell a deployment's from one that someone else wrote.
package entry

import (
	"slices"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/fault"
)

// For returns the row to write. Inventory demands the VNF fields and a
// component, which a deployment lacks; the values are the deployment handler's.
func For(r inventory.Registration) catalog.ServiceSpec {
	return catalog.ServiceSpec{
		TypeID:        r.TypeID,
		DeploymentRef: &r.ServiceID,
		VNFID:         "dummyVnfId",
		VNFType:       "dummyVnfType",
		VNFLocation:   "dummyLocation",
		Components:    []catalog.ComponentSpec{{ID: mark(r), Type: "dummy_component", Source: "DCAEController"}},
	}
}

// mark is one id for each owner, not each deployment, because Inventory never deletes a component.
func mark(r inventory.Registration) string { return "/components/loopwright-" + r.Owner }

// Standing is what a service id means to one registration.
type Standing int

// The standings of a service id.
const (
	Free     Standing = iota
	Foreign           // someone else's
	Outdated          // the owner's, under another type
	Current           // the owner's, as the registration has it
)

// Judge returns the standing of a service that exists.
func Judge(r inventory.Registration, service catalog.Service) Standing {
	switch {
	case !slices.ContainsFunc(service.Components, func(c catalog.Component) bool { return c.ID == mark(r) }):
		return Foreign
	case service.TypeID != r.TypeID:
		return Outdated
	default:
		return Current
	}
}

// Owned reports whether there is a service that the owner may remove.
func (s Standing) Owned() bool { return s == Outdated || s == Current }

// Taken is the refusal to register a Foreign id.
func Taken(r inventory.Registration) error {
	return fault.Permanentf("someone else has registered service %q in Inventory; remove that service or choose another deployment id", r.ServiceID)
}

// ForType returns the row of an uploaded service type. Inventory demands an owner.
func ForType(name string, version int64, template string) catalog.TypeSpec {
	return catalog.TypeSpec{Name: name, Version: version, Owner: "loopwright", Blueprint: template, Scope: catalog.Scope{VNFTypes: []string{}}}
}

// InUse is the refusal to replace a service type.
func InUse(name string, version int64) error {
	return fault.Permanentf("version %d of %s cannot be replaced: %w; upload it as a new version", version, name, inventory.ErrInUse)
}
