package docker

import (
	"cmp"
	"maps"
	"net/netip"
	"path"
	"slices"
	"strconv"
	"time"

	"github.com/moby/moby/api/types/container"
	"github.com/moby/moby/client"

	"github.com/loopwright/loopwright/drivers/runtime"
)

const (
	ownerLabel        = "loopwright/owner"
	installationLabel = "loopwright/installation"
	// engineLabel holds the Name of an engine that was given one.
	engineLabel = "loopwright/engine"
	// makeLabel holds a digest of all that a container was created with.
	makeLabel = "loopwright/make"
	// removeImageLabel names the images to delete, with spaces between them. Remove is told only the owner.
	removeImageLabel = "loopwright/remove-image"

	// bindingService is config binding's name in Consul. Some clients look it up there, and others take it for a host.
	bindingService       = "config_binding_service"
	bindingHost          = "config-binding-service"
	defaultCertDirectory = "/opt/dcae/cacert"
	mask                 = "********"

	defaultInterval = 15 * time.Second
	defaultTimeout  = time.Second
	// startPeriod is how long a program that has never passed its check may take before the engine calls it unhealthy.
	startPeriod = 30 * time.Minute
	// tolerated failures in a row make a container unhealthy.
	tolerated = 3
)

// containerName leaves the first replica's name plain, so that a name has one owner whatever
// the number of replicas. The engine refuses names of one letter.
func containerName(c runtime.Component, replica int) string {
	if replica == 0 && len(c.Name) > 1 {
		return c.Name
	}
	return c.Name + "-" + strconv.Itoa(replica+1)
}

func ownedBy(owner runtime.Owner) client.ContainerListOptions {
	return client.ContainerListOptions{
		All:     true,
		Filters: client.Filters{}.Add("label", ownerLabel+"="+owner.ID, installationLabel+"="+owner.Installation),
	}
}

// Render returns the request that creates each container, with secrets masked.
func (r *Runtime) Render(c runtime.Component) []any {
	c.Env = maps.Clone(c.Env)
	for _, name := range c.SecretEnv {
		if _, set := c.Env[name]; set {
			c.Env[name] = mask
		}
	}
	type request struct {
		Name string
		container.CreateRequest
	}
	config, host := r.config(c), r.hostConfig(c)
	var requests []any
	for replica := range c.Replicas {
		requests = append(requests, request{containerName(c, replica), container.CreateRequest{Config: config, HostConfig: host}})
	}
	return requests
}

func (r *Runtime) config(c runtime.Component) *container.Config {
	config := &container.Config{
		Image:        c.Image,
		Hostname:     c.Name,
		Env:          r.env(c),
		ExposedPorts: exposedPorts(c.Ports),
		Labels: map[string]string{
			ownerLabel:        c.Owner.ID,
			installationLabel: c.Owner.Installation,
			"cfydeployment":   c.Owner.Deployment,
			"cfynode":         c.Owner.Node,
			"cfynodeinstance": c.Owner.Instance,
			// Set even when empty, or the container would inherit it from its image.
			removeImageLabel: "",
		},
	}
	if r.options.Name != r.options.Address {
		config.Labels[engineLabel] = r.options.Name
	}
	if c.RemoveImage {
		config.Labels[removeImageLabel] = c.Image
	}
	if check := healthCheck(c); check != nil && len(check.Command) > 0 {
		config.Healthcheck = &container.HealthConfig{
			Test:        append([]string{"CMD"}, check.Command...),
			Interval:    cmp.Or(check.Interval, defaultInterval),
			Timeout:     cmp.Or(check.Timeout, defaultTimeout),
			StartPeriod: startPeriod,
			Retries:     tolerated,
		}
	}
	return config
}

func healthCheck(c runtime.Component) *runtime.Probe { return cmp.Or(c.Readiness, c.Liveness) }

func (r *Runtime) hostConfig(c runtime.Component) *container.HostConfig {
	host := &container.HostConfig{
		RestartPolicy:   container.RestartPolicy{Name: container.RestartPolicyUnlessStopped},
		PortBindings:    portBindings(c.Ports),
		PublishAllPorts: len(c.Ports) == 0,
		ExtraHosts:      r.extraHosts(),
		Resources:       resources(c),
	}
	// Unlike Mounts, Binds create a folder that the host lacks, which blueprints count on for logs.
	for _, volume := range c.Volumes {
		mode := "rw"
		if volume.ReadOnly {
			mode = "ro"
		}
		host.Binds = append(host.Binds, path.Clean(volume.HostPath)+":"+path.Clean(volume.MountPath)+":"+mode)
	}
	return host
}

func (r *Runtime) env(c runtime.Component) (lines []string) {
	discovery := r.options.Discovery
	discovery.Host = cmp.Or(discovery.Host, bindingHost)
	env := discovery.Env(c, r.caFile(c))
	env["SERVICE_NAME"], env["CONFIG_BINDING_SERVICE"] = c.Name, bindingService
	maps.Copy(env, c.Env)
	for _, name := range slices.Sorted(maps.Keys(env)) {
		lines = append(lines, name+"="+env[name])
	}
	return lines
}

// caFile is where the container gets config binding's CA, or "" if there is none.
func (r *Runtime) caFile(c runtime.Component) string {
	if len(r.options.CACertificate) == 0 {
		return ""
	}
	return path.Join(cmp.Or(c.CertDirectory, defaultCertDirectory), "cacert.pem")
}

func (r *Runtime) extraHosts() (entries []string) {
	add := func(name, host string) {
		if ip, err := netip.ParseAddr(host); err == nil && !ip.IsLoopback() {
			entries = append(entries, name+":"+ip.String())
		}
	}
	add(bindingHost, r.options.Discovery.Host)
	add(bindingService, r.options.Discovery.Host)
	add("consul", r.options.Discovery.ConsulHost)
	return entries
}
