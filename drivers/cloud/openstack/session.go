package openstack

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/gophercloud/gophercloud/v2"
	"github.com/gophercloud/gophercloud/v2/openstack/identity/v3/tokens"
	"github.com/gophercloud/gophercloud/v2/openstack/utils"

	"github.com/loopwright/loopwright/internal/fault"
)

// These are microversions of Nova's API, after the "2.".
const (
	tagsSince      = 52
	downCellsSince = 69
)

var projectID = regexp.MustCompile(`^[0-9a-f]{32}$`)

// session is a project that has let us in. It renews its token when that is refused.
type session struct {
	installation    string
	project, region string
	microversion    int

	nova, neutron, cinder, glance service
}

// session logs in at the first use. Callers that race each do so, and none waits for another.
func (d *Driver) session(ctx context.Context) (*session, error) {
	if s := d.current.Load(); s != nil {
		return s, nil
	}
	s, err := d.logIn(ctx)
	if err == nil {
		d.current.Store(s)
	}
	return s, err
}

func (d *Driver) logIn(ctx context.Context) (*session, error) {
	first, err := d.authenticate(ctx)
	if err != nil {
		return nil, err
	}
	provider := newProvider(d.client)
	provider.SetToken(first.token)
	provider.ReauthFunc = func(ctx context.Context) error {
		next, err := d.authenticate(ctx)
		if err != nil {
			return err
		}
		if next.Project.ID != first.Project.ID {
			d.current.Store(nil)
			return fmt.Errorf("the credentials are now for project %s, and no longer for %s", next.Project.ID, first.Project.ID)
		}
		provider.SetToken(next.token)
		return nil
	}

	s := &session{installation: d.options.Installation, project: first.Project.ID}
	if s.region, err = first.region(d.options.Region); err != nil {
		return nil, err
	}
	s.nova = newService("Nova", provider, first.endpoint(s.region, "", "compute"))
	s.neutron = newService("Neutron", provider, first.endpoint(s.region, "/v2.0", "network"))
	s.cinder = newService("Cinder", provider, first.endpoint(s.region, "", "volumev3", "block-storage"))
	s.glance = newService("Glance", provider, first.endpoint(s.region, "/v2", "image"))
	if err := s.negotiate(ctx); err != nil {
		return nil, err
	}
	return s, nil
}

// grant is what Keystone gives for good credentials.
type grant struct {
	token   string
	Project tokens.Project        `json:"project"`
	Catalog []tokens.CatalogEntry `json:"catalog"`
}

func (d *Driver) authenticate(ctx context.Context) (g grant, err error) {
	identity := newService(keystone, newProvider(d.client), d.options.AuthURL+"/")
	result := tokens.Create(ctx, identity.client, d.options.credentials())
	if result.Err != nil {
		return g, identity.explain(result.Err)
	}
	g.token = result.Header.Get("X-Subject-Token")
	if err := result.ExtractInto(&g); err != nil || g.token == "" || g.Project.ID == "" {
		return g, fault.Permanentf("the reply has no token for a project; check openstack.auth_url and openstack.project")
	}
	return g, nil
}

func (o Options) credentials() *gophercloud.AuthOptions {
	if o.ApplicationCredentialID != "" {
		return &gophercloud.AuthOptions{ApplicationCredentialID: o.ApplicationCredentialID, ApplicationCredentialSecret: o.ApplicationCredentialSecret}
	}
	credentials := &gophercloud.AuthOptions{Username: o.Username, Password: o.Password, DomainName: o.Domain}
	if o.Domain == "" {
		credentials.DomainID = "default"
	}
	if projectID.MatchString(o.Project) {
		credentials.TenantID = o.Project
	} else {
		credentials.TenantName = o.Project
	}
	return credentials
}

func (g grant) publicEndpoints(serviceType string) (found []tokens.Endpoint) {
	for _, entry := range g.Catalog {
		for _, endpoint := range entry.Endpoints {
			if entry.Type == serviceType && endpoint.Interface == "public" {
				endpoint.RegionID = cmp.Or(endpoint.RegionID, endpoint.Region)
				found = append(found, endpoint)
			}
		}
	}
	return found
}

func (g grant) region(wanted string) (string, error) {
	var regions []string
	for _, endpoint := range g.publicEndpoints("compute") {
		regions = append(regions, endpoint.RegionID)
	}
	regions = slices.Compact(slices.Sorted(slices.Values(regions)))
	switch {
	case len(regions) == 0:
		return "", fault.Permanentf("the catalog has no public endpoint for Nova; check openstack.auth_url and openstack.project")
	case slices.Contains(regions, wanted):
		return wanted, nil
	case wanted == "" && len(regions) == 1:
		return regions[0], nil
	}
	return "", fault.Permanentf("openstack.region is %q, and must be one of %s", wanted, strings.Join(regions, ", "))
}

// endpoint is "" if the region lacks the service. Catalogs differ in whether they include the version.
func (g grant) endpoint(region, version string, serviceTypes ...string) string {
	for _, serviceType := range serviceTypes {
		for _, endpoint := range g.publicEndpoints(serviceType) {
			if endpoint.RegionID == region {
				return strings.TrimSuffix(strings.TrimRight(endpoint.URL, "/"), version) + version + "/"
			}
		}
	}
	return ""
}

// negotiate picks the newest microversion that is of use. The library's own discovery
// hides failures, so one bad moment would leave the session blind to down cells.
func (s *session) negotiate(ctx context.Context) error {
	root, err := utils.BaseVersionedEndpoint(s.nova.client.Endpoint)
	if err != nil {
		return fault.Permanentf("the catalog's endpoint for Nova is no URL: %w", err)
	}
	var reply struct {
		Version struct{ Version string }
	}
	err = newService("Nova", s.nova.client.ProviderClient, root).get(ctx, "", &reply)
	if err != nil && !fault.IsPermanent(err) {
		return err
	}
	// A cloud that has no microversions, or does not tell, gets the base version.
	if major, minor, err := utils.ParseMicroversion(reply.Version.Version); err == nil && major == 2 {
		s.microversion = min(minor, downCellsSince)
		s.nova.client.Type, s.nova.client.Microversion = "compute", fmt.Sprintf("2.%d", s.microversion)
	}
	return nil
}
