package ec2_test

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/ec2"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/ec2test"
)

func TestEachProblemNamesItsKey(t *testing.T) {
	s := newSite(t)
	for want, spoil := range map[string]func(*cloud.Template){
		`image: give the id`:                          func(t *cloud.Template) { t.Image = "" },
		`image: us-east-1 has no AMI "ami-0123abcd"`:  func(t *cloud.Template) { t.Image = "ami-0123abcd" },
		`hardware: us-east-1 has no instance type`:    func(t *cloud.Template) { t.Hardware = "t3.vast" },
		`key_pair: us-east-1 has no key pair "lost"`:  func(t *cloud.Template) { t.KeyPair = "lost" },
		`security_groups: vpc-\w+ has no group "web"`: func(t *cloud.Template) { t.SecurityGroups = []string{"web"} },
		`networks: us-east-1 has no subnet "mach\*"`:  func(t *cloud.Template) { t.Networks = []string{"mach*"} },
		`networks: none is in the zone "us-east-1b"`:  func(t *cloud.Template) { t.Networks = t.Networks[:1] },
		`zones: "mars-1a" is not one of us-east-1a`:   func(t *cloud.Template) { t.Zones, t.Networks, t.SecurityGroups = []string{"mars-1a"}, nil, nil },
		`user_data: it has 20000 bytes`:               func(t *cloud.Template) { t.UserData = strings.Repeat("#", 20000) },
		`volumes\[1\].size_gib`:                       func(t *cloud.Template) { t.Volumes[1].SizeGiB = 0 },
		`tags: "loopwright-machine" is reserved`:      func(t *cloud.Template) { t.Tags[cloud.MachineLabel] = "x" },
	} {
		template := s.template()
		spoil(&template)
		if problems := s.driver.Validate(t.Context(), template); assert.Len(t, problems, 1, want) {
			assert.Regexp(t, "^"+want, problems[0].Error())
		}
	}

	template := s.template()
	template.Image, template.KeyPair = "ami-0123abcd", "lost"
	assert.Len(t, s.driver.Validate(t.Context(), template), 2)

	s.once("RunInstances", ec2test.Fault{Code: "UnauthorizedOperation"})
	assert.ErrorContains(t, errors.Join(s.driver.Validate(t.Context(), s.template())...), "a dry run of the launch failed")
	assert.Empty(t, s.Objects())
}

func TestWrongCredentialsArePermanent(t *testing.T) {
	s := newSite(t)
	s.driver = s.open(func(o *ec2.Options) { o.AccessKeyID = "revoked" })
	problems := s.driver.Validate(t.Context(), s.template())
	require.Len(t, problems, 1)
	assert.ErrorContains(t, problems[0], "credentials")
	assert.NotContains(t, problems[0].Error(), ec2test.SecretAccessKey)
	assert.True(t, fault.IsPermanent(problems[0]))
	assert.True(t, fault.IsPermanent(s.startError(s.request())))
}

func TestTheTargetIsAskedForOnce(t *testing.T) {
	s := newSite(t)
	s.once("GetCallerIdentity", ec2test.Fault{Code: "InternalFailure"})
	_, err := s.driver.Target(t.Context())
	assertUnknown(t, err)
	for range 2 {
		target, err := s.driver.Target(t.Context())
		require.NoError(t, err)
		assert.Equal(t, "ec2:"+s.Account+"/us-east-1 at "+s.URL, target)
	}
	assert.Equal(t, 2, s.Calls("GetCallerIdentity"))
}

func TestAPrivateCAIsTrustedOnlyIfGiven(t *testing.T) {
	s := newSite(t)
	behind, err := url.Parse(s.URL)
	require.NoError(t, err)
	server := httptest.NewTLSServer(httputil.NewSingleHostReverseProxy(behind))
	defer server.Close()
	trusting := func(roots *x509.CertPool) error {
		_, err := s.open(func(o *ec2.Options) { o.Endpoint, o.TLS = server.URL, &tls.Config{RootCAs: roots} }).List(t.Context())
		return err
	}
	roots := x509.NewCertPool()
	assert.ErrorContains(t, trusting(roots), "unknown authority")
	roots.AddCert(server.Certificate())
	assert.NoError(t, trusting(roots))
}

func TestTheEnvironmentServesOnlyWithoutKeys(t *testing.T) {
	s := openSite(t)
	file := filepath.Join(t.TempDir(), "credentials")
	for _, variable := range os.Environ() {
		if name, _, _ := strings.Cut(variable, "="); strings.HasPrefix(name, "AWS_") {
			t.Setenv(name, "")
		}
	}
	t.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	t.Setenv("AWS_CONFIG_FILE", file)
	t.Setenv("AWS_SHARED_CREDENTIALS_FILE", file)
	t.Setenv("AWS_PROFILE", "lab")

	_, err := s.open(func(*ec2.Options) {}).List(t.Context())
	assert.NoError(t, err, "the missing profile does not matter")
	keyless := s.open(func(o *ec2.Options) { o.AccessKeyID, o.SecretAccessKey = "", "" })
	_, err = keyless.List(t.Context())
	assert.ErrorContains(t, err, "the AWS configuration cannot be read")

	profile := "[lab]\naws_access_key_id = " + ec2test.AccessKeyID + "\naws_secret_access_key = " + ec2test.SecretAccessKey
	require.NoError(t, os.WriteFile(file, []byte(profile), 0o600))
	_, err = keyless.List(t.Context())
	assert.NoError(t, err)
}

func TestBadOptionsAreRefused(t *testing.T) {
	t.Parallel()
	for want, options := range map[string]ec2.Options{
		"installation":          {Region: "r"},
		"ec2.region":            {Installation: "lab"},
		"ec2.secret_access_key": {Installation: "lab", Region: "r", AccessKeyID: "id"},
		"ec2.session_token":     {Installation: "lab", Region: "r", SessionToken: "hunter2"},
		"ec2.endpoint":          {Installation: "lab", Region: "r", Endpoint: "http://user:hunter2@127.0.0.1"},
	} {
		_, err := ec2.New(options)
		require.ErrorContains(t, err, want)
		assert.NotContains(t, err.Error(), "hunter2")
	}
}
