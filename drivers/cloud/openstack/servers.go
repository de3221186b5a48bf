package openstack

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"time"

	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
)

type server struct {
	ID        string            `json:"id"`
	Name      string            `json:"name"`
	Status    string            `json:"status"`
	TaskState string            `json:"OS-EXT-STS:task_state"`
	Created   time.Time         `json:"created"`
	Metadata  map[string]string `json:"metadata"`
	Fault     struct {
		Message string `json:"message"`
	} `json:"fault"`
}

// hidden is true of a server in a cell that is down. Nova then knows little but its id.
func (v server) hidden() bool { return v.Status == "UNKNOWN" && v.Name == "" }

func (v server) gone() bool { return v.Status == "DELETED" || v.Status == "SOFT_DELETED" }

func (v server) going() bool { return v.TaskState == "deleting" || v.TaskState == "soft-deleting" }

var errCellDown = errors.New("a cell of Nova is down, and must be back before this can go on")

func hiddenError(id string) error { return fmt.Errorf("server %s is UNKNOWN: %w", id, errCellDown) }

func serverPath(id string) string { return "servers/" + url.PathEscape(id) }

// server reads any server by its id. One that Nova does not know is DELETED, and has no labels.
func (s *session) server(ctx context.Context, id string) (server, error) {
	var reply struct{ Server server }
	err := s.nova.get(ctx, serverPath(id), &reply)
	switch {
	case notFound(err):
		return server{ID: id, Status: "DELETED"}, nil
	case answer(err).status == http.StatusNotFound:
		return server{}, fmt.Errorf("it is not known whether server %s exists: %w", id, answer(err))
	case err != nil:
		return server{}, err
	case reply.Server.ID != id:
		return server{}, fmt.Errorf("the reply from Nova does not describe server %s", id)
	case reply.Server.hidden():
		return server{}, hiddenError(id)
	}
	return reply.Server, nil
}

// search returns a machine's servers, the oldest first. It is cheap, but that it finds none proves nothing.
func (s *session) search(ctx context.Context, id string) ([]server, error) {
	filters := []url.Values{{"name": {"^.*-" + regexp.QuoteMeta(id) + "$"}}}
	if s.microversion >= tagsSince {
		filters = append(filters, url.Values{"tags": {machineTag(id)}}) // for one that has been renamed
	}
	var all []server
	for _, filter := range filters {
		found, err := list[server](ctx, s.nova, "servers/detail", filter)
		if err != nil {
			return nil, err
		}
		all = merge(all, found...)
	}
	return s.own(all, id), nil
}

// survey is like search, but reads the plain list, which alone shows that a cell is
// down. If one is, it returns errCellDown together with the servers that it could see.
func (s *session) survey(ctx context.Context, id string) ([]server, error) {
	all, err := list[server](ctx, s.nova, "servers/detail", nil)
	if i := slices.IndexFunc(all, server.hidden); i >= 0 {
		err = hiddenError(all[i].ID)
	}
	return s.own(all, id), err
}

// own filters a list from Nova. Times are in whole seconds, so Nova's order, newest first, breaks ties.
func (s *session) own(all []server, id string) []server {
	own := slices.DeleteFunc(all, func(v server) bool { return v.gone() || !matches(s.machineIn(v.Metadata), id) })
	slices.Reverse(own)
	slices.SortStableFunc(own, func(a, b server) int { return a.Created.Compare(b.Created) })
	return own
}

// merge puts the servers that are new to a list at its front, where Nova has the newest.
func merge(known []server, more ...server) []server {
	more = slices.DeleteFunc(more, func(v server) bool { return slices.ContainsFunc(known, withID(v.ID)) })
	return slices.Concat(more, known)
}

func withID(id string) func(server) bool { return func(v server) bool { return v.ID == id } }

// deleteServers returns once each is gone. One that cannot be deleted does not keep the others.
func (s *session) deleteServers(ctx context.Context, doomed ...server) error {
	var failures []error
	for _, v := range doomed {
		failures = append(failures, pace.Converge(ctx, func() (string, error) {
			// A deletion that fails on the host leaves the server in ERROR, and is then asked for again.
			err := s.askToDelete(ctx, v)
			if err == nil && !v.gone() {
				v, err = s.server(ctx, v.ID)
			}
			if err != nil || v.gone() {
				return "", err
			}
			return "server " + v.ID + " to be deleted", nil
		}))
	}
	return errors.Join(failures...)
}

func (s *session) askToDelete(ctx context.Context, v server) error {
	if v.gone() || v.going() {
		return nil
	}
	err := s.nova.delete(ctx, serverPath(v.ID))
	if e := answer(err); e.status == http.StatusConflict && e.mentions("locked") {
		return fmt.Errorf("server %s is locked; unlock it to let it go: %w", v.ID, err)
	}
	return unlessBusy(err)
}
