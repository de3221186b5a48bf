package inventory_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
)

func TestBrokenRulesAreAllNamed(t *testing.T) {
	c := newClient(t)
	reply := c.Do("POST", types, `{"owner": "", "typeVersion": null, "application": "a\u0000", "vnfTypes": ["`+strings.Repeat("x", 513)+`"]}`)
	assert.Equal(t, 422, reply.Code)
	assert.JSONEq(t, `{"errors": ["owner may not be empty", "typeName may not be empty", "blueprintTemplate may not be empty",
		"application must be UTF-8 text with no NUL characters", "vnfTypes[0] may not be longer than 512 bytes",
		"typeVersion may not be null"]}`, reply.Body.String())

	reply = c.putService("loop", "", fields{"components": []fields{
		component("c", "a", 0), component("c", "b", 0), {"componentId": "d", "componentType": "a"},
	}})
	assert.Equal(t, 422, reply.Code)
	assert.JSONEq(t, `{"errors": ["typeId may not be empty", "components[1].componentId repeats an earlier one, with other values",
		"components[2].componentSource may not be empty", "components[2].shareable may not be null"]}`, reply.Body.String())

	assert.Contains(t, c.putService("loop", "t", fields{"components": nil}).Body.String(), "components may not be empty")
	assert.Contains(t, c.putService(strings.Repeat("x", 513), "t", nil).Body.String(), "serviceId may not be longer")
	assert.Contains(t, c.postType(fields{"serviceIds": make([]string, 1001)}).Body.String(), "more than 1000 entries")
	assert.Empty(t, c.found(types))
}

func TestMalformedFieldsAreAllNamed(t *testing.T) {
	c := newClient(t)
	reply := c.postType(fields{"owner": 7, "typeName": "", "typeVersion": 1.5, "serviceIds": []any{"a", nil}, "vnfTypes": "x", "Owner": "x"})
	assert.Equal(t, 400, reply.Code)
	assert.JSONEq(t, `{"code": 400, "message": "Unable to process JSON: owner must be a string; typeName may not be empty; `+
		`vnfTypes must be a list; serviceIds[1] must be a string; typeVersion must be a 64-bit integer; \"Owner\" is not a known field"}`,
		reply.Body.String())

	many := fields{}
	for n := range 150 {
		many[fmt.Sprint("extra", n)] = n
	}
	assert.Contains(t, c.postType(many).Body.String(), "and 50 more")
	assert.Contains(t, c.putService("loop", "t", fields{"components": []int{1}}).Body.String(), "components[0] must be an object")
	assert.Empty(t, c.found(types))
}

func TestUnreadableBodies(t *testing.T) {
	c := newClient(t)
	for body, status := range map[string]int{"{": 400, "[]": 400, strings.Repeat("[", 200): 400, " ": 422, "null": 422, "": 415} {
		assert.Equal(t, status, c.Do("POST", types, body).Code, body)
		assert.Equal(t, status, c.Do("PUT", services+"/loop", body).Code, body)
	}
	assert.Equal(t, 415, c.Do("POST", types, "{}", "Content-Type", "text/plain").Code)
	assert.Equal(t, 413, c.postType(fields{"blueprintTemplate": strings.Repeat("x", 24<<20)}).Code)
	assert.Equal(t, 200, c.postType(fields{"blueprintTemplate": strings.Repeat("x", 24<<20-100)}).Code)
}

func TestUnreadableQueries(t *testing.T) {
	c := newClient(t)
	reply := c.Do("GET", services+"?offset=-1&created=yesterday&vnfId=100%&typeId=%00", "")
	assert.Equal(t, 400, reply.Code)
	for _, problem := range []string{"offset must", "created must", "cannot be read", "typeId must"} {
		assert.Contains(t, reply.Body.String(), problem)
	}
}

func TestDatabaseFailure(t *testing.T) {
	db, err := database.Open(t.Context(), filepath.Join(t.TempDir(), "test.db"))
	require.NoError(t, err)
	require.NoError(t, db.Close())
	c := clientOf(t, db)

	for _, target := range []string{types, types + "/t", services, services + "/s", "/dcae-services-groupby/type"} {
		reply := c.Do("GET", target, "")
		assert.Equal(t, 502, reply.Code)
		assert.Contains(t, reply.Body.String(), `"message":"There is a database issue.`)
		assert.NotContains(t, reply.Body.String(), "sql")
	}
	assert.Equal(t, 502, c.postType(nil).Code)
	assert.Equal(t, 502, c.putService("s", "t", nil).Code)
	assert.Equal(t, 502, c.Do("DELETE", services+"/s", "").Code)
}
