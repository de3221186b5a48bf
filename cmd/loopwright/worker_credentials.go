package main

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"slices"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/secrets"
)

func lacksCredentials(pool string, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%w (this process works for pool %s; if others do that, leave it out of --pools)", err, pool)
}

// checkClouds stops a process that could not do the work of a cloud's pools. It calls no cloud.
// A server that merely has the common pools starts regardless, since its API is how secrets get stored.
func (s *server) checkClouds(ctx context.Context) (problems error) {
	for _, name := range s.site.Clouds.Names() {
		cloud := s.settings.Clouds[name]
		pools := []string{cloud.Pool(config.MachinePool, name), cloud.Pool(config.SSHPool, name)}
		worked := slices.IndexFunc(pools, s.site.worksFor)
		if worked < 0 || !cloud.OwnPools && !s.flags.worker {
			continue
		}
		err := checkFiles("clouds."+name, cloud)
		if err == nil && cloud.OwnPools && s.flags.worker {
			var seen secrets.Set
			if _, err = s.site.Clouds.Open(ctx, name, &seen); err != nil {
				err = errors.New(seen.Masked(err.Error()))
			}
		}
		problems = errors.Join(problems, lacksCredentials(pools[worked], err))
	}
	return problems
}

// checkFiles asks the same of both pools: releasing a host takes SSH, and logging in may take the cloud.
func checkFiles(key string, cloud config.Cloud) (problems error) {
	check := func(name, file string) {
		if file == "" {
			return
		}
		opened, err := os.Open(file)
		if err != nil {
			problems = errors.Join(problems, fmt.Errorf("%s.%s: %w", key, name, err))
			return
		}
		_ = opened.Close() // nothing was written
	}
	check("overrides_file", cloud.OverridesFile)
	check("properties_file", cloud.PropertiesFile)
	for _, name := range slices.Sorted(maps.Keys(cloud.Templates)) {
		template := cloud.Templates[name]
		check("templates."+name+".ssh.key_file", template.SSH.KeyFile)
		check("templates."+name+".ssh.known_hosts_file", template.SSH.KnownHostsFile)
		for i, hosts := range template.Hosts {
			check(fmt.Sprintf("templates.%s.hosts[%d].key_file", name, i), hosts.KeyFile)
		}
	}
	return problems
}
