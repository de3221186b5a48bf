package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
)

// Release deletes the machine's servers, waits for them to go, and removes what they leave.
func (d *Driver) Release(ctx context.Context, ref cloud.Ref) (ended bool, err error) {
	s, err := d.session(ctx)
	if err != nil {
		return false, err
	}
	found, err := s.serversOf(ctx, ref)
	if err := errors.Join(err, s.deleteServers(ctx, found...)); err != nil {
		return false, err
	}
	if err := s.removeParts(ctx, ref.ID, "", nil); err != nil {
		return false, err
	}
	// The end of a duplicate says nothing of the server that ref names.
	return slices.ContainsFunc(found, withID(ref.CloudID)) || (ref.CloudID == "" && len(found) > 0), nil
}

// serversOf returns those that it could see even if it fails. With a CloudID it does
// not read the plain list, so that a down cell holds up only the machines that are in it.
func (s *session) serversOf(ctx context.Context, ref cloud.Ref) ([]server, error) {
	if ref.CloudID == "" {
		return s.survey(ctx, ref.ID)
	}
	found, searchErr := s.search(ctx, ref.ID)
	known, err := s.server(ctx, ref.CloudID)
	if matches(s.machineIn(known.Metadata), ref.ID) {
		found = merge(found, known)
	}
	return found, errors.Join(searchErr, err)
}

// removal is the deleting of a machine's parts.
type removal struct {
	*session
	machine string
	// keptServer is not deleted, even if it has a part that should go.
	keptServer string
}

// removeParts returns once the machine has none but those in keep. One that cannot be removed does not keep the others.
func (s *session) removeParts(ctx context.Context, id, keptServer string, keep []string) error {
	r := removal{s, id, keptServer}
	return pace.Converge(ctx, func() (awaited string, err error) {
		parts, err := s.parts(ctx, id)
		remove := func(kind, partID string, do func() error) {
			if !slices.Contains(keep, partID) {
				awaited = kind + " " + partID + " to go"
				if failure := do(); failure != nil {
					err = errors.Join(err, fmt.Errorf("%s %s: %w", kind, partID, failure))
				}
			}
		}
		for _, f := range parts.floatingIPs {
			remove("floating IP", f.ID, func() error { return r.removeFloatingIP(ctx, f, parts.ports) })
		}
		for _, p := range parts.ports {
			remove("port", p.ID, func() error { return r.removePort(ctx, p) })
		}
		for _, v := range parts.volumes {
			remove("volume", v.ID, func() error { return r.removeVolume(ctx, v) })
		}
		return awaited, err
	})
}

func (r removal) removeFloatingIP(ctx context.Context, f floatingIP, own []port) error {
	if i := slices.IndexFunc(own, func(p port) bool { return p.ID == f.Port }); i >= 0 {
		if _, err := r.endHolder(ctx, own[i].Server); err != nil {
			return err
		}
	} else if f.Port != "" {
		return fmt.Errorf("it has been moved to port %s, which is not this machine's; disassociate it, or clear its description to keep it", f.Port)
	}
	return r.neutron.delete(ctx, "floatingips/"+url.PathEscape(f.ID))
}

func (r removal) removePort(ctx context.Context, p port) error {
	if _, err := r.endHolder(ctx, p.Server); err != nil {
		return err
	}
	return r.neutron.delete(ctx, "ports/"+url.PathEscape(p.ID))
}

func (r removal) removeVolume(ctx context.Context, v volume) error {
	holder, err := r.endHolder(ctx, v.server())
	switch {
	case err != nil:
		return err
	case holder.Status == "SOFT_DELETED" && !holder.going():
		// It would hold the volume until it is reclaimed, which can take days, and cannot be detached from.
		if err := r.nova.post(ctx, serverPath(holder.ID)+"/action", map[string]any{"forceDelete": nil}); !notFound(err) {
			return unlessBusy(err)
		}
		return nil
	case v.Status == "error_deleting":
		return errors.New("it is in error_deleting; ask the cloud's operator to reset its state")
	case v.server() != "" || (v.Status != "available" && v.Status != "error"):
		return nil // it is still being made, detached or deleted
	}
	err = r.cinder.delete(ctx, "volumes/"+url.PathEscape(v.ID))
	if busy(err) && r.stuck(ctx, v) {
		return fmt.Errorf("delete any snapshots of it, and take it out of any group: %w", err)
	}
	return unlessBusy(err)
}

// stuck tells a lasting refusal from a race, since Cinder has one message for both.
func (r removal) stuck(ctx context.Context, v volume) bool {
	now, _ := r.volumes(ctx, r.machine)
	return slices.ContainsFunc(now, func(n volume) bool { return n.ID == v.ID && n.Status == v.Status })
}

// endHolder makes sure that the server which has a part, if any, is gone, and returns it as it was found.
// This also catches a server that the lists left out, or that landed after they were read.
func (r removal) endHolder(ctx context.Context, id string) (server, error) {
	if id == "" {
		return server{}, nil
	}
	holder, err := r.server(ctx, id)
	switch {
	case err != nil || holder.Status == "DELETED":
		return holder, err
	case id == r.keptServer:
		return holder, fmt.Errorf("it is one too many, but server %s is using it; detach it", id)
	case !matches(r.machineIn(holder.Metadata), r.machine):
		return holder, fmt.Errorf("it is attached to server %s, which is not this machine's; detach it", id)
	}
	return holder, r.deleteServers(ctx, holder)
}
