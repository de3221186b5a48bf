package csar

import (
	"archive/zip"
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"

	"github.com/loopwright/loopwright/internal/corpustest"
)

const (
	mainFile = "Definitions/main.yaml"
	mainText = "description: the main file\n"
	metaText = "CSAR-Version: 1.1\nEntry-Definitions: " + mainFile + "\n"
)

// pack zips names and contents, which alternate.
func pack(t testing.TB, files ...string) []byte {
	t.Helper()
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for i := 0; i < len(files); i += 2 {
		header := &zip.FileHeader{Name: files[i]}
		if len(files[i+1]) > 1000 {
			header.Method = zip.Deflate
		}
		file, err := w.CreateHeader(header)
		require.NoError(t, err)
		_, err = file.Write([]byte(files[i+1]))
		require.NoError(t, err)
	}
	require.NoError(t, w.Close())
	return archive.Bytes()
}

// forge packs main.yaml under a header that edit has changed.
func forge(t *testing.T, content string, edit func(*zip.FileHeader)) []byte {
	t.Helper()
	honest := pack(t, "main.yaml", content)
	r, err := zip.NewReader(bytes.NewReader(honest), int64(len(honest)))
	require.NoError(t, err)
	edit(&r.File[0].FileHeader)
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	require.NoError(t, w.Copy(r.File[0]))
	require.NoError(t, w.Close())
	return archive.Bytes()
}

func openMain(t *testing.T, archive []byte) *Package {
	t.Helper()
	require.True(t, Is(archive))
	p, err := Open(archive)
	require.NoError(t, err)
	content, err := p.Read(p.Entry)
	require.NoError(t, err)
	assert.Equal(t, mainText, string(content))
	return p
}

func TestMetaAsPeopleSaveIt(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(metaText)
	require.NoError(t, err)
	for name, saved := range map[string]string{
		"BOM and CRLF":    "\ufeffEntry-Definitions: " + mainFile + "\r\n",
		"CR":              strings.ReplaceAll(metaText, "\n", "\r"),
		"UTF-16":          utf16,
		"Latin-1":         "Created-By: Soci\xe9t\xe9\n" + metaText,
		"key case":        "ENTRY-definitions :" + mainFile,
		"backslashes":     `Entry-Definitions: ".\Definitions\main.yaml"`,
		"next line":       "Entry-Definitions:\n  " + mainFile,
		"broken word":     "Entry-Definitions: Definitions/ma\r\n in.yaml\r\nCreated-By: a\r\n b",
		"pasted":          "\u00a0 CSAR-Version: 1.1\n\u00a0 Entry-Definitions:\u00a0" + mainFile + "\u00a0\n",
		"a second block":  metaText + "\n# more\nEntry-Definitions: other.yaml\n continued",
		"a leading slash": "Entry-Definitions: /" + mainFile,
	} {
		t.Run(name, func(t *testing.T) {
			p := openMain(t, pack(t, metaPath, saved, mainFile, mainText))
			assert.Equal(t, mainFile, p.Entry)
			assert.Empty(t, p.Warnings)
		})
	}
}

