package config

import (
	"maps"
	"regexp"
	"slices"
	"strings"
	"time"
)

const nameRule = "up to 63 letters, digits, dots, hyphens and underscores, and start with a letter or digit"

var (
	cloudName  = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9._-]{0,62}$`)
	namePrefix = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,19}$`)
)

func builtIn(driver string) bool {
	return slices.Contains([]string{BYONDriver, LocalDriver, EC2Driver, OpenStackDriver}, driver)
}

func (p *problems) checkClouds(clouds map[string]Cloud) {
	for _, name := range slices.Sorted(maps.Keys(clouds)) {
		p.unless(cloudName.MatchString(name), "clouds: the name %q must be %s", name, nameRule)
		p.checkCloud("clouds."+name, clouds[name])
	}
}

func (p *problems) checkCloud(key string, c Cloud) {
	p.unless(c.Driver != "", "%s.driver must be given, such as byon, local, ec2 or openstack", key)
	p.unless(namePrefix.MatchString(c.NamePrefix), "%s.name_prefix must be up to 20 lower-case letters, digits and hyphens, and not start with a hyphen", key)
	p.unless(c.VisibilityLag >= 0, "%s.visibility_lag must not be negative", key)
	// Any other driver may be built on one of ours, and so use its section.
	if builtIn(c.Driver) {
		p.unless(c.EC2 == nil || c.Driver == EC2Driver, "%s.ec2 is not used by the %s driver: remove it", key, c.Driver)
		p.unless(c.OpenStack == nil || c.Driver == OpenStackDriver, "%s.openstack is not used by the %s driver: remove it", key, c.Driver)
		p.unless(len(c.Options) == 0, "%s.options is not used by the %s driver: remove it", key, c.Driver)
	}
	p.unless(c.EC2 != nil || c.Driver != EC2Driver, "%s.ec2 must be given, with a region at least", key)
	p.unless(c.OpenStack != nil || c.Driver != OpenStackDriver, "%s.openstack must be given, with an auth_url and credentials", key)
	if c.EC2 != nil {
		p.checkEC2(key+".ec2", *c.EC2)
	}
	if c.OpenStack != nil {
		p.checkOpenStack(key+".openstack", *c.OpenStack)
	}
	p.unless(len(c.Templates) > 0, "%s.templates must have a template at least", key)
	for _, name := range slices.Sorted(maps.Keys(c.Templates)) {
		p.unless(cloudName.MatchString(name), "%s.templates: the name %q must be %s", key, name, nameRule)
		p.checkTemplate(key+".templates."+name, c.Driver, c.Templates[name])
	}
}

func (p *problems) checkEC2(key string, e EC2) {
	p.unless(e.Region != "", "%s.region must be given, such as eu-west-1", key)
	if e.Endpoint != "" {
		p.checkCloudURL(key+".endpoint", e.Endpoint)
	}
	p.unless((e.AccessKeyID == "") == (e.SecretAccessKey == ""), "%s.access_key_id and secret_access_key must be given together", key)
	p.unless(e.SessionToken == "" || e.AccessKeyID != "", "%s.session_token needs the access_key_id that it came with", key)
}

func (p *problems) checkOpenStack(key string, o OpenStack) {
	p.checkCloudURL(key+".auth_url", o.AuthURL)
	if o.ApplicationCredentialID == "" && o.ApplicationCredentialSecret == "" {
		p.unless(o.Username != "" && o.Password != "" && o.Project != "", "%s needs a username, password and project, or an application credential", key)
		return
	}
	p.unless(o.ApplicationCredentialID != "" && o.ApplicationCredentialSecret != "", "%s.application_credential_id and application_credential_secret must be given together", key)
	p.unless(o.Password == "", "%s has both a password and an application credential: keep one", key)
}

// checkCloudURL cannot judge one that waits for the secret store.
func (p *problems) checkCloudURL(key, value string) {
	if !strings.Contains(value, "${") {
		p.checkURL(key, value)
	}
}

func (p *problems) checkMachines(m Machines) {
	p.unless(m.WatchInterval >= time.Second, "machines.watch_interval must be 1s or more")
	p.unless(m.DeadAfter >= time.Second, "machines.dead_after must be 1s or more")
	p.unless(m.SweepInterval >= time.Second, "machines.sweep_interval must be 1s or more")
	p.unless(m.SweepGrace >= time.Second, "machines.sweep_grace must be 1s or more")
}
