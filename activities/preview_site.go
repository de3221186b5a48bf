package activities

import (
	"github.com/loopwright/loopwright/drivers/controller"
	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/drivers/runtime"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
)

// Equipped returns the planner of a site that has, besides this one's default
// cluster, all that a plan asks for. What it still refuses, no site would accept.
func (p *Planner) Equipped(planned *plan.Plan) *Planner {
	equipped := *p
	equipped.equipped, equipped.site.Controllers = true, controller.Anywhere()
	equipped.site.DMaaP = struct{ dmaap.Controller }{}
	runtimes := &equipped.site.Runtimes
	runtimes.HostPaths = []string{"/"}
	runtimes.Docker.Discovered = anyDockerHost{}
	runtimes.Clusters = map[string]runtime.Runtime{}
	equipped.site.Postgres = nil
	wantedClouds := map[string]config.Cloud{}
	equipped.site.Clouds.Settings = wantedClouds
	needServer := func(name pgaas.Address) {
		equipped.site.Postgres = append(equipped.site.Postgres, pgaas.Server{Name: name})
	}
	for _, node := range planned.Nodes {
		switch home := p.site.Runtimes.Clusters[""]; {
		case nodes.IsComponent(node) && home != nil:
			c, _ := nodes.DecodeComponent(node, runtime.Owner{})
			runtimes.Clusters[c.Location] = anyCluster{home}
		case node.Machine == node.Name:
			machine, _ := nodes.DecodeMachine(node)
			if wantedClouds[machine.Cloud].Templates == nil {
				wantedClouds[machine.Cloud] = config.Cloud{Templates: map[string]config.MachineTemplate{}}
			}
			wantedClouds[machine.Cloud].Templates[machine.Template] = config.MachineTemplate{}
		case node.Is(nodes.DatabaseType):
			database, _ := nodes.DecodeDatabase(node)
			needServer(database.Writer)
		case node.Is(nodes.DatabaseClusterType):
			cluster, _ := nodes.DecodeDatabaseCluster(node)
			needServer(cluster.Writer)
		}
	}
	return &equipped
}

// anyCluster does not mind the add-ons that it lacks. It is no Adviser, and leaves out the one that it would refuse.
type anyCluster struct{ runtime.Runtime }

func (a anyCluster) Check(c runtime.Component) []error {
	c.AddOns.ExternalCertificate = nil
	c.Name, c.DNSName = "component", "" // which names are taken is the site's matter
	return a.Runtime.Check(c)
}

func (a anyCluster) Render(c runtime.Component) []any {
	c.AddOns.ExternalCertificate = nil
	if renderer, ok := a.Runtime.(runtime.Renderer); ok {
		return renderer.Render(c)
	}
	return nil
}

// Address keeps the cluster a Namer, on which the order of steps depends.
func (a anyCluster) Address(c runtime.Component) string {
	if namer, ok := a.Runtime.(runtime.Namer); ok {
		return namer.Address(c)
	}
	return ""
}

// anyDockerHost leaves the choice of a host to a run time that never comes.
type anyDockerHost struct{}

func (anyDockerHost) At(string) (runtime.Runtime, error)    { return nil, nil }
func (anyDockerHost) Recall(string) (runtime.Runtime, bool) { return nil, false }
