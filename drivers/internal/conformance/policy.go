package conformance

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/internal/fault"
)

// PolicySource is an empty engine, with the means to fill it.
type PolicySource struct {
	policy.Engine
	Put    func(id, configJSON string)
	Delete func(id string)
	// CannotList is set if no filter ever matches.
	CannotList bool
}

// Policy checks an implementation of policy.Engine.
func Policy(t *testing.T, open func(*testing.T) PolicySource) {
	for name, check := range map[string]func(PolicySource, *testing.T){
		"the newest version wins":           PolicySource.newestWins,
		"config arrives as it was written":  PolicySource.configIntact,
		"only the id asked for answers":     PolicySource.exactID,
		"an absent policy is not found":     PolicySource.absent,
		"filters follow the one rule":       PolicySource.filters,
		"a bad filter is a permanent error": PolicySource.badFilter,
	} {
		t.Run(name, func(t *testing.T) { check(open(t), t) })
	}
}

// config checks what every body must have, and returns its config.
func (s PolicySource) config(t *testing.T, id string) string {
	t.Helper()
	p, err := s.Latest(t.Context(), id)
	require.NoError(t, err)
	var body struct {
		Name    string          `json:"policyName"`
		Version string          `json:"policyVersion"`
		Config  json.RawMessage `json:"config"`
	}
	require.NoError(t, json.Unmarshal(p.Body, &body))
	assert.Equal(t, id, p.ID)
	assert.NotEmpty(t, body.Version)
	assert.Equal(t, id+"."+strings.ReplaceAll(body.Version, ".", "-")+".xml", body.Name)
	return string(body.Config)
}

func (s PolicySource) newestWins(t *testing.T) {
	for n := range 12 {
		s.Put("DCAE.Config_cpu", fmt.Sprintf(`{"limit":%d}`, n))
	}
	assert.JSONEq(t, `{"limit":11}`, s.config(t, "DCAE.Config_cpu"))
}

func (s PolicySource) configIntact(t *testing.T) {
	const written = `{"z":12345678901234567890,"a":[1.10,1e3,null],"m":{"y":"größe","b":""}}`
	s.Put("p", written)
	assert.Equal(t, written, s.config(t, "p")) //nolint:testifylint // order and digits matter here
}

func (s PolicySource) exactID(t *testing.T) {
	ids := []string{"x.a", "xya", "X.A", "x.a_1", "x.a.2", "x.*", "x(a", `x\a`, "a/b c+d", "rules.xml", "rules.3.xml", "größe", "o'%"}
	for n, id := range ids {
		for version := range n + 1 {
			s.Put(id, fmt.Sprintf(`{"n":%d,"version":%d}`, n, version))
		}
	}
	for n, id := range ids {
		assert.JSONEq(t, fmt.Sprintf(`{"n":%d,"version":%d}`, n, n), s.config(t, id), id)
	}
}

func (s PolicySource) absent(t *testing.T) {
	s.Put("a_1", `{"n":1}`)
	s.Put("gone", `{"n":1}`)
	s.Delete("gone")
	for _, id := range []string{"never", "gone", "a", ".*", ""} {
		_, err := s.Latest(t.Context(), id)
		assert.ErrorIs(t, err, policy.ErrNotFound, id)
	}
}

func (s PolicySource) filters(t *testing.T) {
	for _, id := range []string{"DCAE.Config_b", "DCAE.Config_a_1", "DCAE.Config_a", "SO.Config_a", "(x)y"} {
		s.Put(id, `{"n":1}`)
		s.Put(id, `{"n":2}`)
	}
	for _, test := range []struct {
		filter policy.Filter
		want   []string
	}{
		{policy.Filter{PolicyName: "DCAE.Config_.*", ONAPName: "DCAE"}, []string{"DCAE.Config_a", "DCAE.Config_a_1", "DCAE.Config_b"}},
		{policy.Filter{PolicyName: "DCAE.Config_a"}, []string{"DCAE.Config_a"}},
		{policy.Filter{PolicyName: `^DCAE\.Config_b$|(?i)so\..*`}, []string{"DCAE.Config_b", "SO.Config_a"}},
		{policy.Filter{PolicyName: `SO\.Config_a\.2\.xml`, Unique: true}, []string{"SO.Config_a"}},
		{policy.Filter{PolicyName: `SO\.Config_a\.1\.xml`}, nil},
		{policy.Filter{PolicyName: "(x)y"}, []string{"(x)y"}},
		{policy.Filter{PolicyName: "nothing"}, nil},
		{policy.Filter{ONAPName: "SO"}, nil},
	} {
		found, err := s.Matching(t.Context(), test.filter)
		require.NoError(t, err)
		var ids []string
		for _, p := range found {
			ids = append(ids, p.ID)
			latest, err := s.Latest(t.Context(), p.ID)
			require.NoError(t, err)
			assert.Equal(t, latest, p)
		}
		if s.CannotList {
			test.want = nil
		}
		assert.Equal(t, test.want, ids, "%+v", test.filter)
	}
}

func (s PolicySource) badFilter(t *testing.T) {
	_, err := s.Matching(t.Context(), policy.Filter{PolicyName: "("})
	assert.ErrorContains(t, err, "policyName")
	assert.True(t, fault.IsPermanent(err))
}
