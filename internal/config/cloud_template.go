package config

import (
	"cmp"
	"fmt"
	"maps"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
)

const (
	maxMachineAttempts = 100
	maxVolumeGiB       = 65536
)

var envName = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*$`)

// driversUsing lists the built-in drivers that read a template's key.
func driversUsing(key string) []string {
	switch key {
	case "image", "hardware", "zones", "key_pair", "security_groups", "networks", "public_address", "address_pool", "volumes", "user_data", "tags":
		return []string{EC2Driver, OpenStackDriver}
	case "hosts", "clean_paths", "clean_script":
		return []string{BYONDriver}
	case "options":
		return nil
	}
	return []string{BYONDriver, LocalDriver, EC2Driver, OpenStackDriver}
}

func (p *problems) checkTemplate(key, driver string, t MachineTemplate) {
	if builtIn(driver) {
		for field, member := range reflect.ValueOf(t).Fields() {
			name := field.Tag.Get("yaml")
			p.unless(member.IsZero() || slices.Contains(driversUsing(name), driver), "%s.%s is not used by the %s driver: remove it", key, name, driver)
		}
	}
	switch driver {
	case EC2Driver, OpenStackDriver:
		p.unless(t.Image != "", "%s.image must be given", key)
		p.unless(t.Hardware != "", "%s.hardware must be given", key)
		p.unless(t.AddressPool == "" || t.PublicAddress, "%s.address_pool needs public_address: true", key)
		p.checkCanLogIn(key+".ssh", t.SSH.Login, Login{})
	case BYONDriver:
		p.unless(len(t.Hosts) > 0, "%s.hosts must be given", key)
	case LocalDriver:
		unset := defaultTemplate()
		unset.SSH.Address = "private"
		p.unless(reflect.DeepEqual(t.SSH, unset.SSH), "%s.ssh is not used by the local driver, which makes its own logins: remove it", key)
		p.unless(t.Directory == unset.Directory, "%s.directory is not used by the local driver, which gives each machine a folder: remove it", key)
	}
	for i, hosts := range t.Hosts {
		key := fmt.Sprintf("%s.hosts[%d]", key, i)
		p.unless(len(hosts.Addresses) > 0, "%s.addresses must be given", key)
		p.checkLogin(key, hosts.Login, 0)
		if driver == BYONDriver {
			p.checkCanLogIn(key+", or the template's ssh,", hosts.Login, t.SSH.Login)
		}
	}
	for i, volume := range t.Volumes {
		p.unless(volume.SizeGiB >= 1 && volume.SizeGiB <= maxVolumeGiB, "%s.volumes[%d].size_gib must be from 1 to %d", key, i, maxVolumeGiB)
	}
	p.checkLogin(key+".ssh", t.SSH.Login, 1)
	p.unless(t.SSH.Address == "private" || t.SSH.Address == "public", "%s.ssh.address must be private or public", key)
	p.unless(t.Timeout > 0, "%s.timeout must be more than 0s", key)
	p.unless(t.Backoff > 0, "%s.backoff must be more than 0s", key)
	p.unless(t.Attempts >= 1 && t.Attempts <= maxMachineAttempts, "%s.attempts must be from 1 to %d", key, maxMachineAttempts)
	p.checkInstall(key, t)
}

func (p *problems) checkLogin(key string, l Login, lowestPort int) {
	p.unless(l.Port >= lowestPort && l.Port <= 65535, "%s.port must be from 1 to 65535", key)
	p.unless(l.Key == "" || l.KeyFile == "", "%s has both key and key_file: keep one", key)
}

func (p *problems) checkCanLogIn(key string, own, inherited Login) {
	proof := cmp.Or(own.Key, own.KeyFile, own.Password, inherited.Key, inherited.KeyFile, inherited.Password)
	p.unless(cmp.Or(own.User, inherited.User) != "" && proof != "", "%s needs a user, and a key, key_file or password", key)
}

func (p *problems) checkInstall(key string, t MachineTemplate) {
	p.unless(t.OS == "linux" || t.OS == "windows", "%s.os must be linux or windows", key)
	p.unless(t.Directory != "", "%s.directory must not be empty", key)
	p.unless(t.DockerSocket != "", "%s.docker_socket must not be empty", key)
	for _, name := range slices.Sorted(maps.Keys(t.Env)) {
		// What follows an = in a name was meant as its value.
		shown, _, _ := strings.Cut(name, "=")
		p.unless(envName.MatchString(name), "%s.env: the name %q must be letters, digits and underscores only, and not start with a digit", key, shown)
	}
	for i, cleaned := range t.CleanPaths {
		p.unless(strings.Trim(path.Clean(slashed(cleaned)), "./~") != "", "%s.clean_paths[%d] must name a file or folder, and not the root or the home", key, i)
	}
	if t.CleanScript != nil {
		p.checkMachineScript(key+".clean_script", *t.CleanScript)
	}
	phases := map[string][]MachineScript{"before": t.Before, "install": t.Install, "after": t.After, "verify": t.Verify}
	for _, phase := range slices.Sorted(maps.Keys(phases)) {
		for i, script := range phases[phase] {
			p.checkMachineScript(fmt.Sprintf("%s.%s[%d]", key, phase, i), script)
		}
	}
}

func (p *problems) checkMachineScript(key string, s MachineScript) {
	p.unless((s.Inline == "") != (s.Path == ""), "%s must have one of inline and path", key)
	if s.Path != "" {
		first, _, _ := strings.Cut(path.Clean(slashed(s.Path)), "/")
		p.unless(first != ".." && first != "." && !strings.HasSuffix(slashed(s.Path), "/") && !strings.ContainsAny(s.Path, "\x00\r\n"),
			"%s.path must name a file on the machine, within the template's directory or by an absolute path", key)
	}
}

func slashed(remote string) string { return strings.ReplaceAll(remote, `\`, "/") }
