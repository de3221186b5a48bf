package machines_test

import (
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
)

func TestInstall(t *testing.T) {
	together(t, unwatched, map[string]func(*site){
		"template":  templateIsInstalledAndCleaned,
		"secrets":   secretsReachScriptsAndNothingElse,
		"theirs":    directoryThatWasThereStays,
		"neighbour": secretOfAnotherNodeIsMasked,
		"host-key":  changedHostKeyIsRefused,
		"lifecycle": lifecycleRunsInOrderOnEachMachine,
		"bad-stop":  neitherStopScriptNorDeadHostBlocksRelease,
		"windows":   windowsTemplateGoesThroughPowerShell,
	})
}

const awkward = "it's \"$(touch ~/injected)\" `id` \\ * é\nand a second line"

func templateIsInstalledAndCleaned(s *site) {
	t, l := s.t, newLab(s.t, 1)
	upload, home := board{t, t.TempDir()}, l.board(0)
	upload.put("scripts/set up.sh", `echo "uploaded as $(id -un): $(cat data/motto)" >>`+labHome+`/journal; echo to stdout; echo to stderr >&2`)
	upload.put("data/motto", "festina lente")
	s.serve(l.byon(l.byKey(), fmt.Sprintf(`upload: %q, directory: "our files", env: {AWKWARD: %q}`, upload.dir, awkward),
		`before: [{inline: 'echo "before in $PWD" >>~/journal; printf %s "$AWKWARD" >~/awkward'}]`,
		`install: [{path: scripts/set up.sh}, {inline: 'echo "install as $(id -un)" >>/home/tester/journal; mkdir -p roots/own /home/tester/opt', sudo: true}]`,
		`after: [{inline: 'echo after >>~/journal; seq 300'}], verify: [{inline: 'echo verify >>~/journal'}]`,
		`clean_paths: [opt, awkward], clean_script: {inline: 'echo clean >>~/journal'}`))

	install := s.install(s.bare(1, ""))
	s.Succeeds(install)
	want := []string{"before in /home/tester/our files", "uploaded as tester: festina lente", "install as root", "after", "verify"}
	assert.Equal(t, want, home.journal())
	assert.Equal(t, awkward, home.read("awkward"))
	assert.Subset(t, s.Events(install), []string{
		"host #0 scripts/set up.sh: to stdout", "host #0 scripts/set up.sh: to stderr", "host #0 scripts/set up.sh exited with 0",
		"host #0 after[0]: 200", "host #0 after[0]: (50 lines are left out)", "host #0 after[0]: 300", "host #0 is ready",
	})
	assert.Equal(t, []string{"in_use"}, s.hostStates())

	s.uninstall()
	assert.Equal(t, []string{"journal"}, home.names(), "what root made in the directory goes too")
	assert.Equal(t, append(want, "clean"), home.journal())
	assert.Equal(t, []string{"free"}, s.hostStates())
}

func secretsReachScriptsAndNothingElse(s *site) {
	t, l := s.t, newLab(s.t, 1)
	const token, input, firstLine, secondLine = "planted'token", "planted-input", "planted-first-line", "planted-second-line"
	s.serve(l.byon(fmt.Sprintf(`ssh: {user: %s, port: %d, password: "${lab_password}"}`, l.User, l.Port),
		`env: {TOKEN: "${lab_token}", PEM: "${lab_pem}"}`,
		`install: [{inline: 'echo "token is $TOKEN"; echo "$PEM"; echo "$TOKEN" | cut -c 9- >~/end'}]`))
	for name, value := range map[string]string{"lab_password": l.Password, "lab_token": token, "lab_input": input, "lab_pem": firstLine + "\n" + secondLine + "\n"} {
		reply := harness.Do(t, http.MethodPut, s.URL("/api/v1/secrets/"+name), harness.JSON(t, map[string]string{"value": value}))
		require.Less(t, reply.Status, 300, reply.Body)
	}
	install := s.install(s.bare(1, "") + `
  app:
    type: cloudify.nodes.SoftwareComponent
    relationships: [{type: cloudify.relationships.contained_in, target: host}]
    interfaces:
      cloudify.interfaces.lifecycle:
        start:
          implementation: script.script_runner.tasks.run
          inputs: {script: 'echo "$GIVEN" | cut -c 9- >>~/end; echo "given $GIVEN and $TOKEN"', GIVEN: {get_secret: lab_input}}
`)
	s.Succeeds(install)
	assert.Equal(t, "token\ninput\n", l.board(0).read("end"))
	assert.Subset(t, s.Events(install), []string{"host #0 install[0]: token is ********", "app #0 start: given ******** and ********"})

	shown := map[string]string{"the log": s.Output(), "the host": allFiles(t, l.Home(0)), "the data directory": allFiles(t, s.DataDir())}
	for _, route := range []string{"/machines", "/clouds", "/deployments/" + s.name, "/operations/" + install.ID()} {
		shown[route] = harness.Do(t, http.MethodGet, s.URL("/api/v1"+route), "").Body
	}
	for where, content := range shown {
		for _, secret := range []string{token, input, firstLine, secondLine, l.Password} {
			assert.False(t, strings.Contains(content, secret), "%s has %s", where, secret) //nolint:testifylint // the content is too long to print
		}
	}
	s.checkHistory("install-machine", s.workflowID("install", install), "planted", l.Password)
	s.checkHistory("provision-success", s.childID(install), "planted", l.Password)
	s.uninstall()
}

