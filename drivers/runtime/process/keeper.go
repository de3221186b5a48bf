package process

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/internal/proc"
	"github.com/loopwright/loopwright/drivers/runtime"
)

const ownerFile = "owner.json"

// recipe is all that a replica is started with, but for its port.
type recipe struct {
	Image     string
	Command   []string
	Env       map[string]string
	secretEnv []string
}

func (r *Runtime) recipe(c runtime.Component) recipe {
	return recipe{c.Image, r.command(c.Image), r.options.Discovery.Env(c, r.options.CAFile), c.SecretEnv}
}

// digest tells one make from another, and keeps the secrets in it off the disk.
func (r recipe) digest() string {
	return fmt.Sprintf("%x", sha256.Sum256(fmt.Appendf(nil, "%q %q %q", r.Image, r.Command, r.Env)))
}

// deviation is a replica that is not as the component says.
type deviation struct {
	replica
	problem drift.Problem
	detail  string
	surplus bool
}

// Apply ends the replicas that differ, all at once, and then starts those that are missing.
// A replica's record outlasts its process, so Remove or another Apply can take over at any point.
func (r *Runtime) Apply(ctx context.Context, c runtime.Component) error {
	if err := r.claim(c); err != nil {
		return err
	}
	return proc.Locked(r.folder(c), func() error {
		deviations, err := r.deviations(c)
		if err == nil && len(deviations) > 0 {
			err = retire(ctx, deviations)
		}
		if err != nil {
			return err
		}
		return r.startMissing(ctx, c)
	})
}

func retire(ctx context.Context, deviations []deviation) error {
	replicas := make([]replica, len(deviations))
	for i, d := range deviations {
		replicas[i] = d.replica
	}
	if err := end(ctx, replicas...); err != nil {
		return err
	}
	for _, d := range deviations {
		if !d.surplus {
			continue
		}
		if err := os.RemoveAll(d.dir); err != nil {
			return err
		}
	}
	return nil
}

// Inspect reports just what Apply would change.
func (r *Runtime) Inspect(_ context.Context, c runtime.Component) (findings []drift.Finding, err error) {
	deviations, err := r.deviations(c)
	for _, d := range deviations {
		findings = append(findings, drift.Finding{Object: d.object(), Problem: d.problem, Detail: d.detail})
	}
	return findings, err
}

func (r replica) object() string { return "Process " + r.name() }

func (r *Runtime) deviations(c runtime.Component) (found []deviation, err error) {
	wanted, digest := r.replicas(c), r.recipe(c).digest()
	for _, each := range wanted {
		switch rec, err := each.load(); {
		case err != nil:
			return nil, err
		case !rec.Process.Running():
			found = append(found, deviation{replica: each, problem: drift.Missing, detail: each.absence()})
		case rec.Make != digest:
			found = append(found, deviation{replica: each, problem: drift.Edited, detail: "it was started with another image, command or environment"})
		}
	}
	present, err := replicasIn(r.folder(c), c.Owner)
	for _, each := range present {
		if !slices.Contains(wanted, each) {
			found = append(found, deviation{each, drift.Edited, fmt.Sprintf("it is beyond the %d replicas called for", c.Replicas), true})
		}
	}
	return found, err
}

func (r replica) absence() string {
	if status, _ := os.ReadFile(r.path("exit")); len(status) > 0 {
		return "it ended with " + string(status)
	}
	return "it is not running"
}

// Owned lists the components that have a folder, whether or not anything of them runs.
func (r *Runtime) Owned(_ context.Context, installation string) (all []runtime.Owned, err error) {
	folders, err := r.folders(func(_, _ string) bool { return true })
	if err != nil {
		return nil, err
	}
	for _, folder := range folders {
		owner, err := readJSON[runtime.Owner](filepath.Join(folder, ownerFile))
		if err != nil {
			return nil, err
		}
		if owner.ID == "" || owner.Installation != installation {
			continue
		}
		replicas, err := replicasIn(folder, owner)
		if err != nil {
			return nil, err
		}
		owned := runtime.Owned{Owner: owner, Objects: []string{"Folder " + filepath.Base(folder)}}
		for _, each := range replicas {
			owned.Objects = append(owned.Objects, each.object())
		}
		all = append(all, owned)
	}
	return all, nil
}
