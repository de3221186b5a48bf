package deploy_test

import (
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/tools"
)

func TestTheReleaseConfigurationIsValid(t *testing.T) {
	t.Parallel()
	// GoReleaser wants to know the name of a remote. It does not call it.
	repository := shell{t: t, dir: t.TempDir()}
	repository.run("git", "init", "--quiet")
	repository.run("git", "remote", "add", "origin", "https://git.invalid/loopwright/loopwright.git")
	repository.run(tools.Find(t, "goreleaser"), "check", filepath.Join(harness.Root(), ".goreleaser.yaml"))
}

func TestImagesHaveTheVersionsOfGoMod(t *testing.T) {
	t.Parallel()
	goMod := read(t, harness.Root(), "go.mod")
	version := func(prefix string) string {
		return regexp.MustCompile(`(?m)^\s*` + regexp.QuoteMeta(prefix) + ` v?(\S+)`).FindStringSubmatch(goMod)[1]
	}
	assert.Contains(t, read(t, harness.Root(), "Dockerfile"), " golang:"+version("go")+"-")
	for image, module := range map[string]string{
		"server": "go.temporal.io/server", "admin-tools": "go.temporal.io/server", "ui": "github.com/temporalio/ui-server/v2",
	} {
		assert.Contains(t, read(t, harness.Root(), "docker-compose.yml"), "image: temporalio/"+image+":"+version(module)+"\n")
	}
}

func TestTheBuildContextHasEveryPackage(t *testing.T) {
	t.Parallel()
	ignored := read(t, harness.Root(), ".dockerignore")
	packages := shell{t: t, dir: harness.Root()}.run("go", "list", "-deps", "./cmd/loopwright")
	assert.Contains(t, packages, "loopwright/workflows")
	for name := range strings.FieldsSeq(packages) {
		if path, ours := strings.CutPrefix(name, "github.com/loopwright/loopwright/"); ours {
			folder, _, _ := strings.Cut(path, "/")
			assert.Contains(t, ignored, "\n!"+folder+"\n", name)
		}
	}
}
