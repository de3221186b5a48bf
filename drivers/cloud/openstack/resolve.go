package openstack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
)

// named is an image, a flavor, a network or a security group.
type named struct {
	ID       string `json:"id"`
	Name     string `json:"name"`
	Project  string `json:"tenant_id"`
	Status   string `json:"status"`
	Shared   bool   `json:"shared"`
	External bool   `json:"router:external"`
}

// plan has the ids of what a template names.
type plan struct {
	image, flavor    string
	networks, groups []string
}

// plan returns a problem for each key that has one.
func (s *session) plan(ctx context.Context, template cloud.Template) (p plan, problems []error) {
	note := func(key string, errs ...error) {
		for _, err := range errs {
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", key, err))
			}
		}
	}
	var (
		err  error
		errs []error
	)
	p.image, err = s.image(ctx, template.Image)
	note("image", err)
	p.flavor, err = s.flavor(ctx, template.Hardware)
	note("hardware", err)
	p.networks, errs = s.networks(ctx, template.Networks)
	note("networks", errs...)
	p.groups, errs = s.pickEach(ctx, "security group", "security-groups", template.SecurityGroups)
	note("security_groups", errs...)
	if template.PublicAddress {
		_, err = s.pool(ctx, template.AddressPool)
		note("address_pool", err)
	}
	return p, problems
}

// pick finds an id or a name. Of several with one name, the project's own is meant.
func (s *session) pick(kind, wanted string, all []named) (named, error) {
	if i := slices.IndexFunc(all, func(n named) bool { return n.ID == wanted }); i >= 0 {
		return all[i], nil
	}
	found := where(all, func(n named) bool { return wanted != "" && n.Name == wanted })
	if own := where(found, func(n named) bool { return n.Project == s.project }); len(own) > 0 {
		found = own
	}
	switch len(found) {
	case 0:
		return named{}, fault.Permanentf("the project has no %s %q", kind, wanted)
	case 1:
		return found[0], nil
	}
	return named{}, fault.Permanentf("%d %ss are called %q; give the id of one", len(found), kind, wanted)
}

func where[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

func (s *session) pickEach(ctx context.Context, kind, collection string, wanted []string) (ids []string, problems []error) {
	if len(wanted) == 0 {
		return nil, nil
	}
	all, err := list[named](ctx, s.neutron, collection, url.Values{"fields": {"id", "name", "tenant_id"}})
	if err != nil {
		return nil, []error{err}
	}
	for _, name := range wanted {
		found, err := s.pick(kind, name, all)
		ids, problems = append(ids, found.ID), append(problems, err)
	}
	return ids, problems
}

// image reads an id directly, because lists leave out hidden and community images.
func (s *session) image(ctx context.Context, wanted string) (string, error) {
	var found named
	if uuid.Validate(wanted) == nil {
		if err := s.glance.get(ctx, "images/"+url.PathEscape(wanted), &found); err != nil && answer(err).status != http.StatusNotFound {
			return "", err
		}
	}
	if found.ID == "" {
		all, err := list[named](ctx, s.glance, "images", url.Values{"name": {wanted}})
		if err != nil {
			return "", err
		}
		if found, err = s.pick("image", wanted, all); err != nil {
			return "", err
		}
	}
	if found.Status != "active" {
		return "", fault.Permanentf("%q is %s, and not active", wanted, found.Status)
	}
	return found.ID, nil
}

func (s *session) flavor(ctx context.Context, wanted string) (string, error) {
	all, err := list[named](ctx, s.nova, "flavors", nil)
	if err != nil {
		return "", err
	}
	found, err := s.pick("flavor", wanted, all)
	return found.ID, err
}

// networks falls back on the only one that the project can use, as Nova would.
func (s *session) networks(ctx context.Context, wanted []string) ([]string, []error) {
	if len(wanted) > 0 {
		return s.pickEach(ctx, "network", "networks", wanted)
	}
	all, err := list[named](ctx, s.neutron, "networks", nil)
	usable := where(all, func(n named) bool { return n.Shared || n.Project == s.project })
	if err != nil || len(usable) != 1 {
		return nil, []error{cmp.Or(err, fault.Permanentf("the project can use %d networks; name the ones that you want", len(usable)))}
	}
	return []string{usable[0].ID}, nil
}

// pool is the external network that floating IPs come from.
func (s *session) pool(ctx context.Context, wanted string) (string, error) {
	all, err := list[named](ctx, s.neutron, "networks", url.Values{"router:external": {"true"}})
	external := where(all, func(n named) bool { return n.External })
	switch {
	case err != nil:
		return "", err
	case wanted != "":
		found, err := s.pick("external network", wanted, external)
		return found.ID, err
	case len(external) == 0:
		return "", fault.Permanent(errors.New("there is no external network; turn off public_address"))
	case len(external) > 1:
		return "", fault.Permanentf("there are %d external networks; name one", len(external))
	}
	return external[0].ID, nil
}

// zones lists the available ones of Nova or of Cinder.
func (s service) zones(ctx context.Context) (names []string, err error) {
	var reply struct {
		AvailabilityZoneInfo []struct {
			ZoneName  string
			ZoneState struct{ Available bool }
		}
	}
	err = s.get(ctx, "os-availability-zone", &reply)
	for _, zone := range reply.AvailabilityZoneInfo {
		if zone.ZoneState.Available {
			names = append(names, zone.ZoneName)
		}
	}
	return names, err
}
