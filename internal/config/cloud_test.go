package config_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/loopwright/loopwright/internal/config"
)

func loadBeside(t *testing.T, content string, files map[string]string) (c config.Config, folder string, err error) {
	folder = filepath.Join(t.TempDir(), "${odd}")
	require.NoError(t, os.Mkdir(folder, 0o700))
	for name, content := range files {
		require.NoError(t, os.WriteFile(filepath.Join(folder, name), []byte(content), 0o600))
	}
	require.NoError(t, os.WriteFile(filepath.Join(folder, "site.yaml"), []byte(content), 0o600))
	c, err = config.Load(filepath.Join(folder, "site.yaml"))
	return c, folder, err
}

func stored(secrets map[string]string) func(string) (string, error) {
	return func(name string) (string, error) {
		if value, ok := secrets[name]; ok {
			return value, nil
		}
		return "", errors.New("no such secret")
	}
}

func TestCloudDefaults(t *testing.T) {
	c, err := load(t, "clouds:\n  here:\n    driver: local\n    templates:\n      bare:\n      empty: {}\n  far: {driver: mine, templates: {open: {public_address: true}}}")
	require.NoError(t, err)
	want := config.MachineTemplate{
		SSH: config.SSH{Login: config.Login{Port: 22}, Address: "private"}, OS: "linux", Directory: "loopwright",
		DockerSocket: "/var/run/docker.sock", Timeout: 15 * time.Minute, Attempts: 3, Backoff: 10 * time.Second,
	}
	assert.Equal(t, config.Cloud{Driver: "local", NamePrefix: "loopwright", Templates: map[string]config.MachineTemplate{"bare": want, "empty": want}}, c.Clouds["here"])
	assert.Equal(t, "public", c.Clouds["far"].Templates["open"].SSH.Address)
}

func TestVariablesComeFromEachSourceInOrder(t *testing.T) {
	for _, name := range []string{"a", "b", "c", "d"} {
		t.Setenv(name, "env")
	}
	c, folder, err := loadBeside(t, `
clouds:
  lab:
    driver: byon
    overrides: {a: inline, stage: test, port: 2222}
    overrides_file: ${stage}.properties
    properties_file: lab.properties
    templates:
      small:
        hosts: [{addresses: [h], key_file: "${stage}.pem"}]
        ssh: {user: "${a} ${b} ${c} ${d} ${e}", port: "${port}", password: "${pw}"}
        sudo: ${root}
        timeout: ${minutes}m
        upload: files
        env: {inline: "${a}", KEPT: "$${a}", PRICE: "${dollar}${e}"}
        install: [{inline: "echo ${a} $${b} ${#c}", sudo: "${root}"}]
`, map[string]string{
		"test.properties": "# plain\na=file\nb=file\npw=x${a}$${e}\ndollar=$",
		"lab.properties":  "a=\"groovy\"\nb=a\nc=a\nd=null\nroot=true\nminutes=2",
	})
	require.NoError(t, err)
	cloud, err := config.Resolve(c.Clouds["lab"], stored(map[string]string{"a": "secret", "e": "${a}"}))
	require.NoError(t, err)
	got := cloud.Templates["small"]
	assert.Equal(t, config.Login{User: "inline file groovy env ${a}", Port: 2222, Password: "x${a}$${e}"}, got.SSH.Login)
	assert.Equal(t, map[string]string{"inline": "inline", "KEPT": "${a}", "PRICE": "$${a}"}, got.Env)
	assert.Equal(t, []config.MachineScript{{Inline: "echo ${a} $${b} ${#c}", Sudo: new(true)}}, got.Install)
	assert.Equal(t, []any{true, 2 * time.Minute}, []any{got.Sudo, got.Timeout})
	assert.Equal(t, []string{filepath.Join(folder, "files"), filepath.Join(folder, "test.pem")}, []string{got.Upload, got.Hosts[0].KeyFile})

	got.Env["KEPT"], got.Hosts[0].Addresses[0] = "changed", "changed"
	assert.Equal(t, "$${a}", c.Clouds["lab"].Templates["small"].Env["KEPT"])
	assert.Equal(t, "h", c.Clouds["lab"].Templates["small"].Hosts[0].Addresses[0])

	_, err = config.Resolve(c.Clouds["lab"], stored(nil))
	assert.ErrorContains(t, err, "templates.small.ssh.user needs ${e}: store a secret of that name")
}

func TestCloudsThatShareATemplateFillItTheirOwnWay(t *testing.T) {
	c, err := load(t, `
clouds:
  one: &one {driver: local, overrides: {n: 1}, templates: {t: {attempts: "${n}"}}}
  two: {<<: *one, overrides: {n: 2}}
`)
	require.NoError(t, err)
	assert.Equal(t, []int{1, 2}, []int{c.Clouds["one"].Templates["t"].Attempts, c.Clouds["two"].Templates["t"].Attempts})
}

