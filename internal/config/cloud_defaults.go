package config

import (
	"cmp"
	"reflect"
	"time"

	"go.yaml.in/yaml/v4"
)

func defaultTemplate() MachineTemplate {
	return MachineTemplate{
		SSH: SSH{Login: Login{Port: 22}}, OS: "linux", Directory: "loopwright", DockerSocket: "/var/run/docker.sock",
		Timeout: 15 * time.Minute, Attempts: 3, Backoff: 10 * time.Second,
	}
}

// UnmarshalYAML reads a template over the defaults, so that a zero which was written stays, and is refused.
func (t *MachineTemplate) UnmarshalYAML(node *yaml.Node) error {
	type plain MachineTemplate
	*t = defaultTemplate()
	return node.Decode((*plain)(t))
}

func completeClouds(clouds map[string]Cloud) {
	for name, cloud := range clouds {
		cloud.NamePrefix = cmp.Or(cloud.NamePrefix, "loopwright")
		for name, template := range cloud.Templates {
			if reflect.ValueOf(template).IsZero() { // a name with nothing under it
				template = defaultTemplate()
			}
			if template.PublicAddress {
				template.SSH.Address = cmp.Or(template.SSH.Address, "public")
			}
			template.SSH.Address = cmp.Or(template.SSH.Address, "private")
			cloud.Templates[name] = template
		}
		clouds[name] = cloud
	}
}
