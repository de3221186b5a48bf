package policy

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/apiserver/internal/web"
	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/builtin"
)

const (
	maxUpdateBytes    = 150 << 20
	maxUpdatePolicies = 100_000
	maxIDBytes        = 512
	maxVersionBytes   = 128
	// noticesAtOnce keeps a large message from holding the database for long.
	noticesAtOnce = 500
)

// receipt is the start of each of the deployment handler's replies.
type receipt struct {
	RequestID string    `json:"requestID"`
	Started   time.Time `json:"started"`
	Instance  string    `json:"server_instance_uuid"`
}

func (a api) receive(c *gin.Context) receipt {
	return receipt{RequestID: web.RequestID(c), Started: time.Now().UTC(), Instance: a.Instance}
}

// update answers only once the message is in the database: a policy handler never sends one twice.
func (a api) update(c *gin.Context) error {
	reply := a.receive(c)
	message, err := readUpdate(c)
	if err != nil {
		return err
	}
	ctx := context.WithoutCancel(c.Request.Context())
	if store, isBuiltIn := a.Engine.(*builtin.Store); isBuiltIn {
		err = store.Push(ctx, message)
	} else {
		err = a.hear(ctx, message)
	}
	if errors.Is(err, builtin.ErrInvalid) {
		return web.Errorf(http.StatusBadRequest, "%v", err)
	} else if err != nil {
		return err
	}
	c.JSON(http.StatusOK, reply)
	return nil
}

// hear takes only the news from a message. The content comes from the engine.
func (a api) hear(ctx context.Context, message builtin.Pushed) error {
	var notices []policy.Notice
	for _, id := range message.Removed {
		// What a catch-up did not find may be a fault of the engine.
		notices = append(notices, policy.Notice{ID: id, Removed: !message.CatchUp})
	}
	for _, p := range message.Latest {
		notices = append(notices, policy.Notice{ID: p.ID, Version: p.Version()})
	}
	for some := range slices.Chunk(notices, noticesAtOnce) {
		if err := a.Inbox.Heard(ctx, some...); err != nil {
			return err
		}
	}
	return nil
}

// readUpdate passes over other members, such as policy_filter_matches, data_segment and Beijing's scopes.
func readUpdate(c *gin.Context) (message builtin.Pushed, err error) {
	body, err := web.ReadJSON(c, maxUpdateBytes)
	if err != nil {
		return message, err
	}
	var sent struct {
		CatchUp bool                     `json:"catch_up"`
		Latest  map[string]policy.Policy `json:"latest_policies"`
		Removed map[string]any           `json:"removed_policies"`
	}
	if json.Unmarshal(body, &sent) != nil || sent.Latest == nil && sent.Removed == nil {
		return message, web.Errorf(http.StatusBadRequest, `the request body must be {"catch_up": false, "latest_policies": {"ID": {"policy_id": "ID", "policy_body": {...}}}, "removed_policies": {"ID": true}}`)
	}
	if len(sent.Latest)+len(sent.Removed) > maxUpdatePolicies {
		return message, web.Errorf(http.StatusBadRequest, "the message is over the limit of %d policies; split it", maxUpdatePolicies)
	}
	message.CatchUp = sent.CatchUp
	for _, id := range slices.Sorted(maps.Keys(sent.Removed)) {
		if err := checkID(id); err != nil {
			return message, err
		}
		// Beijing's policy handler sends the removed policy in place of true.
		if mark := sent.Removed[id]; mark != nil && mark != false {
			message.Removed = append(message.Removed, id)
		}
	}
	for _, id := range slices.Sorted(maps.Keys(sent.Latest)) {
		if err := checkLatest(id, sent.Latest[id]); err != nil {
			return message, err
		}
		message.Latest = append(message.Latest, policy.Policy{ID: id, Body: sent.Latest[id].Body})
	}
	return message, nil
}

func checkLatest(id string, p policy.Policy) error {
	switch {
	case p.ID != "" && p.ID != id:
		return web.Errorf(http.StatusBadRequest, "latest_policies has the policy %.200q under the id %.200q", p.ID, id)
	case len(p.Body) == 0 || p.Body[0] != '{':
		return web.Errorf(http.StatusBadRequest, "the policy_body of %.200q must be an object", id)
	case len(p.Version()) > maxVersionBytes:
		return web.Errorf(http.StatusBadRequest, "the policyVersion of %.200q is over the limit of %d bytes", id, maxVersionBytes)
	}
	return checkID(id)
}

func checkID(id string) error {
	if id == "" || len(id) > maxIDBytes || strings.ContainsFunc(id, unicode.IsControl) {
		return web.Errorf(http.StatusBadRequest, "the policy id %.200q must be 1 to %d bytes of printable text", id, maxIDBytes)
	}
	return nil
}
