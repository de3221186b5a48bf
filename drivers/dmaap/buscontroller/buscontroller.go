// Package buscontroller provisions DMaaP through the API of ONAP's bus controller.
package buscontroller

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"sync"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

// Controller is one bus controller.
type Controller struct {
	client *outbound.Client
	owner  string
	// The bus controller changes a publisher by rewriting its feed's whole list, with no lock of its own.
	publishers sync.Mutex
}

var _ dmaap.Controller = (*Controller)(nil)

// New returns a controller that makes topics and feeds in the name of owner. It calls nothing.
func New(endpoint outbound.Endpoint, owner string) *Controller {
	return &Controller{client: outbound.New("the DMaaP bus controller", endpoint), owner: owner}
}

// Target implements dmaap.Controller.
func (c *Controller) Target() string { return "dmaap " + c.client.URL() }

// CentralLocation implements dmaap.Controller.
func (c *Controller) CentralLocation(ctx context.Context) (string, error) {
	var locations []struct {
		Name   string `json:"dcaeLocationName"`
		Layer  string `json:"dcaeLayer"`
		Status string `json:"status"`
	}
	if err := c.call(ctx, http.MethodGet, "/dcaeLocations", nil, &locations); err != nil {
		return "", err
	}
	for _, location := range locations {
		if location.Status == "VALID" && strings.Contains(strings.ToLower(location.Layer), "central") {
			return location.Name, nil
		}
	}
	return "", fault.Permanentf("the DMaaP bus controller has no valid central location to bridge feeds at: add one to its dcaeLocations")
}

// errAbsent is the bus controller's own word that an object is not there. A 404
// from anything else, such as a gateway that has lost its route, proves nothing.
var errAbsent = fault.Permanent(errors.New("the DMaaP bus controller no longer has the topic or feed"))

var fieldName = regexp.MustCompile(`^[A-Za-z_]{1,32}$`)

func (c *Controller) call(ctx context.Context, method, path string, body, into any) error {
	reply, err := c.client.Do(ctx, method, path, body)
	if err != nil {
		return err
	}
	if reply.Status/100 == 2 {
		if into == nil {
			return nil
		}
		return reply.Decode(into)
	}
	var refusal struct {
		Code            int
		Message, Fields string
	}
	_ = json.Unmarshal(reply.Body, &refusal) // any other body is left unquoted
	switch {
	case refusal.Code == http.StatusNotFound:
		return errAbsent
	case reply.Status == http.StatusNotFound:
		reply.Body = []byte("check dmaap.url in the configuration, which usually ends in /webapi")
	case strings.HasPrefix(path, "/topics") || strings.HasPrefix(path, "/mr_clients"):
		reply.Body = []byte(refusal.Message)
	// Data Router's messages can quote the password of any publisher of the feed.
	case fieldName.MatchString(refusal.Fields):
		reply.Body = []byte("it objects to " + refusal.Fields)
	default:
		reply.Body = []byte("its log has the reason")
	}
	return reply.Err()
}

func (c *Controller) remove(ctx context.Context, collection, id string) error {
	err := c.call(ctx, http.MethodDelete, collection+"/"+url.PathEscape(id), nil, nil)
	if errors.Is(err, errAbsent) {
		return nil
	}
	return err
}
