package inventory_test

import (
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database/databasetest"
)

// BenchmarkLists reads from 100,000 services of 100 types.
func BenchmarkLists(b *testing.B) {
	db := databasetest.Open(b)
	_, err := db.Exec(b.Context(), `
		CREATE TEMPORARY TABLE numbers AS
			WITH RECURSIVE up (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM up WHERE n < 99999) SELECT n FROM up;
		INSERT INTO service_types (id, name, name_bytes, version, owner, created_micros, lists, blueprint)
			SELECT 't' || n, 't' || n, '', 1, 'ops', n, '{}', 'a: b' FROM numbers WHERE n < 100;
		INSERT INTO services SELECT 's' || n, 't' || (n % 100), 'v', 'vFW', 'vfw', 'east', NULL, n, n FROM numbers;
		INSERT INTO service_components VALUES ('c', 'collector', 'DCAEController', 0, 0, 0);
		INSERT INTO service_component_links SELECT id, 'c' FROM services`)
	require.NoError(b, err)
	router := newRouter(db)

	for _, target := range []string{
		services, services + "?offset=99975", services + "?typeId=t7", services + "?vnfType=vfw&vnfLocation=east",
		services + "?componentType=collector", "/dcae-services-groupby/type", "/dcae-services-groupby/vnfType", types + "?typeName=t7",
	} {
		b.Run(strings.TrimPrefix(target, "/"), func(b *testing.B) {
			for b.Loop() {
				reply := httptest.NewRecorder()
				router.ServeHTTP(reply, httptest.NewRequestWithContext(b.Context(), http.MethodGet, target, nil))
				require.Equal(b, http.StatusOK, reply.Code)
			}
		})
	}
}
