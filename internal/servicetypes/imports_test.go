package servicetypes_test

import (
	"errors"
	"io/fs"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/servicetypes"
)

func TestImportsTakeTheHighestOrTheGivenVersion(t *testing.T) {
	s, c := newCatalog()
	s.add("t", 2, "two")
	s.add("t", 10, "ten")
	s.add("t", 1, "one")
	imports := c.Imports()
	whole, err := imports.Whole("main")
	require.NoError(t, err)
	assert.Equal(t, "main", whole)

	find := imports.Finder(t.Context())
	for _, test := range []struct {
		version int64
		want    string
	}{{0, "ten"}, {2, "two"}, {10, "ten"}} {
		content, err := find("t", test.version)
		require.NoError(t, err)
		assert.Equal(t, test.want, string(content))
	}
	for name, version := range map[string]int64{"t": 3, "other": 0, "": 0} {
		_, err := find(name, version)
		assert.ErrorIs(t, err, fs.ErrNotExist)
	}

	s.types, s.failure = nil, errors.New("down")
	whole, err = imports.Whole("main")
	require.NoError(t, err)
	assert.JSONEq(t, `{"template": "main", "imports": [{"name": "t", "version": 10, "template": "ten"}, {"name": "t", "version": 2, "template": "two"}]}`, whole)
	_, err = find("new", 0)
	assert.Equal(t, s.failure, err, "an outage is not absence")
}

func TestAFolderStandsInForTheCatalogue(t *testing.T) {
	find := servicetypes.New(servicetypes.Folder{FS: fstest.MapFS{
		"t.yaml": {Data: []byte("text")}, ".hidden": {Data: []byte("x")}, "sub/u.yaml": {Data: []byte("x")},
	}}).Imports().Finder(t.Context())
	for name, version := range map[string]int64{"t.yaml": 0, "t": 7} {
		content, err := find(name, version)
		require.NoError(t, err)
		assert.Equal(t, "text", string(content))
	}
	for _, name := range []string{".hidden", "sub", "sub/u.yaml", "../t.yaml"} {
		_, err := find(name, 0)
		assert.ErrorIs(t, err, fs.ErrNotExist, name)
	}
}

func TestTemplatesAreText(t *testing.T) {
	for content, want := range map[string]string{"PK\x03\x04\xff": "UEsDBP8=", "\uFEFFa: b\r\n": "a: b\r\n", "\xff\xfea\x00": "a"} {
		template, err := servicetypes.Template([]byte(content))
		require.NoError(t, err)
		assert.Equal(t, want, template)
	}
	_, err := servicetypes.Template([]byte("a: \xe9"))
	assert.ErrorContains(t, err, "line 1 is not UTF-8")
}
