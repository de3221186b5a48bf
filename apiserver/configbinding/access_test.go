package configbinding_test

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"testing"

	"github.com/hashicorp/consul/api"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/apiserver/configbinding"
	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/drivers/kv/consul"
	"github.com/loopwright/loopwright/internal/database/databasetest"
	"github.com/loopwright/loopwright/internal/store/storetest"
	"github.com/loopwright/loopwright/tests/testbed/consultest"
)

func (s service) expect(status int, name, query string, headers ...string) {
	s.t.Helper()
	for _, route := range []string{"/service_component/", "/service_component_all/", "/dti/"} {
		reply := s.get(route+name+query, headers...)
		assert.Equal(s.t, status, reply.Code, route+name+query)
		assert.Equal(s.t, status == http.StatusOK, strings.Contains(reply.Body.String(), "content"), route+name+query)
	}
}

func TestOnlyComponentsAreServedAndOnlyToTheirTokens(t *testing.T) {
	address := consultest.Start(t)
	store, err := consul.New(consul.Options{Address: address})
	require.NoError(t, err)
	operator, err := api.NewClient(&api.Config{Address: address})
	require.NoError(t, err)
	content := json.RawMessage(`"content"`)
	publish := func(name, owner string) kv.Claim {
		claim := kv.Claim{Name: name, Owner: owner, Confirmed: true}
		require.NoError(t, store.Publish(t.Context(), kv.Component{Claim: claim, Config: content, Extras: map[string]json.RawMessage{"dti": content}}))
		return claim
	}
	tca, edited := publish("tca", "a"), publish("edited", "b")
	for _, key := range []string{"edited", "billing", "billing:dti", "old-ves", "old-ves:dti", "vault/root", "vault/root:dti", "orphan:dti"} {
		_, err := operator.KV().Put(&api.KVPair{Key: key, Value: content}, nil)
		require.NoError(t, err)
	}
	publisher := func(_ context.Context, name string) (string, error) {
		return map[string]string{"edited": "b"}[name], nil
	}

	open := serveWith(t, store, configbinding.Access{Publisher: publisher, Others: []string{"old-*"}})
	for _, name := range []string{"tca", "edited", "old-ves"} {
		open.expect(http.StatusOK, name, "")
	}
	for _, name := range []string{"billing", "billing:dti", "tca:dti", "vault%2Froot", "orphan", "tc"} {
		open.expect(http.StatusNotFound, name, "")
	}

	vault := storetest.Vault(t, databasetest.Open(t))
	closed := serveWith(t, store, configbinding.Access{Publisher: publisher, BearerOf: vault.BearerOf})
	token := vault.BindingToken(tca)
	closed.expect(http.StatusOK, "tca", "?token="+token)
	closed.expect(http.StatusOK, "tca", "", "Authorization", "Bearer "+token)
	closed.expect(http.StatusOK, "edited", "?token="+vault.BindingToken(edited))
	closed.expect(http.StatusUnauthorized, "edited", "?token="+vault.BindingToken(kv.Claim{Name: "edited", Owner: "earlier"}))
	for _, wrong := range []string{"", "a", "a.", token + "0", vault.BindingToken(edited)} {
		closed.expect(http.StatusUnauthorized, "tca", "?token="+wrong)
	}
	for _, name := range []string{"edited", "billing", "absent"} {
		closed.expect(http.StatusUnauthorized, name, "?token="+token)
	}

	require.NoError(t, store.Remove(t.Context(), tca))
	closed.expect(http.StatusNotFound, "tca", "?token="+token)
	publish("tca", "successor")
	closed.expect(http.StatusUnauthorized, "tca", "?token="+token)
}
