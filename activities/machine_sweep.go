package activities

import (
	"context"
	"errors"
	"fmt"
	"time"

	"go.temporal.io/sdk/activity"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/clouds"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

const (
	// ListClouds is meant to run as a local activity. It returns the names of the site's clouds.
	ListClouds = "ListClouds"
	// SweepCloud takes one of them, and returns a Sweep.
	SweepCloud = "SweepCloud"

	straysAtOnce = 8
	listTimeout  = 5 * time.Minute
)

// Sweep is what comparing a cloud with the record came to.
type Sweep struct {
	Listed int `json:"listed"`
	// Strays counts the releases of what no record holds, and Dead the machines that the cloud no longer has.
	Strays Tally `json:"strays"`
	Dead   int   `json:"dead,omitempty"`
	// Withheld counts what was left alone because a restore is not confirmed.
	Withheld int `json:"withheld,omitempty"`
}

func (a *Activities) listClouds(context.Context) ([]string, error) { return a.site.Clouds.Names(), nil }

func (a *Activities) sweepCloud(ctx context.Context, name string) (Sweep, error) {
	defer keepAlive(ctx)()
	s := &step{Activities: a}
	sweep, err := s.sweep(ctx, name)
	if err != nil {
		problem := s.line(err.Error())
		return sweep, errors.Join(errors.New(problem), a.fleet.NoteSweep(ctx, name, problem))
	}
	return sweep, a.fleet.NoteSweep(ctx, name, "")
}

func (s *step) sweep(ctx context.Context, name string) (sweep Sweep, err error) {
	c, err := s.site.Clouds.Open(ctx, name, &s.secrets)
	if err != nil {
		return sweep, err
	}
	listing := fleet.Listing{Cloud: name, Began: time.Now()}
	listCtx, cancel := context.WithTimeout(ctx, listTimeout)
	defer cancel()
	if listing.IDs, err = c.List(listCtx); err != nil {
		return sweep, err
	}
	differences, err := s.fleet.Compare(ctx, listing, s.machines.SweepGrace)
	if err != nil {
		return sweep, err
	}
	sweep.Listed, sweep.Withheld = len(listing.IDs), differences.Withheld
	if sweep.Withheld > 0 {
		activity.GetLogger(ctx).Warn("a cloud differs from the restored record, and is left as it is; see GET /api/v1/restore", "cloud", name, "machines", sweep.Withheld)
	}
	sweep.Strays = tallyEach(ctx, differences.Strays, straysAtOnce, func(ctx context.Context, id string) error { return s.releaseStray(ctx, c, id) })
	for _, m := range differences.Missing {
		dead, failure := s.confirmMissing(ctx, m)
		if err = errors.Join(err, failure); dead {
			sweep.Dead++
		}
	}
	return sweep, err
}

func (s *step) releaseStray(ctx context.Context, c *clouds.Cloud, id string) error {
	releaseCtx, cancel := context.WithTimeout(ctx, machineRemoveTimeout)
	defer cancel()
	ended, err := c.Release(releaseCtx, cloud.Ref{ID: id})
	if err != nil {
		problem := s.line(err.Error())
		return errors.Join(errors.New(problem), s.fleet.NoteStray(ctx, c.Name, id, problem))
	}
	// A dirty byon host comes here at every sweep, and has its record.
	if _, err := s.fleet.Machine(ctx, id); ended && errors.Is(err, store.ErrNotFound) {
		activity.GetLogger(ctx).Warn("released a machine that no record held", "cloud", c.Name, "machine", id)
	}
	return s.fleet.NoteStray(ctx, c.Name, id, "")
}

// confirmMissing asks for the machine by its id, in its own account, since a list can leave out one that exists.
func (s *step) confirmMissing(ctx context.Context, m fleet.Machine) (dead bool, err error) {
	c, _, err := s.cloudOf(ctx, m)
	if err != nil {
		return false, fmt.Errorf("machine %s: %w", m.ID, err)
	}
	found, err := s.findMachine(ctx, c, m)
	if err != nil || found.State != cloud.Absent && found.State != cloud.Failed {
		return false, err
	}
	return s.declareDead(ctx, m, "the cloud no longer has it")
}

func (s *step) declareDead(ctx context.Context, m fleet.Machine, cause string) (bool, error) {
	cause = s.line(cause)
	marked, err := s.fleet.Died(ctx, m.ID, cause)
	if marked {
		activity.GetLogger(ctx).Warn("a machine is dead, and will be replaced", "deployment", m.DeploymentID, "node", label(m.Instance), "machine", m.ID, "cause", cause)
	}
	return marked, err
}
