package inventory

import (
	"strconv"
	"strings"

	"github.com/gin-gonic/gin"

	"github.com/loopwright/loopwright/internal/catalog"
)

// null is a member that clients expect to find, and that never has a value.
type null *struct{}

type link struct {
	Rel  string `json:"rel"`
	Href string `json:"href"`
}

func listLink(rel, list, query string) link {
	return link{rel, list + "/?" + query}
}

type pageBody[B any] struct {
	Links struct {
		Previous *link `json:"previousLink"`
		Next     *link `json:"nextLink"`
	} `json:"links"`
	TotalCount int64 `json:"totalCount"`
	Items      []B   `json:"items"`
}

func showPage[T, B any](c *gin.Context, page catalog.Page[T], show func(*gin.Context, T) B, q *query, list string) pageBody[B] {
	body := pageBody[B]{TotalCount: page.Total, Items: make([]B, len(page.Items))}
	for i, item := range page.Items {
		body.Items[i] = show(c, item)
	}
	linkTo := func(rel string, offset int64) *link {
		query := q.filters.Encode() + "&offset=" + strconv.FormatInt(offset, 10)
		return new(listLink(rel, list, strings.TrimPrefix(query, "&")))
	}
	if q.offset >= catalog.PageSize {
		body.Links.Previous = linkTo("prev", q.offset-catalog.PageSize)
	}
	if q.offset < page.Total-catalog.PageSize {
		body.Links.Next = linkTo("next", q.offset+catalog.PageSize)
	}
	return body
}
