package openstack

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
)

const (
	maxPages   = 10_000
	listTries  = 4
	markerName = "marker"
)

// list returns the items of every page, or none. If the item that marks
// a page's start is deleted meanwhile, it begins again.
func list[Item any](ctx context.Context, s service, path string, filter url.Values) ([]Item, error) {
	for try := 1; ; try++ {
		items, err := readPages[Item](ctx, s, path, filter)
		if !errors.Is(err, errMarkerGone) || try == listTries {
			return items, err
		}
	}
}

var errMarkerGone = errors.New("the list changed while it was being read")

func readPages[Item any](ctx context.Context, s service, path string, query url.Values) ([]Item, error) {
	collection, _, _ := strings.Cut(path, "/")
	var all []Item
	for range maxPages {
		var page map[string]json.RawMessage
		err := s.get(ctx, strings.TrimSuffix(path+"?"+query.Encode(), "?"), &page)
		// For an unknown marker Nova and Glance say 400, and Neutron and Cinder 404.
		if e := answer(err); query.Has(markerName) && (e.status == http.StatusBadRequest || e.status == http.StatusNotFound) {
			return nil, fmt.Errorf("%w: %s", errMarkerGone, e.Error())
		} else if err != nil {
			return nil, err
		}
		key := strings.ReplaceAll(collection, "-", "_")
		var items []Item
		if err := json.Unmarshal(page[key], &items); err != nil {
			return nil, fmt.Errorf("%s sent no list of %s: %w", s.name, collection, err)
		}
		all = append(all, items...)
		next, err := nextPage(page, key)
		switch {
		case err != nil:
			return nil, fmt.Errorf("%s sent a bad link to more %s: %w", s.name, collection, err)
		case next == nil:
			return all, nil
		case next.Encode() == query.Encode():
			return nil, fmt.Errorf("%s links a page of %s to itself", s.name, collection)
		}
		query = next
	}
	return nil, fmt.Errorf("%s has more than %d pages of %s", s.name, maxPages, collection)
}

// nextPage is nil after the last. It takes only the link's query: behind a proxy
// the host is often wrong, and the token must go nowhere but to the catalog's endpoint.
func nextPage(page map[string]json.RawMessage, key string) (url.Values, error) {
	var (
		links []struct{ Rel, Href string }
		next  string
		err   error
	)
	if raw, ok := page[key+"_links"]; ok {
		err = json.Unmarshal(raw, &links)
	} else if raw, ok := page["next"]; ok { // Glance
		err = json.Unmarshal(raw, &next)
	}
	for _, link := range links {
		if link.Rel == "next" {
			next = link.Href
		}
	}
	if next == "" {
		return nil, err
	}
	_, query, _ := strings.Cut(next, "?")
	return url.ParseQuery(query)
}
