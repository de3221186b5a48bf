package clouds

import (
	"context"
	"net"
	"strings"

	"github.com/loopwright/loopwright/drivers/runtime/docker"
)

const machinePrefix = "machine "

// TargetOn is the target, in the undo log, of what scripts make on a machine.
func TargetOn(machineID string) string { return machinePrefix + machineID }

// MachineOf returns the id of the machine that a target is on, be it that of scripts or of a Docker engine.
func MachineOf(target string) (machineID string, onMachine bool) {
	return strings.CutPrefix(strings.TrimPrefix(target, "docker:"), machinePrefix)
}

// Docker returns the machine's engine, which is reached through the connection.
func (s *Shell) Docker() (*docker.Runtime, error) {
	return s.cloud.all.docker(s.machineID, s.Host, func(ctx context.Context) (net.Conn, error) { return s.DialSocket(ctx, s.Template.DockerSocket) })
}

// PlannedDocker returns an engine that can check and show what would run on a Compute node's machines, and reach none.
func (c Clouds) PlannedDocker(node string) (*docker.Runtime, error) {
	return c.docker(node, "localhost", func(context.Context) (net.Conn, error) { return nil, net.ErrClosed })
}

func (c Clouds) docker(machine, host string, dial func(context.Context) (net.Conn, error)) (*docker.Runtime, error) {
	options := c.Docker
	options.Address, options.Name, options.Advertise, options.Dial = "unix:///docker.sock", TargetOn(machine), host, dial
	return docker.New(options)
}

// purgeContainers removes those that could not be undone while the machine was out of reach.
func (s *Shell) purgeContainers(ctx context.Context) error {
	probe, err := s.DialSocket(ctx, s.Template.DockerSocket)
	if err != nil {
		return ctx.Err() // it has no engine that we could have used
	}
	_ = probe.Close() // nothing was sent
	engine, err := s.Docker()
	if err != nil {
		return err
	}
	return engine.Purge(ctx)
}
