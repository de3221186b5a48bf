// Package entry defines the rows that Loopwright writes to Inventory, and how
// to tell a deployment's from one that someone else wrote.
package entry

import (
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/fault"
)

// ForType returns the row of an uploaded service type. Inventory demands an owner.
func ForType(name string, version int64, template string) catalog.TypeSpec {
	return catalog.TypeSpec{Name: name, Version: version, Owner: "loopwright", Blueprint: template, Scope: catalog.Scope{VNFTypes: []string{}}}
}

// InUse is the refusal to replace a service type.
func InUse(name string, version int64) error {
	return fault.Permanentf("version %d of %s cannot be replaced: %w; upload it as a new version", version, name, inventory.ErrInUse)
}
