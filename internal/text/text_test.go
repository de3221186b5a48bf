package text_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/text"
)

func TestOneLine(t *testing.T) {
	assert.Equal(t, "a b [31mc", text.OneLine(" a\r\n\tb\x1b[31mc\n", 20))
	assert.Equal(t, "ääää…", text.OneLine("ääääää", 5))
}

func TestJSONAsPeopleSaveIt(t *testing.T) {
	for name, c := range map[string]struct{ saved, want string }{
		"byte order mark": {"\ufeff{\"a\":1}", `{"a":1}`},
		"UTF-16":          {"\xff\xfe[\x00\"\x00\xe4\x00\"\x00]\x00", `["ä"]`},
		"no-break spaces": {"{\u00a0\"a\\\"\u00a0\":\u00a01}", "{ \"a\\\"\u00a0\": 1}"},
		"brackets inside": {`"` + strings.Repeat("[", 200) + `"`, `"` + strings.Repeat("[", 200) + `"`},
		"blank":           {" \r\n", ""},
	} {
		got, err := text.JSON([]byte(c.saved))
		require.NoError(t, err, name)
		assert.Equal(t, c.want, string(got), name)
	}
}

func TestJSONErrorsSayWhere(t *testing.T) {
	for saved, want := range map[string]string{
		"{\r\n  \"ä\": x}":       "line 2, column 8",
		"{} {}":                  "after top-level value",
		"{\n\"a\": \"caf\xe9\"}": "line 2 is not UTF-8",
		"{\x00}\x00":             "UTF-16 without a byte order mark",
		strings.Repeat("[", 101): "limit of 100 levels",
	} {
		_, err := text.JSON([]byte(saved))
		assert.ErrorContains(t, err, want)
	}
}
