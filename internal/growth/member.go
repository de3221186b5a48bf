package growth

import (
	"context"
	"fmt"
	"net"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/ssh"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/fleet"
)

// Source is what a process has to pass on to the machines that it grows onto.
type Source struct {
	Settings config.Config
	// Pollers returns the identities of the workers that Temporal has seen asking for a pool's work.
	Pollers func(ctx context.Context, pool string) ([]string, error)
	// Credentials is set only in the process that bootstraps a controller.
	Credentials Credentials
}

// Member is the program on one machine. Each of its methods can be repeated.
type Member struct {
	Role
	source  Source
	machine fleet.Machine
	shell   *clouds.Shell
}

// On returns the member that a machine has, or is to have.
func (s Source) On(machine fleet.Machine, shell *clouds.Shell, role Role) *Member {
	return &Member{Role: role, source: s, machine: machine, shell: shell}
}

// mark tells a machine from those that had its place before.
func mark(m fleet.Machine) string { return m.ID[:min(len(m.ID), 12)] }

// name is that of the systemd unit and of the configuration file.
func (m *Member) name() string { return "loopwright-" + mark(m.machine) }

func (m *Member) identity() string { return identityOf(m.machine) }

func identityOf(m fleet.Machine) string {
	return fmt.Sprintf("%s-%d@%s", strings.TrimPrefix(m.DeploymentID, poolPrefix), m.Number, mark(m))
}

// URL is where a controller is reached from here.
func (m *Member) URL() string {
	return "https://" + net.JoinHostPort(m.shell.Host, strconv.Itoa(m.Controller.Port))
}

// Patience is how long the program may take to end. It leaves a step that waits as long the time to kill it.
func (m *Member) Patience() time.Duration {
	const grace, longest = 30 * time.Second, 9 * time.Minute
	return min(m.source.Settings.Workers.DrainTimeout+grace, longest)
}

// State is whether the program runs, in the words of service.sh.
type State string

// One that is Supervised is started again by systemd, after a crash or a reboot.
const (
	Stopped    State = "stopped"
	Running    State = "running"
	Supervised State = "supervised"
)

// State asks the machine.
func (m *Member) State(ctx context.Context) (State, error) {
	lines, err := m.service(ctx, "status")
	if len(lines) == 0 {
		return Stopped, err
	}
	return State(lines[len(lines)-1]), err
}

// Start leaves the program running beyond the connection.
func (m *Member) Start(ctx context.Context) error {
	_, err := m.service(ctx, "start")
	return err
}

// Stop sends SIGTERM, once however often it is called, and does not wait.
func (m *Member) Stop(ctx context.Context) error {
	_, err := m.service(ctx, "stop")
	return err
}

// Kill sends SIGKILL.
func (m *Member) Kill(ctx context.Context) error {
	_, err := m.service(ctx, "kill")
	return err
}

// Log returns the last lines that the program wrote.
func (m *Member) Log(ctx context.Context) ([]string, error) { return m.service(ctx, "log") }

// Remove deletes the program with its configuration, keys and data.
func (m *Member) Remove(ctx context.Context) error {
	_, err := m.run(ctx, "remove the "+m.Name(), `rm -rf "$FOLDER"`, nil)
	return err
}

// Awaited says what the program still lacks to count as part of the installation, or "" if nothing.
func (m *Member) Awaited(ctx context.Context) (string, error) {
	if m.Controller != nil {
		client, err := m.source.Credentials.client(m.URL())
		if err != nil {
			return "", fault.Permanent(err)
		}
		if err := client.Ready(ctx); err != nil {
			return err.Error(), ctx.Err()
		}
		return "", nil
	}
	for _, pool := range m.Worker.Pools {
		if pollers, err := m.source.Pollers(ctx, pool); err != nil || !slices.Contains(pollers, m.identity()) {
			return "Temporal has not seen it ask for work of pool " + pool, err
		}
	}
	return "", nil
}

// service does nothing where the script has not arrived yet, or is gone.
func (m *Member) service(ctx context.Context, action string) ([]string, error) {
	return m.run(ctx, action+" of the "+m.Name(), `[ ! -e "$FOLDER/service.sh" ] || exec sh "$FOLDER/service.sh" "$ACTION"`, map[string]string{"ACTION": action})
}

// path counts from the template's directory.
func (m *Member) path(name string) string { return path.Join(m.Name(), name) }

// run returns the lines that a script of ours printed.
func (m *Member) run(ctx context.Context, purpose, script string, env map[string]string) (lines []string, err error) {
	if env == nil {
		env = map[string]string{}
	}
	env["FOLDER"] = m.path("")
	code, err := m.shell.Run(ctx, ssh.Script{Inline: script, Env: env}, func(line string) {
		if line = strings.TrimSpace(line); line != "" {
			lines = append(lines, line)
		}
	})
	if err == nil && code != 0 {
		err = fault.Permanentf("%s: it exited with %d: %s", purpose, code, strings.Join(lines, "; "))
	}
	return lines, err
}
