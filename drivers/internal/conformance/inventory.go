package conformance

import (
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/fault"
)

// Inventory checks an implementation of inventory.Inventory. The suite plays
// Inventory's other clients through db, whose records the driver must reach.
func Inventory(t *testing.T, open func(t *testing.T, db *database.DB) inventory.Inventory) {
	for name, check := range map[string]func(inventorySuite, *testing.T){
		"answers and names itself":           inventorySuite.answers,
		"returns blueprints":                 inventorySuite.blueprints,
		"adds and replaces types":            inventorySuite.addsTypes,
		"lists active types":                 inventorySuite.listsTypes,
		"registers and leaves nothing":       inventorySuite.lifeCycle,
		"takes any text as an id":            inventorySuite.oddIDs,
		"leaves the rows of others alone":    inventorySuite.othersRows,
		"refuses a type that cannot be used": inventorySuite.unusableType,
		"a repeat works after deactivation":  inventorySuite.repeat,
		"moves its own row to another type":  inventorySuite.otherType,
		"finds and corrects edits":           inventorySuite.corrections,
		"lists an owner's rows":              inventorySuite.listsRows,
		"adopts and disowns a row":           inventorySuite.adoption,
	} {
		t.Run(name, func(t *testing.T) {
			s := inventorySuite{db: databasetest.Open(t)}
			s.Inventory = open(t, s.db)
			s.ours = inventory.Registration{ServiceID: "loop-1", TypeID: s.addType(t, "tca"), Owner: strings.Repeat("a", 32)}
			check(s, t)
		})
	}
}

type inventorySuite struct {
	inventory.Inventory
	db   *database.DB
	ours inventory.Registration
}

func (s inventorySuite) addType(t *testing.T, name string) (id string) {
	require.NoError(t, s.db.Update(t.Context(), func(q database.Querier) error {
		added, err := catalog.PutType(t.Context(), q, catalog.TypeSpec{Name: name, Owner: "ops", Blueprint: "# <é>\r\n"})
		id = added.ID
		return err
	}))
	return id
}

func (s inventorySuite) deactivateType(t *testing.T) {
	require.NoError(t, s.db.Update(t.Context(), func(q database.Querier) error {
		return catalog.DeactivateType(t.Context(), q, s.ours.TypeID)
	}))
}

func (s inventorySuite) services(t *testing.T) []catalog.Service {
	page, err := catalog.ListServices(t.Context(), s.db.Reader(), catalog.ServiceFilter{}, 0)
	require.NoError(t, err)
	return page.Items
}

func (s inventorySuite) taken(t *testing.T, r inventory.Registration) bool {
	taken, err := s.Taken(t.Context(), r)
	require.NoError(t, err)
	return taken
}

func (s inventorySuite) answers(t *testing.T) {
	assert.NoError(t, s.Ping(t.Context()))
	assert.NotEmpty(t, s.Target())
}

func (s inventorySuite) blueprints(t *testing.T) {
	for _, deactivated := range []bool{false, true} {
		if deactivated {
			s.deactivateType(t)
		}
		blueprint, err := s.Blueprint(t.Context(), s.ours.TypeID)
		require.NoError(t, err)
		assert.Equal(t, inventory.Blueprint{TypeID: s.ours.TypeID, TypeName: "tca", Template: "# <é>\r\n", Deactivated: deactivated}, blueprint)
	}
	for _, id := range []string{"unknown", "", "..", s.ours.TypeID + "?x", s.ours.TypeID + "/"} {
		_, err := s.Blueprint(t.Context(), id)
		assert.ErrorIs(t, err, inventory.ErrNotFound, id)
	}
}

func (s inventorySuite) active(t *testing.T, name string) (found []inventory.Blueprint) {
	for blueprint, err := range s.ActiveTypes(t.Context(), name) {
		require.NoError(t, err)
		found = append(found, blueprint)
	}
	return found
}

