// Package inventorytest lends the conformance suite to tests outside drivers/.
// The external driver is checked against our own Inventory API, which no
// package under drivers/ may import.
package inventorytest

import (
	"testing"

	"github.com/loopwright/loopwright/drivers/internal/conformance"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/database"
)

// Conform checks the driver that open returns, which must reach the records in db.
func Conform(t *testing.T, open func(t *testing.T, db *database.DB) inventory.Inventory) {
	conformance.Inventory(t, open)
}
