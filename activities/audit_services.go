package activities

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/loopwright/loopwright/drivers/dmaap"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/pgaas"
	"github.com/loopwright/loopwright/internal/audit"
	"github.com/loopwright/loopwright/internal/fault"
)

func (s *step) auditDatabases(server pgaas.Server) audit.System {
	return audit.System{
		Family: databaseKind, Target: server.Target(), Caveat: "databases that deployments use but did not make are not looked at",
		List: objectsOf(server.List, func(made pgaas.Made) audit.Object {
			database, name := string(made.Database), "database "
			if !made.Exists {
				name = "roles of database "
			}
			unused := func(ctx context.Context) error {
				if err := s.checkUnused(ctx, server, database); !fault.IsPermanent(err) {
					return err
				}
				return errors.New("deployments still use it")
			}
			return audit.Object{
				IDs: []string{made.Owner + " " + database}, Name: name + database, Remnant: !made.Exists,
				Origin: originBy(kv.Service{Owner: made.Owner}.MayBeOf(s.installation)),
				Remove: removal(func(ctx context.Context) error { return server.Drop(ctx, made.Database, made.Owner, unused) }),
			}
		}),
		Records: recordsOf(s, databaseKind, server.Target(), func(_ context.Context, e audit.Entry, _ databaseHandle) (audit.Record, error) {
			return audit.Record{ID: s.ownerOf(e.DeploymentID, e.Incarnation, e.Instance).ID + " " + e.Name, Name: "database " + e.Name}, nil
		}),
	}
}

func (s *step) auditDMaaP(context.Context) (audit.System, error) {
	lister, ok := s.site.DMaaP.(dmaap.Lister)
	if !ok {
		return audit.System{}, errors.New("its driver cannot list topics and feeds")
	}
	target := s.site.DMaaP.Target()
	channels := recordsOf(s, channelKind, target, func(_ context.Context, e audit.Entry, ref dmaap.Ref) (audit.Record, error) {
		return audit.Record{ID: refID(ref), Name: e.Name}, nil
	})
	members := recordsOf(s, memberKind, target, s.memberRecord)
	return audit.System{
		Family: channelKind, Target: target,
		Caveat: "publishers and subscribers carry no mark, so one that has leaked is only found if an abandon left it",
		List: func(ctx context.Context) (objects []audit.Object, err error) {
			all, err := lister.Channels(ctx)
			for _, channel := range all {
				objects = append(append(objects, s.channelObject(channel)), s.memberObjects(channel)...)
			}
			return objects, err
		},
		Records: func(ctx context.Context) ([]audit.Record, error) {
			held, err := channels(ctx)
			if err != nil {
				return nil, err
			}
			joined, err := members(ctx)
			return slices.Concat(held, joined), err
		},
	}, nil
}

// refID is one of a channel's IDs exactly if the ref Matches it.
func refID(ref dmaap.Ref) string {
	switch {
	case ref.ID != "":
		return fmt.Sprintf("%s id %q", ref.Kind, ref.ID)
	case ref.Kind == dmaap.Topic:
		ref.Version = ""
	}
	return fmt.Sprintf("%s name %q %q", ref.Kind, ref.Name, ref.Version)
}

func (s *step) channelObject(c dmaap.Channel) audit.Object {
	byID := dmaap.Ref{Kind: c.Kind, ID: c.ID}
	other := dmaap.Ref{Kind: c.Kind, Name: c.Name, Version: c.Version}
	if c.Kind == dmaap.Topic {
		other.Name = c.ID
	}
	return audit.Object{
		IDs:  []string{refID(byID), refID(dmaap.Ref{Kind: c.Kind, Name: c.Name}), refID(other)},
		Name: fmt.Sprintf("%s %s (id %s)", c.Kind, c.Name, c.ID), Origin: originBy(strings.Contains(c.Description, s.installationMark())),
		Remove: removal(func(ctx context.Context) error {
			found, err := s.findChannels(ctx, byID)
			switch {
			case err != nil || len(found) == 0:
				return err
			case !strings.Contains(found[0].Description, s.installationMark()):
				return errors.New("it is someone else's now")
			case len(found[0].Members) > 0:
				return errors.New("it has publishers or subscribers, which would go with it: remove those first")
			}
			return s.site.DMaaP.Delete(ctx, found[0])
		}),
	}
}

func memberID(channel dmaap.Ref, direction dmaap.Direction, idOrLikeness string) string {
	return fmt.Sprintf("%s %q of %s %q", direction, idOrLikeness, channel.Kind, channel.ID)
}

func (s *step) memberObjects(c dmaap.Channel) (objects []audit.Object) {
	for _, m := range c.Members {
		objects = append(objects, audit.Object{
			IDs:  []string{memberID(c.Ref, m.Direction, m.ID), memberID(c.Ref, m.Direction, s.likeness(m))},
			Name: fmt.Sprintf("%s %s of %s %s", m.Direction, m.ID, c.Kind, c.Name), Detail: "or else someone has added one just like that",
		})
	}
	return objects
}

// memberRecord stands for all lookalikes while the member's id is not known.
func (s *step) memberRecord(ctx context.Context, e audit.Entry, handle membership) (r audit.Record, err error) {
	var id string
	if !e.Abandoned {
		id, err = s.noteOn(ctx, e.Incarnation, e.Resource)
	}
	return audit.Record{ID: memberID(handle.Channel, handle.Direction, cmp.Or(id, handle.Likeness)), Name: e.Name}, err
}
