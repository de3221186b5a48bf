package audit_test

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/audit"
)

// inTurn answers with each value once, and then with the last for good.
func inTurn[T any](values ...T) func(context.Context) (T, error) {
	return func(context.Context) (T, error) {
		next := values[0]
		values = values[min(1, len(values)-1):]
		return next, nil
	}
}

type turns func(context.Context) (audit.Turn, error)

func (next turns) Turn(ctx context.Context, _ string) (audit.Turn, error) { return next(ctx) }

func idle() turns { return inTurn(audit.Turn{Last: 1}) }

func TestCompareReportsOnlyWhatNoOperationExplains(t *testing.T) {
	t.Parallel()
	type (
		objects = []audit.Object
		records = []audit.Record
	)
	of := func(origin audit.Origin) objects {
		return objects{{IDs: []string{"a", "alias"}, DeploymentID: "d", Origin: origin}}
	}
	ours, due, left := of(audit.Ours), records{{ID: "a", DeploymentID: "d", Due: true}}, records{{ID: "a", DeploymentID: "d", Abandoned: true}}
	for name, c := range map[string]struct {
		lists   []objects
		records []records
		turns   turns
		want    string
	}{
		"in order":                  {[]objects{ours}, []records{due}, idle(), ""},
		"held under another name":   {[]objects{ours}, []records{{{ID: "alias"}}}, idle(), ""},
		"leaked":                    {[]objects{ours}, []records{nil}, idle(), audit.Leaked},
		"just removed":              {[]objects{ours, nil}, []records{nil}, idle(), ""},
		"recorded again":            {[]objects{ours}, []records{nil, due}, idle(), ""},
		"installed and gone again":  {[]objects{ours}, []records{nil}, inTurn(audit.Turn{Last: 2}, audit.Turn{Last: 4}), ""},
		"someone else's":            {[]objects{of(audit.Foreign)}, []records{left}, idle(), ""},
		"anyone's":                  {[]objects{of(audit.Unknown)}, []records{nil}, idle(), ""},
		"abandoned":                 {[]objects{of(audit.Unknown)}, []records{left}, idle(), audit.Leaked},
		"abandoned and gone":        {[]objects{nil}, []records{left}, idle(), ""},
		"missing":                   {[]objects{nil}, []records{due}, idle(), audit.Missing},
		"only a remnant":            {[]objects{{{IDs: []string{"a"}, Remnant: true}}}, []records{due}, idle(), audit.Missing},
		"just made":                 {[]objects{nil, ours}, []records{due}, idle(), ""},
		"being updated":             {[]objects{nil}, []records{due}, inTurn(audit.Turn{Last: 2, Running: 1}, audit.Turn{Last: 2}), ""},
		"updated during the look":   {[]objects{nil}, []records{due}, inTurn(audit.Turn{Last: 1}, audit.Turn{Last: 2}), ""},
		"only left out of the list": {[]objects{nil}, []records{{{ID: "a", Due: true, Gone: inTurn(false)}}}, idle(), ""},
	} {
		outcome, err := audit.Compare(t.Context(), audit.System{List: inTurn(c.lists...), Records: inTurn(c.records...)}, c.turns, 0)
		require.NoError(t, err, name)
		var got strings.Builder
		for _, f := range outcome.Findings {
			got.WriteString(f.Problem)
		}
		assert.Equal(t, c.want, got.String(), name)
	}
}

// leaky is a system in which no record holds anything, at first.
type leaky struct {
	audit.System
	records []audit.Record
	removed sync.Map
	notes   map[string]error
}

func newLeaky(count int) *leaky {
	s := &leaky{notes: map[string]error{}}
	objects := make([]audit.Object, count)
	for i := range objects {
		id := strconv.Itoa(i)
		objects[i] = audit.Object{IDs: []string{id}, Name: id, Origin: audit.Ours, Remove: func(context.Context) error {
			s.removed.Store(id, true)
			return nil
		}}
	}
	s.List, s.Records = inTurn(objects), func(context.Context) ([]audit.Record, error) { return s.records, nil }
	return s
}

func (s *leaky) compare(t *testing.T) audit.Outcome {
	outcome, err := audit.Compare(t.Context(), s.System, idle(), 0)
	require.NoError(t, err)
	return outcome
}

func (s *leaky) remove(t *testing.T, outcome audit.Outcome, refusal error) (removed []string, err error) {
	err = audit.Removal{
		Allowed: func(context.Context) error { return refusal },
		Note: func(_ context.Context, leak audit.Finding, failure error) error {
			s.notes[leak.Object] = failure
			return nil
		},
	}.Run(t.Context(), s.System, outcome.Findings)
	for id := range s.removed.Range {
		removed = append(removed, fmt.Sprint(id))
	}
	return removed, err
}

func TestRemovalSparesWhatIsWantedAgainOrWasOnlyBorrowed(t *testing.T) {
	t.Parallel()
	s := newLeaky(3)
	s.records = []audit.Record{{ID: "0", Abandoned: true, Borrowed: true}}
	outcome := s.compare(t)
	s.records = append(s.records, audit.Record{ID: "1"})

	held := errors.New("on hold")
	removed, err := s.remove(t, outcome, held)
	require.ErrorIs(t, err, held)
	assert.Empty(t, removed)

	removed, err = s.remove(t, outcome, nil)
	require.NoError(t, err)
	assert.Equal(t, []string{"2"}, removed)
	require.ErrorContains(t, s.notes["0"], "by hand")
	require.ErrorContains(t, s.notes["1"], "into use")
}

func TestACappedAuditNeverLooksClean(t *testing.T) {
	t.Parallel()
	s := newLeaky(10_000)
	outcome := s.compare(t)
	wanted := outcome.Findings[9_999].Key
	outcome.Cap(s.System, map[string]bool{wanted: true})
	require.Len(t, outcome.Findings, 1001)
	assert.Equal(t, wanted, outcome.Findings[0].Key)
	assert.Equal(t, "9000 more", outcome.Findings[1000].Object)
	assert.Equal(t, "9000 findings beyond the first 1000 are left out", outcome.Detail(s.System))

	removed, err := s.remove(t, outcome, nil)
	require.NoError(t, err)
	assert.Len(t, removed, 1000)
	assert.NotContains(t, s.notes, "9000 more")
}
