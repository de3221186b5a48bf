package inventory_test

import (
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/drivers/inventory/external"
	"github.com/loopwright/loopwright/drivers/inventory/inventorytest"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/outbound"
)

func TestExternalDriverConformsAgainstThisAPI(t *testing.T) {
	inventorytest.Conform(t, func(t *testing.T, db *database.DB) inventory.Inventory {
		server := httptest.NewServer(http.StripPrefix("/gateway", web.IgnoreTrailingSlash(newRouter(db))))
		t.Cleanup(server.Close)
		return external.New(outbound.Endpoint{URL: server.URL + "/gateway/"})
	})
}