func TestLayouts(t *testing.T) {
	for name, c := range map[string]struct {
		files          []string
		entry, warning string
	}{
		"no meta":          {[]string{"a.YML", mainText, "._a.YML", "", "types/b.yaml", "", "caf\xe9.txt", ""}, "a.YML", ""},
		"wrapped by macOS": {[]string{"p/", "", "p/" + metaPath, metaText, "p/" + mainFile, mainText, "__MACOSX/p/._x", "", ".DS_Store", ""}, mainFile, ""},
		"wrapped, no meta": {[]string{"p/a.yaml", mainText}, "a.yaml", ""},
		"Windows names":    {[]string{`Definitions\`, "", `TOSCA-Metadata\TOSCA.meta`, metaText, `Definitions\main.yaml`, mainText}, mainFile, ""},
		"dot names":        {[]string{"/", "", "./", "", "./d/", "", "./d/", "", "./a.yaml", mainText}, "a.yaml", ""},
		"meta in any case": {[]string{strings.ToLower(metaPath), metaText, mainFile, mainText}, mainFile, ""},
		"meta at the root": {[]string{"TOSCA.meta", metaText, mainFile, mainText}, mainFile, ""},
		"entry's case":     {[]string{metaPath, metaText, "definitions/Main.yaml", mainText}, "definitions/Main.yaml", `the file is spelt "definitions/Main.yaml"`},
		"exact case wins":  {[]string{metaPath, metaText, "Definitions/MAIN.yaml", "", mainFile, mainText}, mainFile, ""},
		"no entry":         {[]string{metaPath, "", "a.yaml", mainText}, "a.yaml", "gives no Entry-Definitions"},
	} {
		t.Run(name, func(t *testing.T) {
			p := openMain(t, pack(t, c.files...))
			assert.Equal(t, c.entry, p.Entry)
			assert.Equal(t, c.warning == "", len(p.Warnings) == 0, p.Warnings)
			assert.Contains(t, strings.Join(p.Warnings, "\n"), c.warning)
		})
	}
}

func TestOtherDefinitions(t *testing.T) {
	p := openMain(t, pack(t, metaPath, metaText+"Other-Definitions: a.yaml\n \"b c.yaml\" gone.yaml", mainFile, mainText, "a.yaml", "", "b c.yaml", ""))
	assert.Equal(t, []string{"a.yaml", "b c.yaml"}, p.Others)
	assert.Equal(t, []string{`Other-Definitions names "gone.yaml", which is not in the package`}, p.Warnings)
}

func TestBase64(t *testing.T) {
	archive := pack(t, "a.yaml", mainText, "b", "\xff\xff\xff\xfb\xef\xbe")
	encoded := base64.StdEncoding.EncodeToString(archive)
	openMain(t, []byte(encoded))
	openMain(t, []byte(base64.RawURLEncoding.EncodeToString(archive)))
	openMain(t, []byte("data:application/zip;base64,"+encoded))
	openMain(t, []byte("\ufeff\n"+regexp.MustCompile(".{1,76}").ReplaceAllString(encoded, "  $0\r\n")))
	for _, other := range []string{"", "PK", "PKI: on", mainText, "data: {}"} {
		assert.False(t, Is([]byte(other)), other)
	}
}

func TestRefusedArchives(t *testing.T) {
	sound := pack(t, "a.yaml", mainText)
	var many []string
	for i := range maxEntries + 1 {
		many = append(many, fmt.Sprint(i), "")
	}
	for want, archives := range map[string][][]byte{
		"is not a CSAR":           {[]byte(mainText)},
		"is cut short or damaged": {sound[:len(sound)-10], []byte("UEsDBBQA*")},
		"limit of 16 MiB":         {append(bytes.Clone(sound), make([]byte, MaxBytes)...)},
		"limit of 10000 entries":  {pack(t, many...)},
		"1024 bytes or 32":        {pack(t, strings.Repeat("a", 1025), ""), pack(t, strings.Repeat("a/", 34), "")},
		"lead out of the package": {pack(t, "../a.yaml", ""), pack(t, `a\..\..\b`, "")},
		"has an absolute path":    {pack(t, "/a.yaml", ""), pack(t, `C:\a.yaml`, ""), pack(t, `\\host\a`, "")},
		"occurs twice":            {pack(t, "a.yaml", "", "./a.yaml", ""), pack(t, "a/", "", "a", "")},
		"duplicate entries":       {pack(t, "a", "", "a/b.yaml", "")},
		"is a symbolic link":      {forge(t, "b", func(h *zip.FileHeader) { h.SetMode(fs.ModeSymlink) })},
		"is encrypted":            {forge(t, "b", func(h *zip.FileHeader) { h.Flags |= encryptedFlag })},
		"no YAML file at its":     {pack(t), pack(t, "a/a.yaml", "", "b/b.yaml", "")},
		"2 YAML files at its":     {pack(t, "a.yaml", "", "b.yml", "")},
		"100 Other-Definitions":   {pack(t, metaPath, "Other-Definitions:"+strings.Repeat(" a", 101))},
		"is not in the package": {
			pack(t, metaPath, metaText), pack(t, metaPath, "Entry-Definitions: ../a.yaml", "a.yaml", ""),
			pack(t, metaPath, metaText, "Definitions/MAIN.yaml", "", "Definitions/Main.yaml", ""),
		},
	} {
		for _, archive := range archives {
			_, err := Open(archive)
			assert.ErrorContains(t, err, want)
		}
	}
}

func TestRefusedFiles(t *testing.T) {
	large := strings.Repeat("#", maxFileBytes+1)
	for _, c := range []struct {
		want, content string
		edit          func(*zip.FileHeader)
	}{
		{"limit of 2 MiB", large, func(*zip.FileHeader) {}},
		{"damaged", large, func(h *zip.FileHeader) { h.UncompressedSize64 = 10 }},
		{"damaged", mainText, func(h *zip.FileHeader) { h.UncompressedSize64 = 1 << 30 }},
		{"damaged", mainText, func(h *zip.FileHeader) { h.CRC32++ }},
		{"pack it with Deflate", mainText, func(h *zip.FileHeader) { h.Method = 14 }},
	} {
		p, err := Open(forge(t, c.content, c.edit))
		require.NoError(t, err)
		_, err = p.Read(p.Entry)
		assert.ErrorContains(t, err, c.want)
	}
}

func TestOnlyWhatIsReadCounts(t *testing.T) {
	p := openMain(t, pack(t, "a.yaml", mainText, "image", strings.Repeat("0", maxReadBytes+1), "full", strings.Repeat("#", maxFileBytes)))
	for range maxReadBytes/maxFileBytes - 1 {
		_, err := p.Read("full")
		require.NoError(t, err)
	}
	_, err := p.Read("full")
	assert.ErrorContains(t, err, "limit of 32 MiB")
}

func TestReadTellsAbsentFromRefused(t *testing.T) {
	p := Beside(fstest.MapFS{"types/a.yaml": {}})
	for name, absent := range map[string]bool{"b.yaml": true, "types": true, "../a.yaml": false, "/types/a.yaml": false} {
		_, err := p.Read(name)
		require.Error(t, err, name)
		assert.Equal(t, absent, errors.Is(err, fs.ErrNotExist), name)
	}
}

func TestResolve(t *testing.T) {
	for imported, want := range map[string]string{
		"a.yaml": "Definitions/a.yaml", `..\types\a.yaml`: "types/a.yaml", "/a.yaml": "a.yaml", "org:a.yaml": "Definitions/org:a.yaml",
		"": "", "..": "", "../../a.yaml": "", "/../a.yaml": "", "https://example.org/a.yaml": "", "file:a.yaml": "", `C:\a.yaml`: "", "//host/a": "",
	} {
		name, ok := Resolve(mainFile, imported)
		assert.Equal(t, want, name, imported)
		assert.Equal(t, want != "", ok, imported)
	}
}

func TestRealPackagesOpen(t *testing.T) {
	folder := corpustest.TOSCA(t)
	entries, err := os.ReadDir(folder)
	require.NoError(t, err)
	for _, entry := range entries {
		var p *Package
		switch name := filepath.Join(folder, entry.Name()); {
		case entry.IsDir():
			p, err = OpenFolder(os.DirFS(name))
		case filepath.Ext(name) == ".csar":
			archive, readErr := os.ReadFile(name)
			require.NoError(t, readErr)
			p, err = Open(archive)
		default:
			continue
		}
		require.NoError(t, err, entry.Name())
		content, err := p.Read(p.Entry)
		require.NoError(t, err, entry.Name())
		assert.Contains(t, string(content), "tosca_definitions_version", entry.Name())
		assert.Empty(t, p.Warnings, entry.Name())
	}
}

func FuzzOpen(f *testing.F) {
	f.Add(pack(f, metaPath, metaText+"Other-Definitions: A.yaml", mainFile, mainText, "a.yaml", ""))
	f.Add(pack(f, "p/", "", "p/a.yaml", strings.Repeat(mainText, 50)))
	f.Add(base64.StdEncoding.AppendEncode(nil, pack(f, "a.yaml", mainText)))
	f.Fuzz(func(t *testing.T, archive []byte) {
		p, err := Open(archive)
		if err != nil {
			return
		}
		for _, name := range append(p.Others, p.Entry) {
			assert.True(t, fs.ValidPath(name), name)
			content, _ := p.Read(name)
			assert.LessOrEqual(t, len(content), maxFileBytes)
		}
	})
}
