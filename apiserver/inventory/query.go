package inventory

import (
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/gin-gonic/gin"
)

// query reads the parameters of a list, and keeps the filters for paging links to repeat.
type query struct {
	sent     url.Values
	filters  url.Values
	offset   int64
	problems problems
}

func readQuery(c *gin.Context) *query {
	q := &query{filters: url.Values{}}
	// Gin would silently drop a filter that it cannot read, or that holds a
	// semicolon, and the caller would get types that it did not ask for.
	var err error
	if q.sent, err = url.ParseQuery(strings.ReplaceAll(c.Request.URL.RawQuery, ";", "%3B")); err != nil {
		q.problems.add("the query cannot be read: %v", err)
	}
	if offset := q.sent.Get("offset"); offset != "" {
		if q.offset, err = strconv.ParseInt(offset, 10, 64); err != nil || q.offset < 0 {
			q.problems.add("offset must be a whole number, 0 or more and below 2^63")
		}
	}
	return q
}

func (q *query) text(name string) *string {
	if !q.sent.Has(name) {
		return nil
	}
	value := q.sent.Get(name)
	q.problems.checkText(name, value, 2*maxTextBytes) // leaves room for wildcards
	q.filters.Set(name, value)
	return &value
}

// boolean takes any word but "true" for false, as Inventory always has.
func (q *query) boolean(name string) *bool {
	if q.sent.Get(name) == "" {
		return nil
	}
	value := strings.EqualFold(q.sent.Get(name), "true")
	q.filters.Set(name, strconv.FormatBool(value))
	return &value
}

func (q *query) trueUnlessDenied(name string) bool {
	q.filters.Set(name, "true")
	value := q.boolean(name)
	return value == nil || *value
}

// time reads ISO 8601 at any precision, in UTC unless a zone is given.
func (q *query) time(name string) *time.Time {
	// The "+" of a zone arrives as a space if the caller did not escape it.
	value := strings.ReplaceAll(q.sent.Get(name), " ", "+")
	if value == "" {
		return nil
	}
	for _, layout := range []string{"2006-01-02T15:04:05", "2006-01-02T15:04", "2006-01-02T15", "2006-01-02", "2006-01", "2006"} {
		for _, zone := range []string{"", "Z07:00", "Z0700", "Z07"} {
			if parsed, err := time.Parse(layout+zone, value); err == nil {
				q.filters.Set(name, value)
				return &parsed
			}
		}
	}
	q.problems.add("%s must be an ISO 8601 time, such as 2024-05-01T12:00:00Z", name)
	return nil
}

func (q *query) err() error {
	if len(q.problems.found) == 0 {
		return nil
	}
	return badRequest(http.StatusBadRequest, strings.Join(q.problems.list(), "; "))
}
