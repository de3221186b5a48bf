package cli

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/loopwright/loopwright/internal/fleet"
)

type cloud struct {
	Name      string            `json:"name"`
	Driver    string            `json:"driver"`
	Templates []string          `json:"templates"`
	Problem   string            `json:"problem"`
	Sweep     fleet.SweepStatus `json:"sweep"`
}

func cloudsCommand(others []*cobra.Command) *cobra.Command {
	cmd := group("cloud", "clouds", "List and check the clouds that provide machines, and put Loopwright itself on them", command{
		use: "list", short: "List a server's clouds, and how their last sweep went", examples: []string{"cloud list"},
		run: func(ctx context.Context, s *session, _ []string) error {
			return list(ctx, s, collection{path: route("clouds"), member: "clouds"}, "NAME,DRIVER,TEMPLATES,SWEPT,STRAYS,PROBLEM", func(c cloud) []string {
				return []string{
					c.Name, c.Driver, strings.Join(c.Templates, " "), age(c.Sweep.SucceededAt), strconv.Itoa(len(c.Sweep.Strays)), cmp.Or(c.Problem, c.Sweep.Problem),
				}
			})
		},
	}.build())
	cmd.AddCommand(others...)
	return cmd
}

type machine struct {
	ID             string    `json:"id"`
	DeploymentID   string    `json:"deployment_id"`
	Node           string    `json:"node"`
	Instance       int       `json:"instance"`
	Attempt        int       `json:"attempt"`
	Cloud          string    `json:"cloud"`
	Template       string    `json:"template"`
	State          string    `json:"state"`
	CloudID        string    `json:"cloud_id"`
	PrivateAddress string    `json:"private_address"`
	PublicAddress  string    `json:"public_address"`
	Cause          string    `json:"cause"`
	Problem        string    `json:"problem"`
	CreatedAt      time.Time `json:"created_at"`
	WorkflowURL    string    `json:"workflow_url"`
}

func machinesCommand() *cobra.Command {
	const sample = "0b9d4c7e-52a1-4f63-8e20-7c1d5a9f3b64"
	id := []completer{listed("machines", "id")}
	listing := withPages(command{
		use: "list", short: "List machines, except those that are released", examples: []string{"machines list", "machines list --deployment web --state all"},
		run: func(ctx context.Context, s *session, _ []string) error {
			machines := collection{path: route("machines"), member: "machines", query: s.filters("deployment", "cloud", "state")}
			return list(ctx, s, machines, "ID,DEPLOYMENT,NODE,CLOUD,STATE,ADDRESS,AGE,PROBLEM", func(m machine) []string {
				return []string{m.ID, m.DeploymentID, m.Node, m.Cloud, m.State, cmp.Or(m.PublicAddress, m.PrivateAddress), age(m.CreatedAt), m.Problem}
			})
		},
	}.build(), 0)
	filter(listing, "deployment", "show only those of one deployment `id`", deploymentIDs())
	filter(listing, "cloud", "show only those in the cloud of this `name`", listed("clouds", "name"))
	choice(listing, "state", "starting", "installing", "ready", "dead", "releasing", "released", "all")
	return group("machines", "machine", "List the machines of deployments, and replace one", listing, command{
		use: "get ID", short: "Show a machine", examples: []string{"machines get " + sample}, args: id,
		run: func(ctx context.Context, s *session, args []string) error {
			return call(ctx, s, http.MethodGet, route("machines", args[0]), nil, s.out.machine)
		},
	}.build(), withYes(command{
		use: "replace ID", short: "Have a machine released, and another provisioned in its place", examples: []string{"machines replace " + sample}, args: id,
		run: func(ctx context.Context, s *session, args []string) error {
			if err := s.confirm(ctx, "replace machine "+args[0]+" and lose what is on it"); err != nil {
				return err
			}
			return call(ctx, s, http.MethodPost, route("machines", args[0], "replace"), struct{}{}, func(m machine) {
				s.out.printf("Machine %s will be replaced. See: %s\n", m.ID, s.suggest("operations", "list", "--deployment", m.DeploymentID))
			})
		},
	}.build()))
}

func (h harmless) machine(m machine) {
	h.facts("Machine", m.ID, "Deployment", m.DeploymentID, "Node", fmt.Sprintf("%s, instance %d, attempt %d", m.Node, m.Instance, m.Attempt),
		"Cloud", m.Cloud, "Template", m.Template, "ID in the cloud", m.CloudID, "State", m.State, "Cause", m.Cause, "Problem", m.Problem,
		"Private address", m.PrivateAddress, "Public address", m.PublicAddress, "Created", moment(m.CreatedAt), "Web UI", m.WorkflowURL)
}
