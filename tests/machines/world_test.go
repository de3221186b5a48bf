package machines_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/sshdtest"
)

// board is a folder that a test shares with scripts, which know it as $BOARD.
type board struct {
	t   *testing.T
	dir string
}

// act is a script that adds "node instance name" to the board's journal. It then waits
// while the board has hold-NAME, and fails if it has fail-NAME or fail-NAME-INSTANCE.
func act(name string) string {
	return strings.ReplaceAll(`cd "$BOARD"; echo "$LOOPWRIGHT_NODE $LOOPWRIGHT_INSTANCE NAME" $IP >>journal
while [ -e hold-NAME ]; do sleep 0.2; done
if [ -e fail-NAME ] || [ -e "fail-NAME-$LOOPWRIGHT_INSTANCE" ]; then echo "NAME went wrong" >&2; exit 7; fi`, "NAME", name)
}

func (b board) put(name, content string) {
	path := filepath.Join(b.dir, name)
	require.NoError(b.t, os.MkdirAll(filepath.Dir(path), 0o755))
	require.NoError(b.t, os.WriteFile(path, []byte(content), 0o644))
}

func (b board) remove(name string) { require.NoError(b.t, os.Remove(filepath.Join(b.dir, name))) }

func (b board) read(name string) string {
	content, _ := os.ReadFile(filepath.Join(b.dir, name)) // one that is absent is empty
	return string(content)
}

// journal leaves out repeats: on a busy computer, a step can miss its heartbeats and run again.
func (b board) journal() []string {
	return slices.Compact(strings.FieldsFunc(b.read("journal"), func(r rune) bool { return r == '\n' }))
}

func (b board) await(line string, times int) {
	b.t.Helper()
	harness.Until(b.t, "the journal has "+line, func() bool { return strings.Count(b.read("journal"), line) >= times })
}

func (b board) names() (names []string) {
	entries, err := os.ReadDir(b.dir)
	require.NoError(b.t, err)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// lab is some sshd hosts. The home of each is its board.
type lab struct {
	*sshdtest.Hosts
	t *testing.T
}

func newLab(t *testing.T, hosts int) lab {
	network := fmt.Sprintf("127.%d.%d.", 100+rand.N(100), rand.N(256))
	var addresses []string
	for i := range hosts {
		addresses = append(addresses, network+strconv.Itoa(i+1))
	}
	return lab{sshdtest.Start(t, addresses...), t}
}

func (l lab) board(host int) board { return board{l.t, l.Home(host)} }

// host returns the number of the one that a machine is.
func (l lab) host(m machine) int {
	host := slices.Index(l.Addresses, m.Address)
	require.NotEqual(l.t, -1, host, "no host has the address %q", m.Address)
	return host
}

func (l lab) byKey() string {
	return fmt.Sprintf("ssh: {user: %s, port: %d, key_file: %q, address: private}", l.User, l.Port, l.KeyFile)
}

// byon is a cloud whose one template has all the hosts, and these keys.
func (l lab) byon(keys ...string) string {
	return fmt.Sprintf("{driver: byon, templates: {small: {hosts: [{addresses: [%s]}], %s}}}", strings.Join(l.Addresses, ", "), strings.Join(keys, ", "))
}

// acting is the keys of a template whose install is act("install").
func acting(boardDir string) string {
	return fmt.Sprintf("env: {BOARD: %q}, install: [{inline: %q}]", boardDir, act("install"))
}

const labHome = "/home/tester"

func (s *site) serveLab(hosts int, keys ...string) lab {
	l := newLab(s.t, hosts)
	s.serve(l.byon(append(keys, l.byKey(), acting(labHome))...))
	return l
}

func localCloud(b board, keys ...string) string {
	return fmt.Sprintf("{driver: local, templates: {small: {%s}}}", strings.Join(append(keys, acting(b.dir)), ", "))
}

// serveLocal returns the board that all its machines share.
func (s *site) serveLocal(keys ...string) board {
	b := board{s.t, s.t.TempDir()}
	s.serve(localCloud(b, keys...))
	return b
}

// localMachines asks the operating system for the processes that serve the scenario's machines.
func (s *site) localMachines() []int {
	return processesWith("local-machine\x00"+s.DataDir(), "/"+s.name+"/")
}

// processesWith finds those whose command lines hold all the texts, also on sshd hosts.
func processesWith(texts ...string) (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		command, _ := os.ReadFile(file) // it may have just ended
		if !slices.ContainsFunc(texts, func(text string) bool { return !strings.Contains(string(command), text) }) {
			pid, _ := strconv.Atoi(filepath.Base(filepath.Dir(file)))
			pids = append(pids, pid)
		}
	}
	return pids
}

// blueprint has machines of the scenario's cloud, each with an app that acts on start and stop.
func (s *site) blueprint(instances int, scaling string) string {
	return s.bare(instances, scaling) + software("app", "", "start", "stop")
}

func (s *site) bare(instances int, scaling string) string {
	return fmt.Sprintf(`
tosca_definitions_version: cloudify_dsl_1_3
imports: ["https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml"]
node_templates:
  host:
    type: cloudify.nodes.Compute
    properties: {cloud: %s, template: small, scaling: {%s}}
    instances: {deploy: %d}
`, s.name, scaling, instances)
}

// software is a node on host that acts on some operations, and adds its host's address to what it writes.
func software(name, dependsOn string, operations ...string) string {
	var node strings.Builder
	fmt.Fprintf(&node, "  %s:\n    type: cloudify.nodes.SoftwareComponent\n    relationships:\n", name)
	node.WriteString("      - {type: cloudify.relationships.contained_in, target: host}\n")
	if dependsOn != "" {
		fmt.Fprintf(&node, "      - {type: cloudify.relationships.depends_on, target: %s}\n", dependsOn)
	}
	node.WriteString("    interfaces:\n      cloudify.interfaces.lifecycle:\n")
	for _, operation := range operations {
		fmt.Fprintf(&node, "        %s: {implementation: script.script_runner.tasks.run, inputs: {script: %q, IP: {get_attribute: [host, ip]}}}\n", operation, act(operation))
	}
	return node.String()
}