func allFiles(t *testing.T, dir string) string {
	var all strings.Builder
	require.NoError(t, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() {
			content, _ := os.ReadFile(path) // it may have just been removed
			all.Write(content)
		}
		return nil
	}))
	return all.String()
}

func changedHostKeyIsRefused(s *site) {
	l := s.serveLab(1, "attempts: 1")
	s.Succeeds(s.install(s.bare(1, "")))
	s.uninstall()
	l.board(0).remove("journal")
	l.Rekey(0)
	assert.Contains(s.t, s.Fails(s.install(s.bare(1, ""))), "host key")
	assert.Empty(s.t, l.board(0).names(), "nothing ran on the stranger")
	assert.Empty(s.t, s.machines(""))
}

func lifecycleRunsInOrderOnEachMachine(s *site) {
	l := s.serveLab(2)
	up, down := []string{"precreate", "create", "configure", "start", "poststart"}, []string{"prestop", "stop", "delete", "postdelete"}
	s.Succeeds(s.install(s.bare(2, "") + software("db", "", slices.Concat(up, down)...) + software("app", "db", "create", "delete")))
	machines := s.machines("ready")
	require.Len(s.t, machines, 2)
	for _, m := range machines {
		assert.NotContains(s.t, allFiles(s.t, l.Home(l.host(m))), "PRIVATE KEY")
	}
	s.uninstall()

	for _, m := range machines {
		want := []string{fmt.Sprintf("host %d install", m.Instance)}
		expect := func(node string, operations ...string) {
			for _, operation := range operations {
				want = append(want, fmt.Sprintf("%s %d %s %s", node, m.Instance, operation, m.Address))
			}
		}
		expect("db", up...)
		expect("app", "create", "delete")
		expect("db", down...)
		assert.Equal(s.t, want, l.board(l.host(m)).journal())
		assert.Equal(s.t, []string{"journal"}, l.board(l.host(m)).names())
	}
}

func neitherStopScriptNorDeadHostBlocksRelease(s *site) {
	l := s.serveLab(2)
	s.Succeeds(s.install(s.bare(2, "") + software("app", "", "start", "stop", "delete")))
	l.board(0).put("fail-stop", "")
	l.Stop(1)
	warnings := strings.Join(s.uninstall().Warnings, "\n")
	assert.Contains(s.t, warnings, "stop exited with 7")
	assert.Contains(s.t, warnings, "connection refused")
	assert.Contains(s.t, l.board(0).read("journal"), "delete")
	assert.Equal(s.t, []string{"free", "dirty"}, s.hostStates())

	l.Restart(1)
	harness.Until(s.t, "a sweep cleans the host", func() bool {
		s.trigger("machine-sweep")
		return s.hostStates()[1] == "free"
	})
	assert.Equal(s.t, []string{"journal"}, l.board(1).names())
}

// This is PowerShell 7 on Linux, and not Windows.
func windowsTemplateGoesThroughPowerShell(s *site) {
	l, upload := newLab(s.t, 1), board{s.t, s.t.TempDir()}
	upload.put("setup.ps1", `[IO.File]::WriteAllText("$HOME/awkward", $env:AWKWARD); Write-Host "attempt $env:LOOPWRIGHT_ATTEMPT"`)
	s.serve(l.byon(l.byKey(), fmt.Sprintf(`os: windows, upload: %q, env: {AWKWARD: %q}, install: [{path: setup.ps1}]`, upload.dir, awkward)))
	install := s.install(s.bare(1, ""))
	s.Succeeds(install)
	assert.Equal(s.t, awkward, l.board(0).read("awkward"))
	assert.Contains(s.t, s.Events(install), "host #0 setup.ps1: attempt 1")
	s.uninstall()
	assert.NotContains(s.t, l.board(0).names(), "loopwright")
}

func directoryThatWasThereStays(s *site) {
	t, upload := s.t, board{s.t, s.t.TempDir()}
	upload.put("ours", "uploaded")
	home := s.serveLab(1, fmt.Sprintf(`directory: "~", upload: %q`, upload.dir)).board(0)
	home.put("theirs", "data")
	s.Succeeds(s.install(s.bare(1, "")))
	assert.Equal(t, "uploaded", home.read("ours"))
	s.uninstall()
	assert.NotContains(t, home.names(), "ours")
	assert.Equal(t, "data", home.read("theirs"))
	assert.Equal(t, []string{"free"}, s.hostStates())
}

func secretOfAnotherNodeIsMasked(s *site) {
	const secret = "left-in-a-file"
	t := s.t
	s.serveLocal()
	harness.Do(t, http.MethodPut, s.URL("/api/v1/secrets/left"), harness.JSON(t, map[string]string{"value": secret}))
	install := s.install(s.bare(1, "") + `
    interfaces:
      cloudify.interfaces.lifecycle:
        create: {implementation: script.script_runner.tasks.run, inputs: {script: 'echo "$GIVEN" >file', GIVEN: {get_secret: left}}}
  reader:
    type: cloudify.nodes.SoftwareComponent
    relationships: [{type: cloudify.relationships.contained_in, target: host}]
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {implementation: script.script_runner.tasks.run, inputs: {script: cat file}}
`)
	s.Succeeds(install)
	assert.Contains(t, s.said(install), "reader #0 start: ********")
	s.uninstall()
}
