package cloudimport

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/groovy"
)

const maxTimeoutSeconds = 7 * 24 * 60 * 60

// template is one of the file's, with its parts opened, and what becomes of it.
type template struct {
	*section
	options, overrides, custom *section
	out                        config.MachineTemplate
	// folder is localDirectory as an absolute path. It is set on folderLine.
	folder     string
	folderLine int
}

func (c *converter) convertCloud(root *section) error {
	configuration, provider, custom := root.child("configuration"), root.child("provider"), root.child("custom")
	c.cloud.Driver = c.driver(provider.take("provider"), configuration.take("className"))
	c.cloud.NamePrefix = c.namePrefix(provider.take("machineNamePrefix"))
	templates := c.openTemplates(root)
	if len(templates) == 0 {
		return &groovy.Error{Line: root.line, Message: "the cloud has no compute templates, so there is nothing to import"}
	}
	timeout := c.number(configuration.child("components").child("orchestrator").take("startMachineTimeoutInSeconds"), maxTimeoutSeconds)
	private := c.flag(configuration.take("connectToPrivateIp"), true)
	for _, t := range templates {
		t.out.Timeout = time.Duration(timeout) * time.Second
		t.convertAccess()
		t.convertEnv()
	}
	if c.cloud.Driver == config.BYONDriver {
		c.convertBYON(templates, custom)
	} else {
		c.convertAccount(root.child("user"), custom, templates, private)
		c.convertNetworks(root.child("cloudNetwork"), templates)
		c.convertStorage(root.child("cloudStorage"), configuration, templates)
	}
	c.cloud.Templates = map[string]config.MachineTemplate{}
	for _, t := range templates {
		t.convertInstall() // last, when all key files are known
		name := c.name(groovy.Field{Line: t.line, Value: groovy.StringOf(t.name)}, "template")
		if _, taken := c.cloud.Templates[name]; taken {
			c.warn(t.line, "the template %q is left out: another also becomes %s", t.name, name)
			continue
		}
		c.cloud.Templates[name] = t.out
	}
	return nil
}

func (c *converter) driver(provider, className groovy.Field) string {
	name, class := c.literal(provider), c.literal(className)
	class = class[strings.LastIndexByte(class, '.')+1:]
	if !slices.Contains([]string{"", "DefaultProvisioningDriver", "ByonProvisioningDriver", "OpenStackCloudifyDriver"}, class) {
		c.warn(className.Line, "className is left out: what %s does in Java is not carried over", class)
	}
	switch {
	case name == "byon" || class == "ByonProvisioningDriver":
		return config.BYONDriver
	case name == "aws-ec2" || name == "ec2":
		return config.EC2Driver
	case name == "openstack-nova" || name == "openstack" || class == "OpenStackCloudifyDriver":
		return config.OpenStackDriver
	case name == config.LocalDriver:
		name = "cloudify-local" // ours of that name is something else
	}
	name = cmp.Or(name, "unknown")
	c.warn(provider.Line, "there is no built-in driver for the provider %q: the templates are converted, but need a driver of that name", name)
	return escaped(name)
}

func (c *converter) openTemplates(root *section) (templates []*template) {
	fields := root.child("cloudCompute").child("templates").takeAll()
	if older := root.child("templates"); len(older.fields) > 0 {
		c.warn(older.line, "templates under the root is an older layout, and is read as if under cloudCompute")
		fields = append(fields, older.takeAll()...)
	}
	for _, field := range fields {
		if field.Value.Kind != groovy.Block {
			c.warn(field.Line, "the template %q is left out: it should be a computeTemplate { } block", field.Name)
			continue
		}
		if field.Value.Name == "template" {
			c.warn(field.Line, "template { } is an older layout, and is read as computeTemplate { }")
		}
		s := c.open(field)
		templates = append(templates, &template{section: s, options: s.child("options"), overrides: s.child("overrides"), custom: s.child("custom")})
	}
	return templates
}
