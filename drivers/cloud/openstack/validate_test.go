package openstack_test

import (
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/openstack"
	"github.com/loopwright/loopwright/internal/fault"
	stack "github.com/loopwright/loopwright/tests/testbed/openstacktest"
)

func TestValidateNamesTheKey(t *testing.T) {
	s := newSite(t)
	for want, change := range map[string]func(*cloud.Template){
		`image: the project has no image "x"`:                 func(t *cloud.Template) { t.Image = "x" },
		`image: the project has no image "0000`:               func(t *cloud.Template) { t.Image = "00000000-0000-4000-8000-000000000000" },
		`image: 2 images are called "rolling"`:                func(t *cloud.Template) { t.Image = stack.AmbiguousImage },
		`image: "half-uploaded" is queued`:                    func(t *cloud.Template) { t.Image = stack.QueuedImage },
		`hardware: the project has no flavor "x"`:             func(t *cloud.Template) { t.Hardware = "x" },
		`key_pair: the user has no key pair "a/b?"`:           func(t *cloud.Template) { t.KeyPair = "a/b?" },
		`networks: the project has no network "x"`:            func(t *cloud.Template) { t.Networks[1] = "x" },
		`networks: the project can use 2 networks`:            func(t *cloud.Template) { t.Networks = nil },
		`security_groups: the project has no security group`:  func(t *cloud.Template) { t.SecurityGroups = []string{"x"} },
		`address_pool: the project has no external network`:   func(t *cloud.Template) { t.AddressPool = stack.Network },
		`zones: "x" is not one of zone-a, zone-b`:             func(t *cloud.Template) { t.Zones[1] = "x" },
		`volumes[1].type: the project has no volume type "x"`: func(t *cloud.Template) { t.Volumes[1].Type = "x" },
		`volumes[0].size_gib`:                                 func(t *cloud.Template) { t.Volumes[0].SizeGiB = 0 },
		`user_data: it has 49150 bytes`:                       func(t *cloud.Template) { t.UserData = strings.Repeat("#", 49150) },
		`tags: "loopwright-machine" is reserved`:              func(t *cloud.Template) { t.Tags[cloud.MachineLabel] = "x" },
		`tags: the name "a/b"`:                                func(t *cloud.Template) { t.Tags["a/b"] = "x" },
		`tags: the value of "team"`:                           func(t *cloud.Template) { t.Tags["team"] = strings.Repeat("é", 128) },
	} {
		changed := template()
		change(&changed)
		if problems := s.driver.Validate(t.Context(), changed); assert.Len(t, problems, 1, want) {
			assert.ErrorContains(t, problems[0], want)
		}
	}
	assert.Empty(t, s.Objects())
}

func TestBadTemplateMakesNothing(t *testing.T) {
	s, request := newSite(t), newRequest()
	request.Template.AddressPool = "x"
	_, err := s.driver.Start(t.Context(), request)
	assert.True(t, fault.IsPermanent(err), err)
	assert.Empty(t, s.Objects())
}

func TestCloudWithoutCinder(t *testing.T) {
	s, request := newSite(t), newRequest()
	s.Set(func(c *stack.Settings) { c.NoCinder = true })
	problems := s.driver.Validate(t.Context(), request.Template)
	require.Len(t, problems, 1)
	assert.ErrorContains(t, problems[0], "volumes: the catalog has no public endpoint for Cinder")
	request.Template.Volumes = nil
	assert.True(t, s.release(s.run(request)))
	assert.Empty(t, s.list())
}

func TestCredentials(t *testing.T) {
	s := newSite(t)
	for _, change := range []func(*openstack.Options){
		func(o *openstack.Options) { o.Domain, o.Region, o.AuthURL = stack.Domain, stack.Region, o.AuthURL+"/" },
		func(o *openstack.Options) {
			o.Project, o.AuthURL = stack.ProjectID, strings.TrimSuffix(o.AuthURL, "/v3")
		},
		func(o *openstack.Options) {
			o.Password, o.ApplicationCredentialID, o.ApplicationCredentialSecret = "", stack.ApplicationCredentialID, stack.ApplicationCredentialSecret
		},
	} {
		target, err := s.open(change).Target(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "openstack:"+stack.ProjectID+"/north at "+s.AuthURL, target)
	}
	for want, change := range map[string]func(*openstack.Options){
		"the credentials could not be confirmed: Keystone answered 401": func(o *openstack.Options) { o.Password = "mistyped" },
		`openstack.region is "south", and must be one of north`:         func(o *openstack.Options) { o.Region = "south" },
	} {
		problems := s.open(change).Validate(t.Context(), template())
		require.Len(t, problems, 1)
		assert.ErrorContains(t, problems[0], want)
		assert.NotContains(t, problems[0].Error(), "mistyped")
		assert.True(t, fault.IsPermanent(problems[0]))
	}
}

func TestNewChecksTheOptions(t *testing.T) {
	t.Parallel()
	for want, change := range map[string]func(*openstack.Options){
		"the name of the installation": func(o *openstack.Options) { o.Installation = "" },
		"an http or https URL":         func(o *openstack.Options) { o.AuthURL = "" },
		"without credentials":          func(o *openstack.Options) { o.AuthURL = "http://u:p@127.0.0.1" },
		"give that of v3":              func(o *openstack.Options) { o.AuthURL += "/v2.0/" },
		"needs a username":             func(o *openstack.Options) { o.Project = "" },
		"give both":                    func(o *openstack.Options) { o.ApplicationCredentialID = "a" },
		"keep one":                     func(o *openstack.Options) { o.ApplicationCredentialID, o.ApplicationCredentialSecret = "a", "b" },
	} {
		options := openstack.Options{Installation: installation, AuthURL: "http://127.0.0.1", Project: "p", Username: "u", Password: "p"}
		change(&options)
		_, err := openstack.New(options)
		assert.ErrorContains(t, err, want)
	}
}
