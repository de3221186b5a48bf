package preview_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func asJSON(t *testing.T, value any) string {
	encoded, err := json.Marshal(value)
	require.NoError(t, err)
	return string(encoded)
}

func TestRunTimeValuesAreMaskedOrForeseen(t *testing.T) {
	const source = header + `      application_config:
        token: {concat: ["Bearer ", {get_secret: token}]}
        password: {get_attribute: [db, admin, password]}
        host: {get_attribute: [db, admin, host]}
        database: {get_attribute: [db, name]}
        me: {get_attribute: [SELF, service_component_name]}
      docker_config: {ports: ["80:0"], envs: {TOKEN: {get_secret: token}, MODE: fast}}
    relationships: [{type: cloudify.relationships.depends_on, target: db}]
  db: {type: dcae.nodes.pgaas.database, properties: {name: webdb, writerfqdn: pg.example.org}}
`
	shown := planOf(t, plainCluster(t, true), source, "given: x")
	require.Len(t, shown.Nodes, 2, lines(shown.Problems))
	assert.Equal(t, []string{"Create database webdb"}, shown.Nodes[0].Steps)
	assert.Equal(t, []string{"token"}, shown.Secrets)
	web := shown.Nodes[1]
	assert.Contains(t, asJSON(t, web.Properties), `"password":{"get_attribute":["db","admin","password"]}`)

	component := web.Components[0]
	assert.JSONEq(t, `{"token": "Bearer ********", "password": "********", "host": "(db.admin.host at run time)",
		"database": "webdb", "me": "`+component.Name+`"}`, string(component.Configuration))
	objects := asJSON(t, component.Objects)
	assert.Contains(t, objects, `{"name":"MODE","value":"fast"}`)
	assert.Contains(t, objects, `{"name":"TOKEN","valueFrom":{"secretKeyRef"`)

	assert.Regexp(t, `(?s)1\. db .*2\. web \(.*; after db\).*- Start web.*token: Bearer \*{8}.*kind: Deployment`, shown.Text())
	assert.Equal(t, shown, planOf(t, plainCluster(t, true), source, "given: x"), "plans are stable")
}

func TestAnAssumedSiteListsWhatItLacks(t *testing.T) {
	shown := planOf(t, plainCluster(t, true), needy, "given: x")
	require.True(t, shown.Valid, lines(shown.Problems))
	assert.Equal(t, 5, strings.Count(lines(shown.Warnings), "(a plain site would refuse it)"), lines(shown.Warnings))
	assert.Contains(t, asJSON(t, shown.Nodes[0].Components[0].Objects), `"path":"/srv/data"`)

	refused := planOf(t, plainCluster(t, false), needy, "given: x")
	assert.Len(t, refused.Problems, 5)
	assert.Empty(t, refused.Nodes)
}

func TestAComponentThatCannotBeRenderedStillPlans(t *testing.T) {
	for port, warning := range map[string]string{
		`{get_input: given}`:            `^b:13:31: .*ports\[0\] must be .*\(an install would be refused\)$`,
		`{get_attribute: [SELF, port]}`: `^b:8:3: node web: its objects are not shown, since they depend on values that only exist at run time`,
	} {
		shown := planOf(t, plainCluster(t, true), header+`      docker_config: {ports: [{concat: ["80:", `+port+`]}]}`, "given: x")
		require.True(t, shown.Valid)
		assert.Regexp(t, warning, lines(shown.Warnings))
		assert.JSONEq(t, "{}", string(shown.Nodes[0].Components[0].Configuration))
		assert.Empty(t, shown.Nodes[0].Components[0].Objects)
	}
}

func TestAPlanNeedsItsInputs(t *testing.T) {
	assert.Equal(t, `b:4:3: input "given" is required`, lines(planOf(t, plainCluster(t, true), header, "").Problems))
}

func TestAHugePlanIsCutShort(t *testing.T) {
	source := header + "      application_config: {padding: " + strings.Repeat("x", 1<<20) + "}\n    instances: {deploy: 34}"
	shown := planOf(t, plainCluster(t, true), source, "given: x")
	components := shown.Nodes[0].Components
	require.Len(t, components, 34)
	assert.NotEmpty(t, components[0].Objects)
	assert.NotEmpty(t, components[33].Name)
	assert.Empty(t, components[33].Configuration)
	assert.Contains(t, lines(shown.Warnings), "passes the limit of 32 MiB")
}
