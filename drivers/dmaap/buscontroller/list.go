package buscontroller

import (
	"context"
	"fmt"
	"net/http"

	"github.com/loopwright/loopwright/drivers/dmaap"
)

var _ dmaap.Lister = (*Controller)(nil)

// Channels implements dmaap.Lister.
func (c *Controller) Channels(ctx context.Context) ([]dmaap.Channel, error) {
	topics, err := list[topic](ctx, c, "/topics")
	if err != nil {
		return nil, err
	}
	feeds, err := list[feed](ctx, c, "/feeds")
	return append(topics, feeds...), err
}

// list, unlike find, does not take a 404 for an empty answer: a wrong URL would make everything look lost.
func list[R record](ctx context.Context, c *Controller, collection string) (all []dmaap.Channel, err error) {
	var records []R
	if err := c.call(ctx, http.MethodGet, collection, nil, &records); err != nil {
		return nil, fmt.Errorf("list %s: %w", collection, err)
	}
	for _, r := range records {
		if channel, present := r.channel(); present {
			all = append(all, channel)
		}
	}
	return all, nil
}