func (s inventorySuite) addsTypes(t *testing.T) {
	first, err := s.AddType(t.Context(), "mux", 2, "old")
	require.NoError(t, err)
	s.ours.TypeID, err = s.AddType(t.Context(), "mux", 2, "new")
	require.NoError(t, err)
	assert.Equal(t, first, s.ours.TypeID)

	require.NoError(t, s.Register(t.Context(), s.ours))
	_, err = s.AddType(t.Context(), "mux", 2, "newer")
	assert.ErrorIs(t, err, inventory.ErrInUse)
	assert.True(t, fault.IsPermanent(err))
	assert.Equal(t, []inventory.Blueprint{{TypeID: first, TypeName: "mux", Version: 2, Template: "new"}}, s.active(t, "mux"))
}

func (s inventorySuite) listsTypes(t *testing.T) {
	const name, versions = "a&b *", catalog.PageSize + 2
	var want []inventory.Blueprint
	for version := range int64(versions) {
		template := strconv.FormatInt(version, 10)
		id, err := s.AddType(t.Context(), name, version, template)
		require.NoError(t, err)
		want = append(want, inventory.Blueprint{TypeID: id, TypeName: name, Version: version, Template: template})
	}
	s.addType(t, "a&b c")
	s.deactivateType(t)

	assert.ElementsMatch(t, want, s.active(t, name), "a star is no wildcard")
	assert.Empty(t, s.active(t, "tca"))
	all := s.active(t, "")
	require.Len(t, all, versions+1)
	assert.Equal(t, "a&b c", all[0].TypeName)
}

func (s inventorySuite) lifeCycle(t *testing.T) {
	assert.False(t, s.taken(t, s.ours))
	require.NoError(t, s.Register(t.Context(), s.ours))
	assert.False(t, s.taken(t, s.ours), "our own row does not take the id")

	services := s.services(t)
	require.Len(t, services, 1)
	assert.Equal(t, s.ours.ServiceID, services[0].ID)
	assert.Equal(t, s.ours.TypeID, services[0].TypeID)
	assert.Equal(t, &s.ours.ServiceID, services[0].DeploymentRef)
	require.Len(t, services[0].Components, 1)
	assert.Contains(t, services[0].Components[0].ID, s.ours.Owner)

	for range 2 {
		require.NoError(t, s.Deregister(t.Context(), s.ours))
		assert.Empty(t, s.services(t))
	}
}

func (s inventorySuite) oddIDs(t *testing.T) {
	for _, s.ours.ServiceID = range []string{"a/b", "a b+c", "a?b#c", "100%", "%2F", "../x", "a;b", "größe", "o'; --"} {
		s.lifeCycle(t)
	}
}

func (s inventorySuite) othersRows(t *testing.T) {
	theirs := s.ours
	theirs.Owner = strings.Repeat("b", 32)
	byAnotherLoopwright := func() { require.NoError(t, s.Register(t.Context(), theirs)) }
	byAnotherClient := func() {
		require.NoError(t, s.db.Update(t.Context(), func(q database.Querier) error {
			_, err := catalog.PutService(t.Context(), q, s.ours.ServiceID, catalog.ServiceSpec{
				TypeID: s.ours.TypeID, Components: []catalog.ComponentSpec{{ID: "/components/dummy"}},
			})
			return err
		}))
	}
	for _, write := range []func(){byAnotherLoopwright, byAnotherClient} {
		write()
		before := s.services(t)
		assert.True(t, s.taken(t, s.ours))
		err := s.Register(t.Context(), s.ours)
		assert.True(t, fault.IsPermanent(err), err)
		assert.NoError(t, s.Deregister(t.Context(), s.ours))
		assert.Equal(t, before, s.services(t))
	}
}

func (s inventorySuite) unusableType(t *testing.T) {
	s.deactivateType(t)
	for _, s.ours.TypeID = range []string{s.ours.TypeID, "unknown"} {
		err := s.Register(t.Context(), s.ours)
		assert.ErrorContains(t, err, s.ours.TypeID)
		assert.True(t, fault.IsPermanent(err))
		assert.Empty(t, s.services(t))
	}
}

func (s inventorySuite) repeat(t *testing.T) {
	require.NoError(t, s.Register(t.Context(), s.ours))
	before := s.services(t)
	s.deactivateType(t)
	require.NoError(t, s.Register(t.Context(), s.ours))
	assert.Equal(t, before, s.services(t))
}

func (s inventorySuite) otherType(t *testing.T) {
	require.NoError(t, s.Register(t.Context(), s.ours))
	s.ours.TypeID = s.addType(t, "ves")
	s.lifeCycle(t)
}
