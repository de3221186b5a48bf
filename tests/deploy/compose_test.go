package deploy_test

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

// project is a copy of the Compose files, as a checkout under a strict umask has them.
type project struct {
	shell
	program string
}

type service struct {
	Image       string
	Command     []string
	Environment map[string]string
	Healthcheck struct{ Test []string }
	Ports       []struct {
		HostIP string `json:"host_ip"`
	}
	Volumes []struct{ Type, Source, Target string }
}

func newProject(t *testing.T) project {
	p := project{shell{t: t, dir: t.TempDir(), env: []string{"DOCKER_CONFIG=" + t.TempDir()}}, tools.Find(t, "docker-compose")}
	files, err := filepath.Glob(filepath.Join(harness.Root(), "deploy/compose/*.*"))
	require.NoError(t, err)
	for _, file := range append(files, filepath.Join(harness.Root(), "docker-compose.yml")) {
		write(t, p.dir+strings.TrimPrefix(file, harness.Root()), read(t, file))
	}
	return p
}

func (p project) init() error {
	p.env = append(slices.Clip(p.env), "LOOPWRIGHT="+programs.Path(p.t, "./cmd/loopwright"))
	_, err := p.try("sh", "deploy/compose/init.sh")
	return err
}

func (p project) services() map[string]service {
	var model struct{ Services map[string]service }
	require.NoError(p.t, json.Unmarshal([]byte(p.run(p.program, "config", "--format=json")), &model))
	return model.Services
}

func (p project) secret(name string) string {
	return strings.TrimSpace(read(p.t, p.dir, "deploy/compose/secrets", name))
}

func TestComposeIsPinnedCheckedAndOnLoopback(t *testing.T) {
	t.Parallel()
	p := newProject(t)
	require.NoError(t, p.init())
	services := p.services()
	require.ElementsMatch(t, []string{"api", "worker", "postgres", "temporal-schema", "temporal", "temporal-ui", "consul"},
		slices.Collect(maps.Keys(services)))

	for name, s := range services {
		if s.Image != image {
			assert.Regexp(t, `:(16\.\d+-alpine|\d+\.\d+\.\d+)$`, s.Image)
		}
		if name != "temporal-schema" { // it runs to its end
			assert.NotEmpty(t, s.Healthcheck.Test, name)
		}
		for _, port := range s.Ports {
			assert.Equal(t, "127.0.0.1", port.HostIP, name)
		}
		for _, volume := range s.Volumes {
			if volume.Type == "bind" {
				assert.FileExists(t, volume.Source)
			}
		}
	}
	assert.Empty(t, services["worker"].Ports, "a published port would stop --scale")
	assert.NotContains(t, services["consul"].Command, "-dev")
	assert.Equal(t, "volume", services["consul"].Volumes[0].Type)
	assert.Equal(t, "volume", services["postgres"].Volumes[0].Type)
}

func TestComposeHasNoPasswordOfItsOwn(t *testing.T) {
	t.Parallel()
	one, other := newProject(t), newProject(t)
	_, err := one.try(one.program, "config")
	require.ErrorContains(t, err, "run deploy/compose/init.sh first")

	require.NoError(t, one.init())
	require.NoError(t, other.init())
	others, compared := other.services(), 0
	for name, s := range one.services() {
		for variable, value := range s.Environment {
			if strings.Contains(variable, "PASSWORD") || strings.Contains(variable, "PWD") || strings.Contains(variable, "TOKEN") {
				assert.NotEqual(t, others[name].Environment[variable], value, "%s of %s", variable, name)
				compared++
			}
		}
	}
	assert.Equal(t, 11, compared)
	assert.NotEqual(t, other.secret("secret.key"), one.secret("secret.key"))

	for _, private := range []string{".env", "deploy/compose/secrets"} {
		info, err := os.Stat(filepath.Join(one.dir, private))
		require.NoError(t, err)
		assert.Zero(t, info.Mode().Perm()&0o077, private)
		assert.Contains(t, read(t, harness.Root(), ".gitignore"), "\n/"+private)
	}

	key := one.secret("secret.key")
	require.ErrorContains(t, one.init(), ".env exists")
	assert.Equal(t, key, one.secret("secret.key"))
}
