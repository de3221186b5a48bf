package ssh_test

import (
	"io/fs"
	"os"
	"strconv"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/fault"
)

func file(content string, mode fs.FileMode) *fstest.MapFile {
	return &fstest.MapFile{Data: []byte(content), Mode: mode}
}

func link(target string) *fstest.MapFile { return file(target, fs.ModeSymlink) }

func TestUpload(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	program, err := os.ReadFile("/bin/true")
	require.NoError(t, err)
	untouched := fstest.MapFS{
		"large":        file(strings.Repeat("0123456\r\n", 500_000), 0o644),
		"program":      file(string(program), 0o644),
		"installer.sh": file("#!/bin/sh\r\nexit\r\n\x00\xff\r\n", 0o644),
		"meant.sh":     file("cat <<E\nGET /\r\nE\n", 0o644),
		"data.csv":     file("\ufeffa,b\r\n", 0o644),
	}
	files := fstest.MapFS{
		"bin/tool":  file("\ufeff#!/bin/sh\r\necho tool\r\n", 0o755),
		"plain.sh":  file("bin/tool\r\nalias/tool\r\nfalse\r\necho not reached\r\n", 0o444),
		"wide.sh":   file("\xff\xfep\x00w\x00d\x00\r\x00\n\x00", 0o644),
		"legacy.sh": file("# caf\xe9\r\npwd\r\n", 0o644),
		"key":       file("private", 0o600),
		"alias":     link("bin"),
		"bin/copy":  link("../alias/../key"),
		"empty":     {Mode: fs.ModeDir},
	}
	m.sh("chmod 755 .; echo old >key; touch kept")
	for range 2 {
		require.NoError(t, m.Upload(bounded(t), files))
	}
	require.NoError(t, m.Upload(bounded(t), untouched))

	for name, want := range untouched {
		assert.True(t, string(want.Data) == m.read("work/"+name), name) //nolint:testifylint // too long to show
	}
	assert.Equal(t, "private", m.read("work/alias/copy"))
	assert.Equal(t, "700 755 644 600 755", m.sh("echo $(stat -c %a . bin/tool plain.sh key empty); test -e kept; find . -name '.upload*'"))
	code, lines := m.run(ssh.Script{Path: "plain.sh"})
	assert.Equal(t, 1, code)
	assert.Equal(t, []string{"tool", "tool"}, lines)
	for path, want := range map[string]string{"wide.sh": "/home/tester/work", "legacy.sh": "/home/tester/work", "/home/tester/work/bin/tool": "tool", "program": ""} {
		assert.Equal(t, want, m.must(ssh.Script{Path: path}), path)
	}
}

func TestUploadLocksNoSharedDirectory(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	for directory, want := range map[string]string{"/tmp": "1777 600", "": "755 600", "/tmp/new/app": "700 644"} {
		there := m.redial(in(directory))
		require.NoError(t, there.Upload(bounded(t), fstest.MapFS{"a": file("a", 0o644)}))
		assert.Equal(t, want, there.sh("echo $(stat -c %a . a)"), directory)
	}
	require.ErrorContains(t, m.redial(in("/opt/app")).Upload(bounded(t), fstest.MapFS{}), "in which tester may write")
}

func TestUploadChecksAllBeforeItSendsAny(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	many := fstest.MapFS{}
	for i := range 100 {
		many["a/"+strconv.Itoa(i)], many[strconv.Itoa(i)] = file("", 0o644), link("a")
	}
	huge := t.TempDir()
	require.NoError(t, os.WriteFile(huge+"/sparse", nil, 0o644))
	require.NoError(t, os.Truncate(huge+"/sparse", 2<<30+1))
	for _, refusal := range []struct {
		why   string
		files fs.FS
	}{
		{"leaves the folder", fstest.MapFS{"a": {}, "z": link("../outside")}},
		{"leaves the folder", fstest.MapFS{"z": link("/outside")}},
		{"leaves the folder", fstest.MapFS{"a": link("d/up/.."), "d/up": link("..")}},
		{"it loops", fstest.MapFS{"z": link("z")}},
		{"32 folders deep", fstest.MapFS{"z": link(".")}},
		{"the link z", fstest.MapFS{"z": link("absent")}},
		{"neither a file nor a folder", fstest.MapFS{"z": {Mode: fs.ModeNamedPipe}}},
		{"more than 10000", many},
		{"2 GiB", os.DirFS(huge)},
	} {
		err := m.Upload(bounded(t), refusal.files)
		assert.ErrorContains(t, err, refusal.why)
		assert.True(t, fault.IsPermanent(err), refusal.why)
	}
	assert.NoDirExists(t, m.home("work"))
}

func TestRemove(t *testing.T) {
	t.Parallel()
	m := newMachine(t)
	m.sh(`cd; mkdir -p kept/in 'a b/locked/in' ./-rf; chmod 500 'a b/locked'; ln -s kept link; ln -s /home up; touch '*'`)
	m.sudo("mkdir -p /opt/app/in")
	for _, path := range []string{"", "/", ".", "~", "~/", "//", "..", "kept/..", "/home/tester", "/home/tester/", "/home", "up/tester"} {
		err := m.Remove(bounded(t), false, "kept", path)
		assert.ErrorContains(t, err, "the home", path)
		assert.True(t, fault.IsPermanent(err), path)
	}
	require.ErrorContains(t, m.Remove(bounded(t), true, "/home/tester"), "the home")
	require.ErrorContains(t, m.Remove(bounded(t), false, "/opt/app"), "Permission denied")
	require.NoError(t, m.Remove(bounded(t), true, "/opt/app", "up"))
	require.NoError(t, m.Remove(bounded(t), false, "a b", "-rf", "~/link/", "*", "absent/too", "work"))
	assert.NoDirExists(t, m.home("work"))
	assert.Equal(t, "kept work kept/in", m.sh("cd; test ! -e /opt/app; echo * kept/*"))
}