func TestNoLiteralIsEverTakenForAVariable(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var text config.Text
		var want strings.Builder
		for _, word := range rapid.SliceOf(rapid.SampledFrom([]string{"$", "{", "}", "x", "${x}", "variable"})).Draw(t, "words") {
			if word == "variable" {
				text = append(text, config.Piece{Variable: "x"})
				want.WriteString("{x}$")
			} else {
				text = append(text, config.Piece{Literal: word})
				want.WriteString(word)
			}
		}
		got, err := config.Resolve(text.String(), stored(map[string]string{"x": "{x}$"}))
		require.NoError(t, err)
		require.Equal(t, want.String(), got)
	})
}

func TestEachMistakeInACloudIsNamed(t *testing.T) {
	local := func(template string) string { return "{driver: local, templates: {t: {" + template + "}}}" }
	for cloud, want := range map[string]string{
		`{}`:                       "clouds.c.driver must be given",
		`{driver: local}`:          "clouds.c.templates must have a template",
		`{name_prefix: Big}`:       "name_prefix must be up to 20",
		`{driver: ec2}`:            "clouds.c.ec2 must be given",
		`{driver: byon, ec2: {}}`:  "clouds.c.ec2 is not used by the byon driver",
		`{templates: {"a b": {}}}`: `the name "a b" must be`,
		`{properties_file: gone}`:  "clouds.c.properties_file: open ",
		`{ec2: {region: r, secret_access_key: hunter2}}`:                          "must be given together",
		`{openstack: {auth_url: "http://u:hunter2@h"}}`:                           "auth_url must not hold credentials",
		`{driver: ec2, templates: {t: {image: i}}}`:                               "t.hardware must be given",
		`{driver: ec2, templates: {t: {ssh: {password: hunter2}}}}`:               "t.ssh needs a user, and a key",
		`{driver: byon, templates: {t: {hosts: [{addresses: [h], user: u}]}}}`:    "hosts[0], or the template's ssh, needs a user",
		`{overrides: {n: hunter2}, templates: {t: {attempts: "${n}"}}}`:           "attempts must be a whole number",
		`{overrides: {n: ""}, templates: {t: {attempts: "${n}"}}}`:                "but its variable is empty",
		`{templates: {t: {upload: up}, u: {hosts: [{key_file: up/keys/k.pem}]}}}`: "t.upload would copy the file of clouds.c.templates.u.hosts[0].key_file",
		`{properties_file: p, templates: {t: {upload: .}}}`:                       "would copy the file of clouds.c.properties_file",
		`{templates: {t: {clean_paths: [/tmp/..]}}}`:                              "not the root or the home",
		local(`image: i`):                        "t.image is not used by the local driver",
		local(`ssh: {password: hunter2}`):        "t.ssh is not used by the local driver",
		local(`directory: /srv`):                 "t.directory is not used by the local driver",
		local(`attempts: 0`):                     "attempts must be from 1 to 100",
		local(`ssh: {port: 70000}`):              "port must be from 1 to 65535",
		local(`os: plan9`):                       "os must be linux or windows",
		local(`timeout: "${unset_here}"`):        "timeout needs ${unset_here} at start-up",
		local(`upload: "${unset_here}"`):         "upload needs ${unset_here} at start-up",
		local(`env: {A: "hunter2${"}`):           "env.A has a ${ that starts no ${name}",
		local(`env: {"A-B=hunter2": ""}`):        `env: the name "A-B" must be`,
		local(`install: [{inline: a, path: b}]`): "install[0] must have one of inline and path",
		local(`verify: [{path: a/../../b}]`):     "verify[0].path must name a file",
	} {
		_, _, err := loadBeside(t, "clouds: {c: "+cloud+"}", map[string]string{"p": ""})
		require.ErrorContains(t, err, want, cloud)
		assert.NotContains(t, err.Error(), "hunter2", cloud)
	}
	_, err := load(t, "machines: {sweep_grace: 10ms}")
	assert.ErrorContains(t, err, "machines.sweep_grace must be 1s or more")
}

func TestALinkDoesNotHideAKeyInAnUploadFolder(t *testing.T) {
	folder, link := t.TempDir(), filepath.Join(t.TempDir(), "link")
	require.NoError(t, os.Symlink(folder, link))
	assert.True(t, config.Within(link, filepath.Join(folder, "key.pem")))
	assert.False(t, config.Within(folder, folder+"-keys/key.pem"))
}

func TestNoFileWithCredentialsIsUploaded(t *testing.T) {
	const cloud = "clouds: {c: {driver: local, templates: {t: {upload: %s}}}}\n"
	_, _, err := loadBeside(t, fmt.Sprintf(cloud, "."), nil)
	assert.ErrorContains(t, err, "would copy the file of the configuration")
	_, _, err = loadBeside(t, fmt.Sprintf(cloud, "up")+"kubernetes: {kubeconfig: up/admin}", nil)
	assert.ErrorContains(t, err, "would copy the file of kubernetes.kubeconfig")
}
