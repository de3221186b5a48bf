package external

import (
	"context"
	"encoding/json"
	"net/http"
	"net/url"

	"github.com/loopwright/loopwright/internal/fault"
)

const services = "/dcae-services/"

// call addresses one record of a collection, and decodes the reply into result
// unless that is nil. A 404 means "no such record" only once it is clear that
// Inventory is what answers, since a wrong URL gets a 404 too.
func (d driver) call(ctx context.Context, method, collection, id string, result any) (found bool, err error) {
	if !addressable(id) {
		return false, nil
	}
	reply, err := d.client.Do(ctx, method, collection+url.PathEscape(id), nil)
	switch {
	case err != nil:
		return false, err
	case reply.Status == http.StatusNotFound && raisedByRoute(reply.Body):
		return false, nil
	case reply.Status == http.StatusNotFound:
		return false, d.Ping(ctx)
	case result == nil:
		return true, reply.Err()
	default:
		return true, reply.Decode(result)
	}
}

// addressable is false for the ids that would turn a record's URL into another route's.
func addressable(id string) bool { return id != "" && id != "." && id != ".." }

// raisedByRoute recognises the error body of Inventory's own routes.
func raisedByRoute(body []byte) bool {
	var message struct {
		Code int    `json:"code"`
		Type string `json:"type"`
	}
	return json.Unmarshal(body, &message) == nil && message.Code == 1 && message.Type == "error"
}

func (d driver) notInventory() error {
	return fault.Permanentf("what answers at %s is not an Inventory; check its url in the configuration", d.client.URL())
}
