package growth_test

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

	"github.com/loopwright/loopwright/internal/auth"
	"github.com/loopwright/loopwright/tests/harness"
)

const plantedSecret = "planted-in-the-environment"

func TestAControllersLife(t *testing.T) {
	l, upload := newLab(t, 3), t.TempDir()
	require.NoError(t, os.WriteFile(filepath.Join(upload, "setup.sh"), []byte(`echo "$GREETING" > greeted`), 0o600))
	operator, digest := auth.NewToken()
	l.env = []string{"PLANTED=" + plantedSecret}
	s := l.newSite(fmt.Sprintf("auth: {tokens: {ops: {sha256: %q, role: operator}}}\nclouds: {lab: {driver: byon, templates: {small: %s}}}",
		digest, l.template(0, 2, fmt.Sprintf("upload: %q", upload), `env: {GREETING: "${PLANTED}"}`, "install: [{path: setup.sh}]")))

	s.bootstrap("small").until("the program is on its way", func() bool { return l.has(0, "loopwright/controller/.upload-*") }).signal(os.Kill)
	s.bootstrap("small").says("Start controller").signal(os.Interrupt).exits(130, "run the same command again")
	said := s.bootstrap("small").exits(0, s.url, s.file("credentials/cacert.pem"), s.file("credentials/admin.token"), "will not come back after a crash")
	assert.Equal(t, 1, strings.Count(said, "asks cloud lab"), "machines asked for")
	l.isClean(1, 2)

	assert.Equal(t, http.StatusUnauthorized, s.as("", http.MethodGet, "/api/v1/deployments", nil).Status)
	assert.Equal(t, http.StatusOK, s.as(s.adminToken(), http.MethodGet, "/api/v1/deployments", nil).Status)
	s.keepsSecrets(said)
	s.letsOnlyAnAdminGrow(operator)

	// The controller has the key, the upload folder and the variable, and passes over its own host.
	s.install("web", application("lab", "small", "stop"))
	assert.Equal(t, plantedSecret+"\n", l.read(1, "loopwright/greeted"))
	s.register("types.yaml", muxTypes)
	s.install("a-provider", provider)
	s.install("b-consumer", consumer)

	s.teardown("no\n").exits(1, "application web", l.Addresses[1], "not confirmed")
	first := s.teardown("yes\r\n").until("the application is stopping", func() bool { return l.has(1, "noted") })
	first.until("the provider outlasts its consumer", func() bool {
		return slices.Equal(s.deployments(), []string{"a-provider installed", "web uninstalling"})
	})
	first.signal(os.Kill)
	require.NoError(t, os.WriteFile(l.path(1, "open"), nil, 0o600))
	s.teardown("", "--yes").says("Drain and remove controller").signal(os.Interrupt)
	l.isClean(1)
	s.teardown("", "--yes").exits(0, "its machine is released")
	l.isClean(0, 1, 2)
	assert.Equal(t, "begun\n", l.read(1, "noted"))
	assert.NoDirExists(t, s.file("credentials"))
}

func (s *site) keepsSecrets(said string) {
	t, token := s.t, s.adminToken()
	keyLine := strings.Split(string(s.PrivateKey), "\n")[3]
	histories, err := filepath.Glob(s.file("record/temporal.db*"))
	require.NoError(t, err)
	require.NotEmpty(t, histories)
	open := []string{said, s.read(0, "loopwright/controller/log"), s.shell(0, "ps -A -ww -o args=")}
	for _, file := range histories {
		content, err := os.ReadFile(file)
		require.NoError(t, err)
		open = append(open, string(content))
	}
	for _, secret := range []string{token, keyLine, plantedSecret} {
		assert.False(t, strings.Contains(strings.Join(open, "\n"), secret), "%.8s... is in a history, a log or a command line", secret) //nolint:testifylint // it would print megabytes
	}

	folder, checked := s.path(0, "loopwright/controller"), 0
	require.NoError(t, fs.WalkDir(os.DirFS(folder), ".", func(name string, entry fs.DirEntry, err error) error {
		require.NoError(t, err)
		if info, err := entry.Info(); err == nil && (name == "." || entry.Type().IsRegular() && !strings.HasPrefix(name, "data/")) {
			assert.Zero(t, info.Mode().Perm()&0o077, name)
			assert.NotContains(t, name, ".upload-")
			checked++
		}
		return nil
	}))
	assert.Greater(t, checked, 8)
	assert.Empty(t, s.shell(0, "grep -rlF --exclude=loopwright -e "+token+" loopwright || true"), "the machine has the token")
}

