package kv_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/kv"
)

func TestOwnersTellTheirInstallation(t *testing.T) {
	marks := map[uint64]bool{}
	for i := range 100 {
		here, there := fmt.Sprint("installation ", i%10), fmt.Sprint("installation ", i%10+1)
		owner := kv.OwnerIn(here, fmt.Sprintf("%026x000000", i))
		assert.Regexp(t, `^[0-9a-f]{32}$`, owner)
		marked := kv.Marked{Mark: kv.MarkOf(owner)}
		marks[marked.Mark] = true
		assert.True(t, kv.IsMark(marked.Mark))
		for _, found := range []interface{ MayBeOf(string) bool }{marked, kv.Service{Owner: owner}, kv.Service{Owner: owner + "-2"}} {
			assert.True(t, found.MayBeOf(here))
			assert.False(t, found.MayBeOf(there))
		}
	}
	assert.Len(t, marks, 100)
}

func TestSameValue(t *testing.T) {
	for pair, same := range map[[2]string]bool{
		{`{"a":1,"b":[null,"é"]}`, `{"b": [null, "\u00e9"], "a": 1.0}`}: true,
		{`not JSON`, `not JSON`}:                 true,
		{`1e2`, `100`}:                           true,
		{`9007199254740993`, `9007199254740992`}: false,
		{`1e999`, `2e999`}:                       false,
		{`[1,2]`, `[2,1]`}:                       false,
		{`{"a":null}`, `{}`}:                     false,
		{`"1"`, `1`}:                             false,
		{`{}`, `[]`}:                             false,
		{`{} {}`, `{}`}:                          false,
		{``, `null`}:                             false,
	} {
		assert.Equal(t, same, kv.SameValue([]byte(pair[0]), []byte(pair[1])), pair)
		assert.Equal(t, same, kv.SameValue([]byte(pair[1]), []byte(pair[0])), pair)
	}
}
