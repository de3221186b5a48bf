package cloudimport

import (
	"cmp"
	"net/url"
	"regexp"
	"strings"

	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/internal/groovy"
)

var ec2Zone = regexp.MustCompile(`^([a-z]{2}(?:-[a-z]+)+-\d+)[a-z]$`)

// convertAccount is for every driver that starts machines from images.
func (c *converter) convertAccount(user, custom *section, templates []*template, connectToPrivate bool) {
	for _, t := range templates {
		t.convertLaunch(connectToPrivate)
	}
	switch c.cloud.Driver {
	case config.EC2Driver:
		c.convertEC2(user, templates)
	case config.OpenStackDriver:
		c.convertOpenStack(user, templates)
	default:
		c.cloud.Options = map[string]string{}
		user.takeOptions(c.cloud.Options)
		custom.takeOptions(c.cloud.Options)
		for _, t := range templates {
			t.out.Image, t.out.Hardware, t.out.Options = c.text(t.take("imageId")), c.text(t.take("hardwareId")), map[string]string{}
			if location := c.text(t.take("locationId")); location != "" {
				t.out.Options["locationId"] = location
			}
			for _, s := range []*section{t.options, t.overrides, t.custom} {
				s.takeOptions(t.out.Options)
			}
		}
	}
}

func (t *template) convertLaunch(connectToPrivate bool) {
	out := &t.out
	t.requireLogin(&out.SSH.Login, config.Login{}, t.line)
	out.Zones = append(t.texts(t.take("availabilityZones")), t.texts(t.custom.take("openstack.compute.zone"))...)
	out.KeyPair = t.text(t.options.take("keyPair", "keyPairName"))
	out.SecurityGroups = append(t.texts(t.options.take("securityGroups", "securityGroupNames")), t.texts(t.options.take("securityGroupIds"))...)
	out.Networks = append(t.texts(t.child("computeNetwork").take("networks")), t.texts(t.options.take("subnetId", "networks"))...)
	if generate := t.options.take("generateKeyPair"); t.flag(generate, false) {
		t.warn(generate.Line, "generateKeyPair is left out: make a key pair in the cloud, and name it in key_pair")
	}
	out.PublicAddress = t.flag(t.options.take("autoAssignFloatingIp"), false)
	if !connectToPrivate {
		out.SSH.Address = "public"
	} else if out.PublicAddress {
		out.SSH.Address = "private"
	}
}

func (c *converter) convertEC2(user *section, templates []*template) {
	account := &config.EC2{AccessKeyID: c.text(user.take("user")), SecretAccessKey: c.text(user.take("apiKey"))}
	if account.AccessKeyID+account.SecretAccessKey != "" {
		c.required(&account.AccessKeyID, user.line, "access_key_id")
		c.required(&account.SecretAccessKey, user.line, "secret_access_key")
	}
	for _, t := range templates {
		location := t.take("locationId")
		region := c.text(location)
		if zone := ec2Zone.FindStringSubmatch(region); zone != nil {
			region = zone[1]
			if len(t.out.Zones) == 0 {
				t.out.Zones = zone[:1]
			} else {
				c.warn(location.Line, "the zone in locationId is left out: availabilityZones is given too")
			}
		}
		c.share(&account.Region, region, location.Line, "region")
		t.convertIDs(&account.Region)
		c.shareEndpoint(&account.Endpoint, t.overrides.take("jclouds.endpoint"))
	}
	c.required(&account.Region, templates[0].line, "region")
	c.cloud.EC2 = account
}

func (c *converter) convertOpenStack(user *section, templates []*template) {
	account := &config.OpenStack{Username: c.text(user.take("user")), Password: c.text(user.take("apiKey"))}
	if project, username, found := strings.Cut(account.Username, ":"); found {
		account.Project, account.Username = project, username
	}
	for _, t := range templates {
		location, endpoint := t.take("locationId"), t.overrides.take("openstack.endpoint", "jclouds.endpoint")
		c.share(&account.Region, c.text(location), location.Line, "region")
		t.convertIDs(&account.Region)
		if c.shareEndpoint(&account.AuthURL, endpoint); endpoint.Value.Kind == groovy.Text && strings.Contains(account.AuthURL, "/v2") {
			c.warn(endpoint.Line, "this is the address of Keystone's API v2; change auth_url to that of v3")
		}
		if t.out.PublicAddress {
			t.out.AddressPool = c.text(t.options.take("externalNetworkName"))
		}
	}
	c.required(&account.AuthURL, templates[0].line, "auth_url")
	c.required(&account.Project, user.line, "project")
	c.required(&account.Username, user.line, "openstack_user")
	c.required(&account.Password, user.line, "openstack_password")
	c.cloud.OpenStack = account
}

// convertIDs takes the image and the hardware out of their region/id form.
func (t *template) convertIDs(region *string) {
	bare := func(field groovy.Field, key string) string {
		id := t.text(field)
		if in, rest, found := strings.Cut(id, "/"); found {
			t.share(region, in, field.Line, "region")
			id = rest
		} else if hasVariable(id) {
			t.warn(field.Line, "give %s a value without the region/ that Cloudify puts first", id)
		}
		t.required(&id, field.Line, key)
		return id
	}
	t.out.Image, t.out.Hardware = bare(t.take("imageId"), "image"), bare(t.take("hardwareId"), "hardware")
}

// share sets what Cloudify has for each template, and a cloud here has once.
func (c *converter) share(shared *string, value string, line int, what string) {
	if *shared = cmp.Or(*shared, value); value != "" && value != *shared {
		c.warn(line, "the %s %s is left out: a cloud has one, here %s; move this template to a cloud of its own", what, value, *shared)
	}
}

func (c *converter) shareEndpoint(shared *string, field groovy.Field) {
	endpoint := c.text(field)
	if endpoint != "" && !hasVariable(endpoint) {
		u, err := url.Parse(endpoint)
		if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.User != nil || u.RawQuery+u.Fragment != "" {
			c.misfit(field, "an http or https URL, with no credentials or query")
			return
		}
	}
	c.share(shared, endpoint, field.Line, "endpoint")
}
