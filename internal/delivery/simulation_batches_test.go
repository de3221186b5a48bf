package delivery

import (
	"errors"
	"maps"
	"slices"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/fault"
)

var errNoReply = errors.New("no reply")

func (s *simulation) claim() {
	s.running = slices.DeleteFunc(s.running, func(id int64) bool {
		return !slices.ContainsFunc(s.moves, func(m move) bool { return m.batch == id })
	})
	begin := map[Kind]func(int64){Look: s.beginLooks, Search: s.beginSearches, Write: s.beginWrites, Script: s.beginScripts}
	for _, batch := range s.take(s.running...) {
		s.note("claim %v", batch)
		s.running = append(s.running, batch.ID)
		s.later(batch.ID, func() { begin[batch.Kind](batch.ID) })
	}
}

// lose gives a batch up. Either its worker is dead, or it goes on unaware.
func (s *simulation) lose(batch int64) {
	s.running = slices.DeleteFunc(s.running, func(id int64) bool { return id == batch })
	dead := s.random.IntN(2) == 0
	s.note("lose %d, dead: %t", batch, dead)
	s.moves = slices.DeleteFunc(s.moves, func(m move) bool { return dead && m.batch == batch })
}

func (s *simulation) beginLooks(batch int64) {
	ids, err := s.Subjects(s.t.Context(), batch)
	require.NoError(s.t, err)
	for _, id := range ids {
		s.later(batch, func() {
			sighting := s.sight(id)
			if s.fails() {
				sighting = Sighting{ID: id, Err: errNoReply}
			}
			s.note("%d sees %s as %.4s, %v", batch, id, sighting.Policy.Digest(), sighting.Err)
			s.later(batch, func() {
				_, err := s.Looked(s.t.Context(), batch, []Sighting{sighting})
				require.NoError(s.t, err)
				s.note("%d looked at %s", batch, id)
			})
		})
	}
}

func (s *simulation) beginSearches(batch int64) {
	queries, err := s.Queries(s.t.Context(), batch)
	require.NoError(s.t, err)
	for _, query := range queries {
		finding := Finding{ID: query.ID, PolicyIDs: s.matching(query.Filter)}
		if s.fails() {
			finding = Finding{ID: query.ID, Err: errNoReply}
		}
		s.later(batch, func() {
			s.note("%d found %.4v", batch, finding)
			require.NoError(s.t, s.Searched(s.t.Context(), batch, []Finding{finding}))
		})
	}
}

func (s *simulation) beginWrites(batch int64) {
	for _, parcel := range s.parcels(Batch{ID: batch}) {
		s.note("%d is to write %.4v to %s", batch, parcel.Wanted, parcel.Name)
		s.later(batch, func() {
			receipt := Receipt{Claim: parcel.Claim, Written: parcel.Wanted, Err: errNoReply}
			if s.fails() {
				s.late = append(s.late, func() { _ = s.land(parcel) })
			} else {
				receipt.Err = s.land(parcel)
			}
			s.later(batch, func() {
				s.note("%d wrote to %s: %v", batch, parcel.Name, receipt.Err)
				require.NoError(s.t, s.Written(s.t.Context(), batch, []Receipt{receipt}))
			})
		})
	}
}

// land keeps to the contract of kv.PolicyWriter.
func (s *simulation) land(parcel Parcel) error {
	switch c := s.components[parcel.Name]; {
	case c == nil:
		return fault.Permanent(kv.ErrNotPublished)
	case maps.Equal(c.keys, parcel.Wanted):
	case c.written.After(parcel.Time):
		return fault.Permanent(kv.ErrSuperseded)
	default:
		s.note("%.4v lands at %s", parcel.Wanted, parcel.Name)
		c.keys, c.written = parcel.Wanted, parcel.Time
	}
	return nil
}

func (s *simulation) beginScripts(batch int64) {
	calls, err := s.Calls(s.t.Context(), batch)
	require.NoError(s.t, err)
	for _, call := range calls {
		c := s.components[call.Name]
		s.later(batch, func() {
			report := Report{Call: call, Replicas: map[string]error{"a": nil, "b": nil}}
			for _, replica := range []string{"a", "b"} {
				if !call.Due(replica) {
					continue
				}
				// A script that fails may have had its effect. The last attempt succeeds.
				failed := replica == "b" && s.fails() && s.failures[call.Name] < usual.ScriptAttempts-1
				if failed {
					s.failures[call.Name]++
					report.Replicas[replica] = errNoReply
				}
				if !failed || s.random.IntN(2) == 0 {
					s.note("%d tells %s/%s %.4v", batch, call.Name, replica, call.Held)
					c.replicas[replica] = call.Held
				}
			}
			s.later(batch, func() {
				s.note("%d called %s: %v", batch, call.Name, report.Replicas)
				require.NoError(s.t, s.Called(s.t.Context(), batch, []Report{report}))
			})
		})
	}
}
