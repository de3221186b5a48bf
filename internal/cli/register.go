package cli

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/loopwright/loopwright/internal/apiclient"
	"github.com/loopwright/loopwright/internal/blueprint"
	"github.com/loopwright/loopwright/internal/preview"
	"github.com/loopwright/loopwright/internal/wire"
)

// maxTakenVersions is how many versions that are deleted but still in use a registration steps over.
const maxTakenVersions = 50

// nameOf is a file's name without its ending, and "" for standard input.
func nameOf(file string) string {
	absolute, err := filepath.Abs(file)
	if file == standardInput || err != nil {
		return ""
	}
	name := filepath.Base(absolute)
	if ending := filepath.Ext(name); slices.Contains([]string{".yaml", ".yml", ".json", ".csar", ".zip"}, strings.ToLower(ending)) {
		return strings.TrimSuffix(name, ending)
	}
	return name
}

// inventoryPath leads to a type in Inventory's own API, which alone shows its text and deletes it.
func inventoryPath(typeID string) string { return "/dcae-service-types/" + url.PathEscape(typeID) }

func label(t wire.ServiceType) string { return fmt.Sprintf("%s:%d", t.Name, t.Version) }

// versions returns the active ones of a name, newest first.
func (s *session) versions(ctx context.Context, name string) ([]wire.ServiceType, error) {
	found, _, err := fetch[wire.ServiceType](ctx, s, collection{path: route("service-types"), member: "service_types", query: url.Values{"name": {name}}})
	found = slices.DeleteFunc(found, func(t wire.ServiceType) bool { return t.Name != name })
	slices.SortStableFunc(found, func(a, b wire.ServiceType) int { return cmp.Compare(b.Version, a.Version) })
	return found, err
}

func (s *session) serviceType(ctx context.Context, id string) (t wire.ServiceType, err error) {
	err = s.api.Get(ctx, route("service-types", id), &t)
	return t, err
}

// findType takes an id, a name for its newest version, or NAME:VERSION.
func (s *session) findType(ctx context.Context, reference string) (wire.ServiceType, error) {
	found, err := s.versions(ctx, reference)
	if colon := strings.LastIndex(reference, ":"); err == nil && len(found) == 0 && colon > 0 {
		found, err = s.versions(ctx, reference[:colon])
		found = slices.DeleteFunc(found, func(t wire.ServiceType) bool { return label(t) != reference })
	}
	switch {
	case err != nil:
		return wire.ServiceType{}, err
	case len(found) > 1 && found[0].Version == found[1].Version:
		return wire.ServiceType{}, fmt.Errorf("several service types are %s; give the id of one, such as %s or %s", label(found[0]), found[0].ID, found[1].ID)
	case len(found) > 0:
		return s.serviceType(ctx, found[0].ID)
	}
	t, err := s.serviceType(ctx, reference)
	if apiclient.Status(err) == http.StatusNotFound {
		err = fmt.Errorf("there is no service type %s; see %s", reference, s.suggest("types", "list"))
	}
	return t, err
}

func (s *session) openSource(ctx context.Context, file string) (blueprint.Source, error) {
	return interruptibly(ctx, func() (blueprint.Source, error) { return OpenSource(s.cmd, file) })
}

// register returns the type of that name which is identical to a file, and adds the next version if there is none.
// For a dry run it adds one under a name of its own, so that nobody takes that for the newest version.
func (s *session) register(ctx context.Context, file, name string) (t wire.ServiceType, added bool, err error) {
	source, err := s.openSource(ctx, file)
	if err != nil {
		return t, false, err
	}
	template, err := preview.Pack(source)
	if problems, invalid := errors.AsType[blueprint.Problems](err); invalid {
		return t, false, s.refuse(preview.Verdict{Problems: problems})
	} else if err != nil {
		return t, false, fmt.Errorf("%s: %w", source.File, err)
	}
	t, next, err := s.findIdentical(ctx, name, template)
	if err != nil {
		return t, false, err
	}
	if added = t.ID == ""; added {
		if s.isSet("dry-run") {
			name, next = name+"-dry-run-"+strings.ToLower(rand.Text()[:8]), 1
		}
		if t, err = s.addType(ctx, name, next, template); apiclient.Status(err) == http.StatusUnprocessableEntity {
			return t, false, s.explain(ctx, source, err)
		} else if err != nil {
			return t, false, err
		}
	}
	if !s.isSet("dry-run") {
		s.log.printf("%s service type %s.\n", cmp.Or(when(added, "Registered"), "Using the identical"), label(t))
	}
	t, err = s.serviceType(ctx, t.ID)
	return t, added, err
}

// findIdentical returns the version of a name that has this text, or else the number of the next.
func (s *session) findIdentical(ctx context.Context, name, template string) (identical wire.ServiceType, next int64, err error) {
	versions, err := s.versions(ctx, name)
	if err != nil || len(versions) == 0 {
		return identical, 1, err
	}
	for _, version := range versions {
		var stored struct {
			Template string `json:"blueprintTemplate"`
		}
		// An outside Inventory does not answer here, so nothing is reused of it.
		if err := s.api.Get(ctx, inventoryPath(version.ID), &stored); err != nil && apiclient.Status(err) != http.StatusNotFound {
			return identical, 0, err
		} else if stored.Template == template {
			return version, 0, nil
		}
	}
	return identical, versions[0].Version + 1, nil
}

func (s *session) addType(ctx context.Context, name string, version int64, template string) (t wire.ServiceType, err error) {
	content, notPackage := base64.StdEncoding.DecodeString(template)
	if notPackage != nil {
		content = []byte(template)
	}
	for step := range int64(maxTakenVersions) {
		query := url.Values{"name": {name}, "version": {strconv.FormatInt(version+step, 10)}}
		err = s.api.Do(ctx, http.MethodPost, route("service-types")+"?"+query.Encode(), apiclient.File(content), &t)
		if apiclient.Status(err) != http.StatusConflict {
			break
		}
	}
	return t, err
}

// explain has a refused blueprint validated, which tells its problems under the names of their files.
func (s *session) explain(ctx context.Context, source blueprint.Source, refusal error) error {
	verdict, err := s.previewer().Validate(ctx, preview.Request{Source: source})
	if err != nil || verdict.Valid {
		return refusal
	}
	return s.refuse(verdict)
}

func (s *session) refuse(verdict preview.Verdict) error {
	Report(s.cmd, verdict)
	return ErrReported
}

func (s *session) previewer() preview.Server { return preview.Server{Client: s.api} }
