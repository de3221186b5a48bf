package clouds

import (
	"path/filepath"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/ec2"
	"github.com/loopwright/loopwright/drivers/cloud/local"
	"github.com/loopwright/loopwright/drivers/cloud/openstack"
	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
)

// builder makes a driver from settings whose variables are resolved. It calls nothing.
type builder func(all Clouds, name string, settings config.Cloud) (cloud.Driver, error)

// builders is where a new driver is added.
func builders() map[string]builder {
	return map[string]builder{
		config.BYONDriver:      buildBYON,
		config.LocalDriver:     buildLocal,
		config.EC2Driver:       buildEC2,
		config.OpenStackDriver: buildOpenStack,
	}
}

func buildLocal(all Clouds, name string, _ config.Cloud) (cloud.Driver, error) {
	return local.New(local.Options{Installation: all.home.Installation, Dir: filepath.Join(all.home.LocalDir, name), Command: all.home.LocalCommand})
}

func buildEC2(all Clouds, _ string, settings config.Cloud) (cloud.Driver, error) {
	account := settings.EC2
	trusted, err := certs.Trust("ec2", account.CAFile)
	if err != nil {
		return nil, err
	}
	return ec2.New(ec2.Options{
		Installation: all.home.Installation, Region: account.Region, Endpoint: account.Endpoint, TLS: trusted,
		AccessKeyID: account.AccessKeyID, SecretAccessKey: account.SecretAccessKey, SessionToken: account.SessionToken,
	})
}

func buildOpenStack(all Clouds, _ string, settings config.Cloud) (cloud.Driver, error) {
	account := settings.OpenStack
	trusted, err := certs.Trust("openstack", account.CAFile)
	if err != nil {
		return nil, err
	}
	return openstack.New(openstack.Options{
		Installation: all.home.Installation, AuthURL: account.AuthURL, Region: account.Region, TLS: trusted,
		Domain: account.Domain, Project: account.Project, Username: account.Username, Password: account.Password,
		ApplicationCredentialID: account.ApplicationCredentialID, ApplicationCredentialSecret: account.ApplicationCredentialSecret,
	})
}
