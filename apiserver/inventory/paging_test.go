package inventory_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database/databasetest"
)

func TestEmptyList(t *testing.T) {
	c := newClient(t)
	for _, list := range []string{types, services} {
		assert.JSONEq(t, `{"links": {"previousLink": null, "nextLink": null}, "totalCount": 0, "items": []}`, c.Do("GET", list, "").Body.String())
	}
}

func TestLinksWalkAWildcardList(t *testing.T) {
	c := newClient(t)
	var want []record
	for n := range 50 {
		want = slices.Insert(want, 0, c.addType(fields{"typeName": fmt.Sprint("a&b ", n)}))
	}
	c.addType(nil)

	first := c.list(types + "?typeName=a%26b+*&ignored=1")
	assert.Equal(t, 50, first.TotalCount)
	assert.Nil(t, first.Links.PreviousLink)
	require.Equal(t, &link{"next", "http://example.com/dcae-service-types/?onlyActive=true&onlyLatest=true&typeName=a%26b+%2A&offset=25"},
		first.Links.NextLink)

	second := c.list(first.Links.NextLink.Href)
	assert.Nil(t, second.Links.NextLink)
	assert.Equal(t, want, slices.Concat(first.Items, second.Items))
	assert.Equal(t, "prev", second.Links.PreviousLink.Rel)
	assert.Equal(t, first, c.list(second.Links.PreviousLink.Href))
}

func TestOffsets(t *testing.T) {
	db := databasetest.Open(t)
	c := clientOf(t, db)
	typeID := c.addType(nil).TypeID
	for n := range 30 {
		c.addService(fmt.Sprintf("s%02d", n*7%30), typeID, nil)
	}
	_, err := db.Exec(t.Context(), `UPDATE services SET created_micros = 1`)
	require.NoError(t, err)

	assert.Equal(t, "s04 s03 s02 s01 s00", c.found(c.list(services).Links.NextLink.Href), "ids break ties")
	assert.Nil(t, c.list(services+"?offset=24").Links.PreviousLink)
	for _, offset := range []string{"30", "31", "9223372036854775807"} {
		beyond := c.list(services + "?offset=" + offset)
		assert.Equal(t, 30, beyond.TotalCount)
		assert.Empty(t, beyond.Items)
		assert.Nil(t, beyond.Links.NextLink)
	}
	for _, offset := range []string{"-1", "x", "1.5", "9223372036854775808"} {
		assert.Equal(t, 400, c.Do("GET", services+"?offset="+offset, "").Code, offset)
	}
}
