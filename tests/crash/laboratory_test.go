package crash_test

import (
	"fmt"
	"maps"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/activities"
	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/dmaap/buscontroller"
	builtinhoming "github.com/loopwright/loopwright/drivers/homing/builtin"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/rig"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
	"github.com/loopwright/loopwright/tests/testbed/controllertest"
	"github.com/loopwright/loopwright/tests/testbed/dmaaptest"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

// benches is how many trials run at once. Each has a cloud of its own, so that it is known whose a machine is.
const benches = 24

// laboratory is one installation with every kind of outside system. All that a trial makes has the trial's id in its name.
type laboratory struct {
	*rig.Rig
	consul      string
	postgres    *postgrestest.Server
	bus         *dmaaptest.Bus
	controller  *controllertest.Controller
	machineDir  string
	softwareDir string
	types       map[string]string

	freeClouds chan string
	lastID     atomic.Int64
	trials     sync.Map
}

func newLaboratory(t *testing.T) *laboratory {
	l := &laboratory{
		consul: consultest.Start(t), postgres: postgrestest.Start(t, "log_statement=none", "max_connections=300"),
		bus: dmaaptest.Start(t), controller: controllertest.Start(t), machineDir: t.TempDir(), softwareDir: t.TempDir(),
		types: map[string]string{}, freeClouds: make(chan string, benches),
	}
	var source strings.Builder
	source.WriteString("operations: {visibility_lag: 0s}\nclouds:\n")
	for i := range benches {
		name := fmt.Sprint("bench", i)
		fmt.Fprintf(&source, "  %s: {driver: local, templates: {small: {backoff: 100ms, env: {SOFTWARE: %q}}}}\n", name, l.softwareDir)
		l.freeClouds <- name
	}
	settings, err := config.Parse("laboratory.yaml", []byte(source.String()))
	require.NoError(t, err)
	settings.Machines.DeadAfter = 5 * time.Second // a failed replacement is tried again after this
	t.Cleanup(func() {
		for _, pid := range l.machines("") {
			_ = syscall.Kill(pid, syscall.SIGKILL)
		}
	})
	l.Rig = rig.New(t, settings, func(r *rig.Rig) { l.equip(t, r) })
	l.Work(rig.Intercept(l.Steps, l.intercept))

	registerTypes(t, l.Server)
	registerMux(t, l.Server, l.controller.URL, benches)
	for _, name := range []string{"chain", "docker", "streams", "database", "shared", "machine", "consumer", "provider", "legacy", "follower"} {
		l.types[name] = l.RegisterType(fixture(t, name))
	}
	l.types["chain 2"] = l.RegisterType(strings.NewReplacer("-back", "-rear", "default: 1", "default: 2", "old", "new").Replace(fixture(t, "chain")))
	l.PutPolicy("common", `{"limit": 0}`)
	l.Succeeds(l.Install("shared", l.types["shared"], nil))
	return l
}

func (l *laboratory) equip(t *testing.T, r *rig.Rig) {
	var err error
	r.Site.KV, err = consul.New(consul.Options{Address: l.consul})
	require.NoError(t, err)
	r.Site.Controllers, err = controller.New([]outbound.Endpoint{{URL: l.controller.URL}})
	require.NoError(t, err)
	r.Site.Clouds, err = clouds.New(r.Settings.Clouds, clouds.Home{
		Installation: r.Store.Installation(), DB: r.DB, Reveal: r.Site.Secrets.Reveal, Pin: fleet.New(r.DB).Pin,
		DataDir: t.TempDir(), LocalDir: l.machineDir, LocalCommand: []string{programs.Path(t, "./cmd/loopwright"), "local-machine"},
	})
	require.NoError(t, err)
	database := pgaas.Server{Username: "postgres", Password: l.postgres.Password}
	database.Name, _ = pgaas.ParseAddress("db.example")
	database.Address, _ = pgaas.ParseAddress(l.postgres.Address)
	r.Site.Postgres, r.Site.Homing, r.Site.SampleInterval = pgaas.Servers{database}, builtinhoming.New(""), time.Minute
	r.Site.DMaaP = buscontroller.New(outbound.Endpoint{URL: l.bus.URL, Username: dmaaptest.Username, Password: dmaaptest.Password}, "test")
	r.Site.Runtimes.Docker.Named = map[string]activities.DockerHost{"dock": {Runtime: r.Cluster}}
}

// machines asks the operating system for the processes of one cloud's machines or, given "", of all.
func (l *laboratory) machines(cloud string) (pids []int) {
	files, _ := filepath.Glob("/proc/[0-9]*/cmdline")
	for _, file := range files {
		command, _ := os.ReadFile(file) // it may have just ended
		var pid int
		if _, err := fmt.Sscanf(file, "/proc/%d", &pid); err == nil && strings.Contains(string(command), "local-machine\x00"+filepath.Join(l.machineDir, cloud)+"/") {
			pids = append(pids, pid)
		}
	}
	return pids
}

var limit = regexp.MustCompile(`"limit": ?\d+`)

// outside lists what the systems have of a trial, with "ID" for its id. Only shares are asked of the store, which is where they live.
func (t *trial) outside() (lines []string) {
	add := func(format string, args ...any) { lines = append(lines, fmt.Sprintf(format, args...)) }
	for _, c := range t.Cluster.All() {
		add("component %s of %s, MODE=%s, owned: %t, told: %s", c.Name, c.Image, c.Env["MODE"], c.Owner.ID != "", limit.FindString(c.Told))
	}
	for _, key := range keysIn(t.t, t.consul, t.id) {
		add("key %s %s, marked: %t", key.Key, limit.Find(key.Value), key.Flags != 0)
	}
	for service := range maps.Keys(harness.Get[map[string]any](t.t, "http://"+t.consul+"/v1/catalog/services")) {
		if strings.Contains(service, t.id) {
			add("catalog entry %s ×%d", service, len(harness.Get[[]any](t.t, "http://"+t.consul+"/v1/catalog/service/"+service)))
		}
	}
	if row := harness.Do(t.t, http.MethodGet, t.URL("/dcae-services/"+t.id), ""); row.Status == http.StatusOK {
		add("Inventory row %s of type %s, marked: %t", t.id, regexp.MustCompile(`service-types/[\w-]+`).FindString(row.Body), strings.Contains(row.Body, "loopwright-"))
	}
	for _, tunnel := range t.controller.Held() {
		add("tunnel in %s", filepath.Dir(tunnel))
	}
	files, _ := filepath.Glob(filepath.Join(t.softwareDir, t.id+"*"))
	for _, file := range files {
		add("software %s", filepath.Base(file))
	}
	for range t.machines(t.cloud) {
		add("machine of %s", t.id)
	}
	var shares, providers int
	require.NoError(t.t, t.DB.Reader().QueryRowContext(t.t.Context(), `SELECT
		(SELECT COUNT(*) FROM allotments JOIN deployments USING (incarnation) WHERE id = $1), (SELECT COUNT(*) FROM providers WHERE id = $1)`, t.id).Scan(&shares, &providers))
	lines = slices.Concat(lines, t.bus.Contents(), slices.Repeat([]string{"share of " + t.id}, shares), slices.Repeat([]string{"provider " + t.id}, providers))
	if t.story.usesPostgres {
		lines = append(lines, t.postgres.Objects(t.t, t.id)...)
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return !strings.Contains(line, t.id) })
	for i, line := range lines {
		lines[i] = strings.ReplaceAll(line, t.id, "ID")
	}
	return slices.Sorted(slices.Values(lines))
}

// requireEmpty looks for what no trial would have taken for its own.
func (l *laboratory) requireEmpty(t *testing.T) {
	l.Succeeds(l.Uninstall("shared"))
	assert.Empty(t, l.Cluster.All())
	assert.Empty(t, keysIn(t, l.consul, ""))
	assert.Empty(t, l.postgres.Objects(t, ""))
	assert.Empty(t, l.controller.Held())
	assert.Empty(t, l.machines(""))
	assert.Zero(t, l.Services())
	mux, err := l.Store.Provider(t.Context(), "mux")
	require.NoError(t, err)
	assert.Zero(t, mux.Offers[0].Used)
}
