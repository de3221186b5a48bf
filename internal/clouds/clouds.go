// Package clouds turns the configuration's clouds into drivers and SSH connections.
// It does so at each use, since any setting may come from the secret store.
package clouds

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/runtime/docker"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/secrets"
)

// Clouds is a site's clouds. With only Settings it can tell what exists, but not Open it.
type Clouds struct {
	Settings map[string]config.Cloud
	// Docker holds the options that the engines on all machines share.
	Docker docker.Options
	home   Home
	// drivers holds the last one built for each cloud, with its tokens and connections.
	drivers *sync.Map
}

// Home is what drivers need of the installation.
type Home struct {
	Installation string
	DB           *database.DB
	// Reveal reads the secret store, and Pin keeps the first key that a host showed.
	Reveal func(ctx context.Context, name string) (string, error)
	Pin    func(ctx context.Context, hostID, shown string) (string, error)
	// DataDir is absolute. Nothing in it may be uploaded.
	DataDir string
	// LocalDir holds the local driver's machines, and LocalCommand serves one.
	LocalDir     string
	LocalCommand []string
}

// New calls nothing. It refuses a driver that this build does not have.
func New(settings map[string]config.Cloud, home Home) (c Clouds, err error) {
	c = Clouds{Settings: settings, home: home, drivers: &sync.Map{}}
	for _, name := range c.Names() {
		if driver := settings[name].Driver; builders()[driver] == nil {
			err = errors.Join(err, fmt.Errorf("clouds.%s.driver: there is no driver %q; the drivers are %s", name, driver, namesIn(builders())))
		}
		for templateName, template := range settings[name].Templates {
			if folder := template.Upload; folder != "" && (config.Within(folder, home.DataDir) || config.Within(home.DataDir, folder)) {
				err = errors.Join(err, fmt.Errorf("clouds.%s.templates.%s.upload would copy from the data directory to every machine: keep the two apart", name, templateName))
			}
		}
	}
	return c, err
}

func namesIn[V any](named map[string]V) string {
	return strings.Join(slices.Sorted(maps.Keys(named)), ", ")
}

// Names is sorted.
func (c Clouds) Names() []string { return slices.Sorted(maps.Keys(c.Settings)) }

func (c Clouds) settings(name string) (config.Cloud, error) {
	settings, found := c.Settings[name]
	switch {
	case found:
		return settings, nil
	case len(c.Settings) == 0:
		return settings, fault.Permanentf("there is no cloud %s: add it under clouds in the configuration", name)
	}
	return settings, fault.Permanentf("there is no cloud %s: the configuration has %s", name, namesIn(c.Settings))
}

// Template returns a template as it is written, with its variables unresolved.
func (c Clouds) Template(cloudName, name string) (config.MachineTemplate, error) {
	settings, err := c.settings(cloudName)
	template, found := settings.Templates[name]
	if err == nil && !found {
		err = fault.Permanentf("cloud %s has no template %s: it has %s", cloudName, name, namesIn(settings.Templates))
	}
	return template, err
}

// Cloud is one cloud, ready for use.
type Cloud struct {
	cloud.Driver
	Name, NamePrefix string
	// Lag is how long it may take to show what it has made.
	Lag time.Duration

	all  Clouds
	seen *secrets.Set
}

type builtDriver struct {
	cloud.Driver
	from [sha256.Size]byte
}

// Open makes no call to the cloud. Each secret that the Cloud comes to use is added to seen.
func (c Clouds) Open(ctx context.Context, name string, seen *secrets.Set) (*Cloud, error) {
	opened := &Cloud{Name: name, all: c, seen: seen}
	account, err := opened.account(ctx)
	if err != nil {
		return nil, err
	}
	encoded, err := json.Marshal(account)
	if err != nil {
		return nil, err
	}
	cached, _ := c.drivers.Load(name)
	built, _ := cached.(builtDriver)
	if from := sha256.Sum256(encoded); built.from != from {
		driver, err := builders()[account.Driver](c, name, account)
		if err != nil {
			return nil, fault.Permanentf("cloud %s: %w", name, err)
		}
		built = builtDriver{driver, from}
		c.drivers.Store(name, built)
	}
	opened.Driver, opened.NamePrefix, opened.Lag = built.Driver, account.NamePrefix, account.VisibilityLag
	if lagging, lags := built.Driver.(cloud.Lagging); lags && opened.Lag == 0 {
		opened.Lag = lagging.VisibilityLag()
	}
	return opened, nil
}

// account resolves what a driver is built from. Of the templates it has only the hosts,
// so that a secret which an install script lacks cannot stand in the way of a release.
func (c *Cloud) account(ctx context.Context) (config.Cloud, error) {
	settings, err := c.all.settings(c.Name)
	if err != nil {
		return settings, err
	}
	templates := settings.Templates
	settings.Templates, settings.Overrides = map[string]config.MachineTemplate{}, nil
	for name, template := range templates {
		settings.Templates[name] = config.MachineTemplate{Hosts: template.Hosts, SSH: config.SSH{Login: config.Login{Port: template.SSH.Port}}}
	}
	if settings, err = resolve(ctx, c, settings); err != nil {
		return settings, err
	}
	if account := settings.EC2; account != nil {
		c.seen.Add(account.SecretAccessKey)
		c.seen.Add(account.SessionToken)
	}
	if account := settings.OpenStack; account != nil {
		c.seen.Add(account.Password)
		c.seen.Add(account.ApplicationCredentialSecret)
	}
	return settings, nil
}

func resolve[T any](ctx context.Context, c *Cloud, settings T) (T, error) {
	missing := false
	resolved, err := config.Resolve(settings, func(name string) (string, error) {
		value, err := c.all.home.Reveal(ctx, name)
		missing = errors.Is(err, secrets.ErrNotFound)
		c.seen.Add(value)
		return value, err
	})
	if err != nil {
		if err = fmt.Errorf("cloud %s: %w", c.Name, err); missing {
			err = fault.Permanent(err)
		}
	}
	return resolved, err
}

func (c *Cloud) template(ctx context.Context, name string) (config.MachineTemplate, error) {
	template, err := c.all.Template(c.Name, name)
	if err != nil {
		return template, err
	}
	return resolve(ctx, c, template)
}

// Template returns what the driver is to be asked for.
func (c *Cloud) Template(ctx context.Context, name string) (cloud.Template, error) {
	t, err := c.template(ctx, name)
	wanted := cloud.Template{
		Name: name, Image: t.Image, Hardware: t.Hardware, Zones: t.Zones, KeyPair: t.KeyPair, SecurityGroups: t.SecurityGroups, Networks: t.Networks,
		PublicAddress: t.PublicAddress, AddressPool: t.AddressPool, UserData: t.UserData, Tags: t.Tags, Options: t.Options,
	}
	for _, volume := range t.Volumes {
		wanted.Volumes = append(wanted.Volumes, cloud.Volume(volume))
	}
	return wanted, err
}
