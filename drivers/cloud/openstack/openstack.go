// Package openstack provides machines from an OpenStack project. docs/cloud-openstack.md describes it.
package openstack

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/gophercloud/gophercloud/v2/openstack/compute/v2/servers"

	"github.com/loopwright/loopwright/drivers/cloud"
)

// maxInstallationBytes leaves room for both labels in a description, which holds 255.
const maxInstallationBytes = 150

// Options say which project to use, and how to reach it. Nothing comes from the environment.
type Options struct {
	Installation string
	// AuthURL is Keystone's, with or without /v3.
	AuthURL string
	// Region may be left out if the cloud has only one.
	Region string
	// Domain is the name of the user's and the project's. Project is a name or an id.
	Domain, Project    string
	Username, Password string
	// An application credential replaces the four above.
	ApplicationCredentialID, ApplicationCredentialSecret string

	TLS *tls.Config
	// Customize may change a server's options. UserData is plain text at that point.
	// The name, the count, the networks and the labels are set afterwards.
	Customize func(*servers.CreateOpts)
}

// Driver is one installation's view of one project in one region.
type Driver struct {
	options Options
	client  http.Client
	current atomic.Pointer[session]
}

var _ interface {
	cloud.Driver
	cloud.Finisher
	cloud.Lagging
} = (*Driver)(nil)

// New checks the options. It makes no call.
func New(options Options) (*Driver, error) {
	options.AuthURL = strings.TrimSuffix(strings.TrimRight(options.AuthURL, "/"), "/v3") + "/v3"
	if err := options.check(); err != nil {
		return nil, err
	}
	return &Driver{options: options, client: newHTTPClient(options.TLS)}, nil
}

func (o Options) check() error {
	keystone, err := url.Parse(o.AuthURL)
	byApplication := o.ApplicationCredentialID != "" || o.ApplicationCredentialSecret != ""
	switch {
	case o.Installation == "" || len(o.Installation) > maxInstallationBytes:
		return fmt.Errorf("the OpenStack driver needs the name of the installation, in up to %d bytes", maxInstallationBytes)
	case err != nil || (keystone.Scheme != "http" && keystone.Scheme != "https") || keystone.Host == "" || keystone.User != nil || strings.ContainsAny(o.AuthURL, "?#"):
		return errors.New("openstack.auth_url must be an http or https URL, without credentials or a query")
	case strings.HasSuffix(keystone.Path, "/v2.0/v3"):
		return errors.New("openstack.auth_url is that of Keystone v2.0; give that of v3")
	case !byApplication && (o.Username == "" || o.Password == "" || o.Project == ""):
		return errors.New("openstack needs a username, password and project, or an application credential")
	case byApplication && (o.ApplicationCredentialID == "" || o.ApplicationCredentialSecret == ""):
		return errors.New("openstack.application_credential_id and application_credential_secret go together; give both")
	case byApplication && o.Password != "":
		return errors.New("openstack has both a password and an application credential; keep one")
	}
	return nil
}

// Target names Keystone, the project's id and the region.
func (d *Driver) Target(ctx context.Context) (string, error) {
	s, err := d.session(ctx)
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("openstack:%s/%s at %s", s.project, s.region, d.options.AuthURL), nil
}

// VisibilityLag covers a create that is still at work after its caller has given up. What a service
// has answered for it shows at once, but inside it waits up to 60 seconds, by default, for another
// service or a message. This allows for two such waits.
func (*Driver) VisibilityLag() time.Duration { return 2 * time.Minute }
