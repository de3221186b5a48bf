// Package external reaches a DCAE Inventory over HTTP.
package external

import (
	"context"
	"net/url"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/outbound"
)

type driver struct{ client *outbound.Client }

// New returns the Inventory whose routes start at the endpoint's URL.
//
// Its API has no conditional writes, so a row that someone else writes between
// our check and our write is overwritten or removed.
func New(endpoint outbound.Endpoint) inventory.Inventory {
	return driver{outbound.New("Inventory", endpoint)}
}

func (d driver) Target() string { return d.client.URL() }

// Ping lists types, which every release can do and which needs Inventory's database.
func (d driver) Ping(ctx context.Context) error {
	_, _, err := d.listTypes(ctx, url.Values{"typeName": {"loopwright-ping"}})
	return err
}
