package blueprint_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/loopwright/loopwright/internal/blueprint"
)

func TestScalarsReadAsInYAML11(t *testing.T) {
	for written, want := range map[string]string{
		"[True, FALSE, on, off, Yes, no, y, n, oN]":   `[true,false,true,false,true,false,"y","n","oN"]`,
		`[~, null, "null", 'true', "1"]`:              `[null,null,"null","true","1"]`,
		"[010, 08, 0o7, 1e3, 1_000, 0x1F, 0b11, +5]":  `[8,"08","0o7","1e3",1000,31,3,5]`,
		"[1., .5, -.5, 1.0e+3, 1.0e3, 1.10, .inf]":    `[1.0,0.5,"-.5",1000.0,"1.0e3",1.1,".inf"]`,
		"[80:0, 8080:8080, 1:30:15, 2020-01-31]":      `["80:0","8080:8080","1:30:15","2020-01-31"]`,
		"123456789012345678901234567890":              `123456789012345678901234567890`,
		`[!!str 1, !!int "2", !!float 3]`:             `["1",2,3.0]`,
		"[<<topic>>, Zürich 東京]":                      `["<<topic>>","Zürich 東京"]`,
		"{8080: a, key : b, empty: }":                 `{"8080":"a","empty":null,"key":"b"}`,
		"{a: {x: 1}, a: {y: 2}}":                      `{"a":{"y":2}}`,
		"[&a {x: 1}, *a, {x: 2, <<: *a}]":             `[{"x":1},{"x":1},{"x":2}]`,
		`{<<: [{a: 1}, {a: 2, b: 2}], "<<": literal}`: `{"<<":"literal","a":1,"b":2}`,
	} {
		p, _, err := compile(t, header+holding(written), "")
		require.NoError(t, err, written)
		assert.Equal(t, want, config(t, p), written)
	}
}

func TestYAMLTrapsWarn(t *testing.T) {
	assertWarned(t, map[string]string{
		`b.yaml:4:12: duplicate key "a": this value replaces the one on line 4`: holding("{a: 1, a: 2}"),
		"1.10 is read as the number 1.1":                                        holding("1.10"),
		"0123 is read as the number 83":                                         holding("0123"),
		"the key on is read as true":                                            holding("{on: 1}"),
	})
}

func TestUnreadableYAML(t *testing.T) {
	assertRefused(t, map[string]string{
		"b.yaml:4:4: cannot read the YAML: mapping values":     "\ndescription: a\n  b: c",
		"b.yaml:4:1: cannot read the YAML: this line is inden": "\ninputs:\n\ta: {}",
		"b.yaml:4:1: cannot read the YAML: control characters": "\n\ndescription: \x01",
		"put text that starts with {{ in quotes":               "\ndescription: {{ HOST }}/path",
		"put text such as {{name}} in quotes":                  holding("{{name}}"),
		"put text that starts with * in quotes":                holding("*name"),
		"put text that starts with ! in quotes":                holding("!name x"),
		"cannot start with this character":                     holding("@name"),
		"Markdown code fence":                                  "\n```",
		"alias stands inside its own anchor":                   holding("&a [*a]"),
		"<< merges a map or a list of maps, not an integer":    holding("{<<: 1}"),
		"b.yaml:4:1: cannot read the YAML: a second document":  anyNode + "\n---\na: b",
		"line 3 is not UTF-8":                                  "\ndescription: caf\xe9",
	})
	_, _, err := blueprint.Parse("b.yaml", []byte("# nothing\n"))
	assert.EqualError(t, err, "b.yaml:1:1: the blueprint is empty")
}

func TestFilesAsPeopleSaveThem(t *testing.T) {
	source := string(readFile(t, "testdata", "tca.yaml"))
	want, warnings, err := compile(t, source, "")
	require.NoError(t, err)
	require.Empty(t, warnings)
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(source)
	require.NoError(t, err)

	for name, saved := range map[string]string{
		"byte order mark":      "\ufeff" + source,
		"UTF-16":               utf16,
		"CRLF":                 strings.ReplaceAll(source, "\n", "\r\n"),
		"document markers":     "---\n" + source + "---\n",
		"no-break indentation": strings.ReplaceAll(source, "  ", "\u00a0\u202f"),
		"no-break separators":  strings.NewReplacer(": ", ":\u00a0", "- ", "-\u00a0", "}, ", "},\u202f", "}\n", "}\u00a0\n").Replace(source),
	} {
		got, _, err := compile(t, saved, "")
		require.NoError(t, err, name)
		assert.Equal(t, want, got, name)
	}
}

func TestNoBreakSpacesWithinTextAreKept(t *testing.T) {
	inputs, _, err := blueprint.ParseInputs("i.yaml", []byte("a:\u00a010\u00a0km\nb: \"\u202fx\ty z\u00a0\"\nc: |\n\u00a0\u00a0d\u00a0e\n"))
	require.NoError(t, err)
	assert.Equal(t, map[string]any{"a": "10\u00a0km", "b": "\u202fx\ty z\u00a0", "c": "d\u00a0e\n"}, inputs.Values)
}
