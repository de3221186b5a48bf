package consul_test

import (
	"fmt"
	"testing"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

func (o operator) register(name, address string, port int) {
	require.NoError(o.t, o.Agent().ServiceRegister(&api.AgentServiceRegistration{Name: name, Address: address, Port: port}))
}

func (o operator) instances(name string) []string {
	services, _, err := o.Catalog().Service(name, "", nil)
	require.NoError(o.t, err)
	var addresses []string
	for _, service := range services {
		addresses = append(addresses, fmt.Sprintf("%s:%d", service.ServiceAddress, service.ServicePort))
	}
	return addresses
}

func TestAnnouncementReplacesOnlyItself(t *testing.T) {
	o := operate(t, consultest.Start(t))
	o.register("config_binding_service", "theirs.example", 1)
	require.NoError(t, o.store.Withdraw(t.Context()))
	for _, port := range []int{9999, 10000, 10000} {
		require.NoError(t, o.store.Announce(t.Context(), "ours.example", port))
	}
	assert.ElementsMatch(t, []string{"theirs.example:1", "ours.example:10000"}, o.instances("config_binding_service"))
	assert.Equal(t, []string{"ours.example:10000"}, o.instances("config-binding-service"))

	require.NoError(t, o.store.Withdraw(t.Context()))
	assert.Equal(t, []string{"theirs.example:1"}, o.instances("config_binding_service"))
	assert.Empty(t, o.instances("config-binding-service"))
	nodes, _, err := o.Catalog().Nodes(nil)
	require.NoError(t, err)
	assert.Len(t, nodes, 1)

	assert.True(t, fault.IsPermanent(o.store.Announce(t.Context(), "", 0)))
}

func TestLocate(t *testing.T) {
	o := operate(t, consultest.Start(t))
	o.register("db", "db.example", 5432)
	o.register("on-the-node", "", 80)
	o.register("six", "::1", 80)
	for name, want := range map[string]string{"db": "db.example:5432", "on-the-node": "127.0.0.1:80", "six": "[::1]:80", "ghost": "", "db?x": ""} {
		address, err := o.store.Locate(t.Context(), name)
		assert.NoError(t, err)
		assert.Equal(t, want, address, name)
	}
}
