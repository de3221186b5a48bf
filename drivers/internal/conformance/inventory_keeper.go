package conformance

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/drivers/drift"
	"github.com/loopwright/loopwright/drivers/inventory"
	"github.com/loopwright/loopwright/internal/catalog"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/fault"
)

func (s inventorySuite) put(t *testing.T, spec catalog.ServiceSpec) {
	require.NoError(t, s.db.Update(t.Context(), func(q database.Querier) error {
		_, err := catalog.PutService(t.Context(), q, s.ours.ServiceID, spec)
		return err
	}))
}

func (s inventorySuite) row(t *testing.T) catalog.ServiceSpec {
	services := s.services(t)
	require.Len(t, services, 1)
	return services[0].Spec()
}

func (s inventorySuite) inspect(t *testing.T) []drift.Finding {
	findings, err := s.Inspect(t.Context(), s.ours)
	require.NoError(t, err)
	return findings
}

func (s inventorySuite) registered(t *testing.T) []inventory.Registration {
	rows, err := s.Registered(t.Context(), s.ours.Owner)
	require.NoError(t, err)
	return rows
}

func (s inventorySuite) corrections(t *testing.T) {
	assert.Equal(t, []drift.Finding{{Object: "Inventory service loop-1", Problem: drift.Missing, Detail: "it is not in Inventory"}}, s.inspect(t))
	require.NoError(t, s.Register(t.Context(), s.ours))
	registered := s.row(t)

	edited := registered
	edited.TypeID, edited.VNFID, edited.DeploymentRef = s.addType(t, "ves"), "by hand", nil
	s.put(t, edited)
	assert.Equal(t, []drift.Finding{{Object: "Inventory service loop-1", Problem: drift.Edited, Detail: "it differs in deploymentRef, typeId, vnfId"}}, s.inspect(t))
	require.NoError(t, s.Register(t.Context(), s.ours))
	assert.Equal(t, registered, s.row(t))
	assert.Empty(t, s.inspect(t))
}

func (s inventorySuite) listsRows(t *testing.T) {
	assert.Empty(t, s.registered(t))
	require.NoError(t, s.Register(t.Context(), inventory.Registration{ServiceID: "theirs", TypeID: s.ours.TypeID, Owner: strings.Repeat("b", 32)}))
	var want []inventory.Registration
	for i := range catalog.PageSize + 2 {
		s.ours.ServiceID = fmt.Sprintf("loop-%02d", i)
		require.NoError(t, s.Register(t.Context(), s.ours))
		want = append(want, s.ours)
	}
	assert.Equal(t, want, s.registered(t))
}

func (s inventorySuite) adoption(t *testing.T) {
	handlers := catalog.ServiceSpec{
		TypeID: s.ours.TypeID, VNFID: "vnf-7", VNFType: "vFW", VNFLocation: "east",
		Components: []catalog.ComponentSpec{{ID: "/components/dummy", Type: "dummy_component", Source: "DCAEController"}},
	}
	s.put(t, handlers)
	s.ours.TypeID = s.addType(t, "ves")
	for _, write := range []func(context.Context, inventory.Registration) error{s.Adopt, s.Adopt, s.Register} {
		require.NoError(t, write(t.Context(), s.ours))
		assert.Empty(t, s.inspect(t))
		assert.Equal(t, []inventory.Registration{s.ours}, s.registered(t))
	}
	rival := s.ours
	rival.Owner = strings.Repeat("b", 32)
	assert.True(t, fault.IsPermanent(s.Adopt(t.Context(), rival)))
	require.NoError(t, s.Disown(t.Context(), rival))
	assert.False(t, s.taken(t, s.ours))

	handlers.TypeID = s.ours.TypeID
	for range 2 {
		require.NoError(t, s.Disown(t.Context(), s.ours))
		assert.Equal(t, handlers, s.row(t))
	}

	require.NoError(t, s.Adopt(t.Context(), s.ours))
	require.NoError(t, s.Deregister(t.Context(), s.ours))
	require.NoError(t, s.Disown(t.Context(), s.ours))
	assert.Empty(t, s.services(t))

	require.NoError(t, s.Adopt(t.Context(), s.ours))
	require.NoError(t, s.Disown(t.Context(), s.ours))
	assert.Equal(t, handlers.Components, s.row(t).Components, "a row that was absent is left as the handler would write it")
}
