package apiserver

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/assert"

	"github.com/loopwright/loopwright/drivers/policy/legacy"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/tests/testbed/policytest"
)

func TestCLAMPIsServedOnlyFromTheBuiltInStore(t *testing.T) {
	newFixture(t).expect(http.StatusOK, http.MethodGet, "/policy/pap/v1/pdps", "")

	f := newFixture(t, func(o *Options) { o.Policies = legacy.New(outbound.Endpoint{URL: policytest.Legacy(t, "").URL}) })
	for _, path := range []string{"/policy/pap/v1/pdps", "/policy/api/v1/policytypes", "/pdp/api/listConfig"} {
		assert.Contains(t, f.expect(http.StatusNotFound, http.MethodGet, path, "").Message, "the built-in policy store is off")
	}
}
