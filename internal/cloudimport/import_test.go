package cloudimport_test

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/cloudimport"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/groovy"
)

var examples = []string{"shop", "stack", "rack", "old"}

func write(t *testing.T, path, content string) string {
	require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
	require.NoError(t, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func load(t *testing.T, output []byte) map[string]config.Cloud {
	c, err := config.Load(write(t, filepath.Join(t.TempDir(), "site.yaml"), string(output)))
	require.NoError(t, err, "%s", output)
	return c.Clouds
}

// Each NAME.want holds the output, and then the warnings as comments.
func TestExamples(t *testing.T) {
	folder, err := filepath.Abs("testdata")
	require.NoError(t, err)
	for _, name := range examples {
		output, warnings, err := cloudimport.Import(cloudimport.Files{Cloud: "testdata/" + name + "-cloud.groovy"})
		require.NoError(t, err)
		assert.Contains(t, load(t, output), name)
		for _, warning := range warnings {
			output = fmt.Appendf(output, "# %d: %s\n", warning.Line, warning.Message)
		}
		want, err := os.ReadFile("testdata/" + name + ".want")
		require.NoError(t, err)
		assert.Equal(t, string(want), strings.ReplaceAll(string(output), folder, "HERE"))
	}
}

func TestOverridesWinAndValuesArriveUnchanged(t *testing.T) {
	overrides := write(t, filepath.Join(t.TempDir(), "overrides"), `adminPassword = ' $${a}\u00a0: #\n$'`)
	output, _, err := cloudimport.Import(cloudimport.Files{Cloud: "testdata/shop-cloud.groovy", Overrides: overrides})
	require.NoError(t, err)
	desk, err := config.Resolve(load(t, output)["shop"].Templates["DESK"], nil)
	require.NoError(t, err)
	assert.Equal(t, " $${a}\u00a0: #\n$", desk.SSH.Password)
}

func TestAFolderWithAKeyIsNeverUploaded(t *testing.T) {
	const cloud = `cloud { provider { provider "x" }; cloudCompute { templates ([ A : computeTemplate { localDirectory "up" }, B : computeTemplate { %s } ]) } }`
	for other, content := range map[string]string{
		`keyFile "up/deep/key"`:             "named by another template",
		`localDirectory "up"; keyFile name`: "named by an undefined variable",
		``:                                  "-----BEGIN OPENSSH PRIVATE KEY-----",
	} {
		folder := t.TempDir()
		write(t, filepath.Join(folder, "up/deep/key"), content)
		output, warnings, err := cloudimport.Import(cloudimport.Files{Cloud: write(t, filepath.Join(folder, "c.groovy"), fmt.Sprintf(cloud, other))})
		require.NoError(t, err)
		assert.NotContains(t, string(output), "upload:", content)
		assert.Contains(t, fmt.Sprint(warnings), "would be copied to every machine", content)
	}
}

func TestErrorsNameTheFileAndLine(t *testing.T) {
	folder := t.TempDir()
	for source, want := range map[string]string{
		"cloud {\n custom ([ _MARK_, a : 1 ])\n}": "c.groovy:2: this entry of a map has no key",
		"service { }":  "c.groovy:1: there is no cloud { } block",
		"\ncloud {\n}": "c.groovy:2: the cloud has no compute templates",
	} {
		_, _, err := cloudimport.Import(cloudimport.Files{Cloud: write(t, filepath.Join(folder, "c.groovy"), source)})
		assert.ErrorContains(t, err, want)
	}
	write(t, filepath.Join(folder, "c.properties"), "\na=\"b")
	_, _, err := cloudimport.Import(cloudimport.Files{Cloud: write(t, filepath.Join(folder, "c.groovy"), "cloud { }")})
	assert.ErrorContains(t, err, "c.properties:2: this string is never closed")
}

func FuzzWhatIsImportedLoads(f *testing.F) {
	for _, name := range examples {
		source, err := os.ReadFile("testdata/" + name + "-cloud.groovy")
		require.NoError(f, err)
		f.Add(string(source))
	}
	f.Fuzz(func(t *testing.T, source string) {
		// With no folder to upload, a mutated path cannot send the search for keys through this machine's files.
		source = strings.ReplaceAll(source, "localDirectory", "folder")
		output, _, err := cloudimport.Import(cloudimport.Files{Cloud: write(t, filepath.Join(t.TempDir(), "c.groovy"), source)})
		if _, refused := errors.AsType[*groovy.Error](err); !refused {
			require.NoError(t, err)
			require.Len(t, load(t, output), 1)
		}
	})
}

func TestHostsInTheOlderFormAndHostsThatAreNone(t *testing.T) {
	const cloud = `cloud { provider { provider "byon" }; cloudCompute { templates ([ A : computeTemplate { custom ([ "nodesList" : [
		["ip" : "192.0.2.7"], ["CIDR" : "192.0.2.8/29"], ["host-range" : "192.0.2.30-192.0.2.20"], ["host-list" : "ENTER IP, alpha"] ] ]) } ]) } }`
	output, warnings, err := cloudimport.Import(cloudimport.Files{Cloud: write(t, filepath.Join(t.TempDir(), "lab-cloud.groovy"), cloud)})
	require.NoError(t, err)
	var addresses []string
	for _, hosts := range load(t, output)["lab"].Templates["A"].Hosts {
		addresses = append(addresses, hosts.Addresses...)
	}
	assert.Equal(t, []string{"192.0.2.7", "192.0.2.8/29", "alpha"}, addresses)
	assert.Equal(t, 2, strings.Count(fmt.Sprint(warnings), "a host is left out"))
}
