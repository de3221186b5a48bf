package growth

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"path"

	"github.com/loopwright/loopwright/drivers/cloud/byon"
	"github.com/loopwright/loopwright/internal/admission"
	"github.com/loopwright/loopwright/internal/fleet"
	"github.com/loopwright/loopwright/internal/store"
)

// Holdings is what an installation has, with a line for each thing.
type Holdings struct{ Applications, Pools, Machines []string }

func (h Holdings) empty() bool { return len(h.Applications)+len(h.Pools)+len(h.Machines) == 0 }

// String lists them, up to a screenful.
func (h Holdings) String() (text string) {
	const mostOfAKind = 20
	for i, lines := range [][]string{h.Applications, h.Pools, h.Machines} {
		kind := []string{"application", "worker pool", "machine"}[i]
		for _, line := range lines[:min(len(lines), mostOfAKind)] {
			text += fmt.Sprintf("  %s %s\n", kind, line)
		}
		if more := len(lines) - mostOfAKind; more > 0 {
			text += fmt.Sprintf("  and %d more of these\n", more)
		}
	}
	return text
}

// Holdings asks the server.
func (c *Client) Holdings(ctx context.Context) (h Holdings, err error) {
	if h.Applications, err = c.applications(ctx); err != nil {
		return h, err
	}
	pools, err := c.Pools(ctx)
	if err != nil {
		return h, err
	}
	for _, pool := range pools {
		h.Pools = append(h.Pools, pool.Name)
	}
	h.Machines, err = c.machines(ctx)
	return h, err
}

func (c *Client) applications(ctx context.Context) (ids []string, err error) {
	all, err := list[struct {
		ID    string
		State store.State
	}](ctx, c, "deployments")
	for _, d := range all {
		if d.State != store.Undone && !admission.IsOwn(d.ID) {
			ids = append(ids, d.ID)
		}
	}
	return ids, err
}

// machines includes what no deployment holds any more, and the sweep has yet to clear away.
func (c *Client) machines(ctx context.Context) (lines []string, err error) {
	held, err := list[struct {
		ID, Cloud, State, Problem string
		CloudID                   string `json:"cloud_id"`
		DeploymentID              string `json:"deployment_id"`
	}](ctx, c, "machines")
	if err != nil {
		return nil, err
	}
	for _, m := range held {
		lines = append(lines, describe(m.Cloud, m.ID, m.CloudID, m.State+", for "+m.DeploymentID, m.Problem))
	}
	clouds, err := list[struct {
		Name  string
		Sweep fleet.SweepStatus
		Hosts []byon.Host
	}](ctx, c, "clouds")
	for _, cloud := range clouds {
		for _, stray := range cloud.Sweep.Strays {
			lines = append(lines, describe(cloud.Name, stray.ID, "", "a stray", stray.Problem))
		}
		for _, host := range cloud.Hosts {
			if host.State == byon.Dirty && len(host.Templates) > 0 {
				lines = append(lines, describe(cloud.Name, host.Holder, host.Address, "dirty", host.Problem))
			}
		}
	}
	return lines, err
}

func describe(cloud, id, cloudID, state, problem string) string {
	if cloudID != "" {
		id = cloudID
	}
	if problem != "" {
		state += ": " + problem
	}
	return fmt.Sprintf("%s in cloud %s (%s)", id, cloud, state)
}

// Empty uninstalls every application, and then removes the pools of workers, which the uninstalls may need.
// It fails unless the installation then holds nothing.
func (c *Client) Empty(ctx context.Context, out io.Writer) error {
	for {
		held, err := c.Holdings(ctx)
		switch {
		case err != nil || held.empty():
			return err
		case len(held.Applications) > 0:
			err = c.uninstallAll(ctx, out, held.Applications)
		case len(held.Pools) > 0:
			err = c.Scale(ctx, out, held.Pools[0], Wish{})
		default:
			err = errors.New("not every machine is released yet")
		}
		if err != nil {
			return err
		}
	}
}

// uninstallAll leaves a provider that is in use, which the server refuses to uninstall, for the call after its consumers have gone.
func (c *Client) uninstallAll(ctx context.Context, out io.Writer, ids []string) error {
	var (
		operations        []string
		refusals, failure error
	)
	for _, id := range ids {
		var accepted struct{ Links struct{ Status string } }
		switch err := c.call(ctx, http.MethodDelete, "/dcae-deployments/"+url.PathEscape(id), nil, &accepted); {
		case err == nil:
			operations = append(operations, path.Base(accepted.Links.Status))
		case hasStatus(err, http.StatusConflict):
			refusals = errors.Join(refusals, err)
		case !hasStatus(err, http.StatusNotFound):
			return fmt.Errorf("uninstall %s: %w", id, err)
		}
	}
	if len(operations) == 0 {
		return refusals
	}
	for _, id := range operations {
		err := c.follow(ctx, out, id)
		if failure = errors.Join(failure, err); ignoreFailure(err) != nil {
			break
		}
	}
	return failure
}