func (s *site) letsOnlyAnAdminGrow(operator string) {
	const pool = "/api/v1/worker-pools/more"
	wish := map[string]any{"cloud": "lab", "template": "small", "pools": []string{"ssh"}, "count": 1}
	for _, c := range []struct {
		token, method, route string
		body                 any
		status               int
		says                 string
	}{
		{operator, http.MethodPut, pool, wish, http.StatusForbidden, "admin"},
		{operator, http.MethodPost, "/api/v1/deployments/workers@more/nodes/loopwright/scale", map[string]any{"instances": 2}, http.StatusForbidden, "admin"},
		{operator, http.MethodDelete, "/dcae-deployments/workers@more", nil, http.StatusForbidden, "admin"},
		{operator, http.MethodPut, "/dcae-deployments/more", s.register("one", impostor), http.StatusBadRequest, "no blueprint may use it"},
		{operator, http.MethodPut, "/dcae-deployments/workers@more", s.register("two", impostor), http.StatusBadRequest, "the deployment id"},
		{s.adminToken(), http.MethodPut, pool, wish, http.StatusConflict, "set database, temporal"},
		{s.adminToken(), http.MethodPut, pool, map[string]any{"cloud": "lab"}, http.StatusBadRequest, "count"},
	} {
		reply := s.as(c.token, c.method, c.route, c.body)
		assert.Equal(s.t, c.status, reply.Status, c.route)
		assert.Contains(s.t, string(reply.Body), c.says)
	}
}

// systemctl stands in for that of systemd, which the hosts do not run. It starts what the unit says.
const systemctl = `#!/bin/sh
echo "$*" >> /home/tester/systemctl.log
[ "$1" = enable ] || exit 0
setting() { sed -n "s/^$1=//p" "/etc/systemd/system/$unit.service"; }
unit=$3
cd "$(setting WorkingDirectory)" && setsid setpriv --reuid "$(setting User)" --regid "$(setting User)" --clear-groups $(setting ExecStart) </dev/null >/dev/null 2>&1 &
`

func TestRefusalsAndForce(t *testing.T) {
	l := newLab(t, 2)
	l.shell(1, `printf '#!/bin/sh\necho Linux riscv64\n' | sudo tee /usr/local/bin/uname >/dev/null; sudo chmod +x /usr/local/bin/uname`)
	require.NoError(t, os.WriteFile(l.path(0, "systemctl"), []byte(systemctl), 0o644))
	l.shell(0, "sudo mkdir -p /run/systemd/system /etc/systemd/system; sudo install systemctl /usr/local/bin")
	s := l.newSite(fmt.Sprintf("clouds: {lab: {driver: byon, templates: {manager: %s, foreign: %s}}}", l.template(0, 0), l.template(1, 1)))

	s.teardown("", "--yes").exits(1, "nothing was bootstrapped")
	s.bootstrap("absent").exits(1, "it has foreign, manager")
	s.bootstrap("foreign").exits(1, "the machine is linux/riscv64, and this program is built for")
	l.isClean(1)

	assert.NotContains(t, s.bootstrap("manager").exits(0, s.url), "will not come back")
	assert.Regexp(t, `^daemon-reload\nenable --now loopwright-\w+\n$`, l.read(0, "systemctl.log"))
	s.bootstrap("foreign").exits(1, "has a controller on template manager")

	l.shell(0, "sh loopwright/controller/service.sh kill")
	harness.Until(t, "the controller is dead", func() bool { return !l.runs(0) })
	s.teardown("", "--yes").exits(1, "did not answer", "would leak", "--force")
	assert.DirExists(t, l.path(0, "loopwright/controller/data"))
	s.teardown("", "--yes", "--force").exits(0, "may be left behind")
	l.isClean(0)
	assert.Contains(t, l.read(0, "systemctl.log"), "disable --now loopwright-")
	assert.NotContains(t, l.shell(0, "ls /etc/systemd/system"), "loopwright")
}
