package buscontroller

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

// record is a topic or a feed as the API has it.
type record interface {
	// channel reports false for what is listed but no longer there.
	channel() (dmaap.Channel, bool)
}

type topic struct {
	FQTN        string   `json:"fqtn"`
	Name        string   `json:"topicName"`
	Description string   `json:"topicDescription"`
	Clients     []client `json:"clients"`
}

func (t topic) channel() (dmaap.Channel, bool) {
	c := dmaap.Channel{Ref: dmaap.Ref{Kind: dmaap.Topic, ID: t.FQTN, Name: t.Name}, Description: t.Description}
	for _, client := range t.Clients {
		c.Members = append(c.Members, client.member())
	}
	return c, t.FQTN != ""
}

type feed struct {
	ID          string     `json:"feedId"`
	Name        string     `json:"feedName"`
	Version     string     `json:"feedVersion"`
	Description string     `json:"feedDescription"`
	PublishURL  string     `json:"publishURL"`
	LogURL      string     `json:"logURL"`
	Status      string     `json:"status"`
	Publishers  []feedUser `json:"pubs"`
	Subscribers []feedUser `json:"subs"`
}

func (f feed) channel() (dmaap.Channel, bool) {
	c := dmaap.Channel{
		Ref:         dmaap.Ref{Kind: dmaap.Feed, ID: f.ID, Name: f.Name, Version: f.Version},
		Description: f.Description, PublishURL: f.PublishURL, LogURL: f.LogURL,
	}
	for _, publisher := range f.Publishers {
		if !strings.HasPrefix(publisher.Username, placeholderPrefix) {
			c.Members = append(c.Members, publisher.member(dmaap.Publisher))
		}
	}
	for _, subscriber := range f.Subscribers {
		c.Members = append(c.Members, subscriber.member(dmaap.Subscriber))
	}
	return c, f.ID != "" && f.Status != "DELETED"
}

// Find implements dmaap.Controller.
func (c *Controller) Find(ctx context.Context, ref dmaap.Ref) ([]dmaap.Channel, error) {
	if ref.Kind == dmaap.Topic {
		return find[topic](ctx, c, ref, "/topics", "") // this list takes no filter
	}
	return find[feed](ctx, c, ref, "/feeds", "?feedName="+url.QueryEscape(ref.Name))
}

func find[R record](ctx context.Context, c *Controller, ref dmaap.Ref, collection, filter string) (found []dmaap.Channel, err error) {
	var records []R
	if ref.ID == "" {
		err = c.call(ctx, http.MethodGet, collection+filter, nil, &records)
	} else {
		records = make([]R, 1)
		err = c.call(ctx, http.MethodGet, collection+"/"+url.PathEscape(ref.ID), nil, &records[0])
	}
	if errors.Is(err, errAbsent) {
		return nil, nil
	}
	for _, r := range records {
		if channel, present := r.channel(); present && ref.Matches(channel) {
			found = append(found, channel)
		}
	}
	return found, err
}

// Create implements dmaap.Controller.
func (c *Controller) Create(ctx context.Context, spec dmaap.Spec) (dmaap.Channel, error) {
	if spec.Kind == dmaap.Feed {
		return create[feed](ctx, c, "/feeds", spec.UseExisting, map[string]string{
			"feedName": spec.Name, "feedVersion": spec.Version, "feedDescription": spec.Description, "asprClassification": spec.Classification,
		})
	}
	body := map[string]string{"topicName": spec.Name, "topicDescription": spec.Description, "tnxEnabled": strconv.FormatBool(spec.Transactions)}
	if spec.ReplicationCase != "" {
		body["replicationCase"] = spec.ReplicationCase
	}
	if spec.GlobalURL != "" {
		body["globalMrURL"] = spec.GlobalURL
	}
	return create[topic](ctx, c, "/topics", spec.UseExisting, body)
}

func create[R record](ctx context.Context, c *Controller, path string, useExisting bool, body map[string]string) (dmaap.Channel, error) {
	if useExisting {
		path += "?useExisting=true"
	}
	body["owner"] = c.owner
	var made R
	err := c.call(ctx, http.MethodPost, path, body, &made)
	if refusal, ok := errors.AsType[*outbound.StatusError](err); ok && refusal.Status == http.StatusConflict {
		return dmaap.Channel{}, fault.Permanent(dmaap.ErrTaken)
	}
	channel, present := made.channel()
	if err == nil && !present {
		err = errNoID
	}
	return channel, err
}

var errNoID = errors.New("the DMaaP bus controller answered without the id of what it made")

// Delete implements dmaap.Controller.
func (c *Controller) Delete(ctx context.Context, channel dmaap.Channel) error {
	if channel.Kind == dmaap.Topic {
		return c.remove(ctx, "/topics", channel.ID)
	}
	return c.remove(ctx, "/feeds", channel.ID)
}
