package buscontroller

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"slices"

	"github.com/loopwright/loopwright/drivers/dmaap"
)

// placeholderPrefix starts the user names that the bus controller makes up.
const placeholderPrefix = "tmp_"

type client struct {
	ID       string   `json:"mrClientId,omitempty"`
	FQTN     string   `json:"fqtn"`
	Location string   `json:"dcaeLocationName"`
	Role     string   `json:"clientRole"`
	Actions  []string `json:"action"`
	TopicURL string   `json:"topicURL,omitempty"`
}

func (c client) member() dmaap.Member {
	m := dmaap.Member{ID: c.ID, Location: c.Location, Role: c.Role, TopicURL: c.TopicURL}
	switch publishes, subscribes := slices.Contains(c.Actions, "pub"), slices.Contains(c.Actions, "sub"); {
	case publishes && !subscribes:
		m.Direction = dmaap.Publisher
	case subscribes && !publishes:
		m.Direction = dmaap.Subscriber
	}
	return m
}

// feedUser is a publisher or a subscriber.
type feedUser struct {
	PublisherID  string `json:"pubId,omitempty"`
	SubscriberID string `json:"subId,omitempty"`
	FeedID       string `json:"feedId"`
	Location     string `json:"dcaeLocationName"`
	Username     string `json:"username,omitempty"`
	Password     string `json:"userpwd,omitempty"`
	DeliveryURL  string `json:"deliveryURL,omitempty"`
	Decompress   bool   `json:"decompress,omitempty"`
	Privileged   bool   `json:"privilegedSubscriber,omitempty"`
}

func (u feedUser) member(direction dmaap.Direction) dmaap.Member {
	return dmaap.Member{
		ID: cmp.Or(u.PublisherID, u.SubscriberID), Direction: direction, Location: u.Location,
		Username: u.Username, DeliveryURL: u.DeliveryURL, Decompress: u.Decompress, Privileged: u.Privileged,
	}
}

// Join implements dmaap.Controller.
func (c *Controller) Join(ctx context.Context, channel dmaap.Channel, m dmaap.Member) (joined dmaap.Member, err error) {
	if channel.Kind == dmaap.Topic {
		joined, err = c.joinTopic(ctx, channel.ID, m)
	} else {
		joined, err = c.joinFeed(ctx, channel.ID, m)
	}
	if err == nil && joined.ID == "" {
		err = errNoID
	}
	return joined, err
}

func (c *Controller) joinTopic(ctx context.Context, fqtn string, m dmaap.Member) (dmaap.Member, error) {
	action := "sub"
	if m.Direction == dmaap.Publisher {
		action = "pub"
	}
	var made client
	err := c.call(ctx, http.MethodPost, "/mr_clients", client{FQTN: fqtn, Location: m.Location, Role: m.Role, Actions: []string{"view", action}}, &made)
	return made.member(), err
}

func (c *Controller) joinFeed(ctx context.Context, feedID string, m dmaap.Member) (dmaap.Member, error) {
	path := "/dr_subs"
	if m.Direction == dmaap.Publisher {
		path = "/dr_pubs"
		c.publishers.Lock()
		defer c.publishers.Unlock()
	}
	var made feedUser
	err := c.call(ctx, http.MethodPost, path, feedUser{
		FeedID: feedID, Location: m.Location, Username: m.Username, Password: m.Password,
		DeliveryURL: m.DeliveryURL, Decompress: m.Decompress, Privileged: m.Privileged,
	}, &made)
	return made.member(m.Direction), err
}

// Leave implements dmaap.Controller.
func (c *Controller) Leave(ctx context.Context, channel dmaap.Channel, m dmaap.Member) error {
	switch {
	case channel.Kind == dmaap.Topic:
		return c.remove(ctx, "/mr_clients", m.ID)
	case m.Direction == dmaap.Subscriber:
		return c.remove(ctx, "/dr_subs", m.ID)
	}
	c.publishers.Lock()
	defer c.publishers.Unlock()
	var current feed
	err := c.call(ctx, http.MethodGet, "/feeds/"+url.PathEscape(channel.ID), nil, &current)
	if err == nil && len(current.Publishers) == 1 && current.Publishers[0].PublisherID == m.ID {
		// A feed's last publisher cannot be deleted. One without a name becomes a placeholder, like that of a new feed.
		err = c.call(ctx, http.MethodPost, "/dr_pubs", feedUser{FeedID: channel.ID, Location: m.Location}, nil)
	}
	if err != nil && !errors.Is(err, errAbsent) {
		return err
	}
	return c.remove(ctx, "/dr_pubs", m.ID)
}
