package e2e_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/wire"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/workflows"
)

// auditedBlueprint has two components, of which the one that is connected to is in the service catalog.
const auditedBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:relationshipplugin?version=1.1.0"]
inputs:
  name: {type: string}
  note: {type: string, default: first}
node_templates:
  back:
    type: dcae.nodes.ContainerizedServiceComponent
    properties:
      service_component_type: back
      service_component_name_override: {concat: [{get_input: name}, -back]}
      image: test/probe:1
      docker_config: {ports: ["8080:0"], envs: {NOTE: {get_input: note}}, healthcheck: {type: http, endpoint: /healthz}}
  front:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: dcae.relationships.component_connected_to, target: back}]
    properties:
      service_component_type: front
      service_component_name_override: {concat: [{get_input: name}, -front]}
      image: test/probe:1
      docker_config: {ports: ["8080:0"], healthcheck: {type: http, endpoint: /healthz}}
`

const auditedMachine = `
tosca_definitions_version: cloudify_dsl_1_3
imports: [https://www.getcloudify.org/spec/cloudify/4.5.5/types.yaml]
node_templates:
  host: {type: cloudify.nodes.Compute, properties: {cloud: lab, template: small}}
`

type auditSite struct {
	*harness.Server
	t *testing.T
}

func (s auditSite) begin(body string) wire.Audit {
	s.t.Helper()
	return harness.Decode[wire.Audit](s.t, harness.Do(s.t, http.MethodPost, s.URL("/api/v1/audits"), body), http.StatusAccepted)
}

func (s auditSite) await(a wire.Audit) wire.Audit {
	s.t.Helper()
	harness.Until(s.t, "the audit is over", func() bool {
		a = harness.Get[wire.Audit](s.t, a.StatusURL)
		return a.Status != "processing"
	})
	return a
}

func (s auditSite) audit(body string) wire.Audit {
	s.t.Helper()
	a := s.await(s.begin(body))
	require.Equal(s.t, "succeeded", a.Status, "%+v", a)
	return a
}

func (s auditSite) statusOf(operationID string) string {
	s.t.Helper()
	status := harness.Get[wire.OperationDetail](s.t, s.URL("/api/v1/operations/"+operationID)).Operation.Status
	require.NotEmpty(s.t, status)
	return status
}

// tamper changes the store behind the server's back.
func (s auditSite) tamper(statements ...string) {
	s.t.Helper()
	db, err := database.OpenAsIs(filepath.Join(s.DataDir(), "loopwright.db"))
	require.NoError(s.t, err)
	defer db.Close()
	for _, statement := range statements {
		_, err := db.Exec(s.t.Context(), statement)
		require.NoError(s.t, err, statement)
	}
}

// forget makes leaks of all that a deployment has, as the restore of an older backup would.
func (s auditSite) forget(id string) {
	s.t.Helper()
	s.tamper(`DELETE FROM machines WHERE deployment_id = '`+id+`'`,
		`DELETE FROM resources WHERE incarnation = (SELECT incarnation FROM deployments WHERE id = '`+id+`')`,
		`DELETE FROM deployments WHERE id = '`+id+`'`)
}

var generatedName = regexp.MustCompile(`^(Folder|machine|subscriber|topic \S+|feed \S+) .*`)

// findingsOf has a line for each, without the parts of names that differ from run to run.
func findingsOf(a wire.Audit) (lines []string) {
	for _, f := range a.Findings {
		if f.Removed {
			f.Problem = "removed"
		}
		lines = append(lines, fmt.Sprintf("%s: %s %s [%s]", f.System, f.Problem, generatedName.ReplaceAllString(f.Object, "$1"), f.DeploymentID))
	}
	return lines
}

func systemsOf(a wire.Audit) map[string]string {
	systems := map[string]string{}
	for _, system := range a.Systems {
		systems[system.Name] = fmt.Sprint(system.Status, " ", system.Objects)
	}
	return systems
}

func TestAudit(t *testing.T) {
	t.Parallel()
	// With no pause between an audit's two looks, only its logic keeps operations from showing.
	s := auditSite{serve(t, "operations: {start_grace: 100ms, visibility_lag: 0s}\nclouds: {lab: {driver: local, templates: {small: {}}}}"), t}
	typeID := s.RegisterType(auditedBlueprint)
	for _, o := range []harness.Operation{
		s.Install("kept", typeID, harness.Inputs{"name": "kept"}), s.Install("lost", typeID, harness.Inputs{"name": "lost"}),
		s.Install("box", s.RegisterType(auditedMachine), nil),
	} {
		s.Succeeds(o)
	}
	clean := s.audit("")
	assert.Empty(t, clean.Findings)
	assert.Equal(t, map[string]string{
		"local processes": "checked 4", "key-value store": "checked 4", "service catalog": "checked 2", "Inventory": "checked 3",
		"cloud lab": "checked 1", "shares and capacity": "checked 0", "software and containers on machines": "skipped 0",
	}, systemsOf(clean))

	s.sparesWhatOperationsWorkOn(typeID)
	s.removesLeaks()
	s.findsLosses()
}

func (s auditSite) sparesWhatOperationsWorkOn(typeID string) {
	during := func(operationID string) {
		harness.UntilAtOnce(s.t, "the operation is over", func() bool {
			require.Empty(s.t, s.audit(`{"remove": true}`).Findings)
			status := s.statusOf(operationID)
			require.NotEqual(s.t, "failed", status)
			return status == "succeeded"
		})
	}
	during(s.Install("busy", typeID, harness.Inputs{"name": "busy"}).ID())
	update := harness.Do(s.t, http.MethodPost, s.URL("/api/v1/deployments/busy/update"), `{"inputs": {"note": "second"}}`)
	during(harness.Decode[wire.Accepted](s.t, update, http.StatusAccepted).Operation.ID)
	during(s.Uninstall("busy").ID())
}

func (s auditSite) removesLeaks() {
	s.forget("lost")
	s.forget("box")
	found := s.audit("")
	leaks := []string{
		"Inventory: leaked service box [box]", "Inventory: leaked service lost [lost]", "cloud lab: leaked machine []",
		"key-value store: leaked keys of lost-back []", "key-value store: leaked keys of lost-front []",
		"local processes: leaked Folder [lost]", "local processes: leaked Folder [lost]", "service catalog: leaked service lost-back []",
	}
	require.Equal(s.t, leaks, findingsOf(found))

	leaks[0] = "Inventory: removed service box [box]"
	assert.Equal(s.t, leaks, findingsOf(s.audit(`{"remove": true, "only": ["`+found.Findings[0].Key+`"]}`)))
	assert.Len(s.t, s.Processes(), 5, "four components and a machine")

	removal := s.audit(`{"remove": true}`)
	require.Len(s.t, removal.Findings, len(leaks)-1)
	for _, f := range removal.Findings {
		assert.True(s.t, f.Removed, "%+v", f)
	}
	assert.Len(s.t, s.Processes(), 2)
	assert.Equal(s.t, 1, s.Services())
	assert.Equal(s.t, http.StatusNotFound, configStatus(s.t, s.Server, "lost-back"))
	assert.Equal(s.t, http.StatusOK, configStatus(s.t, s.Server, "kept-back"))
	assert.Empty(s.t, s.audit("").Findings)
	harness.CheckHistory(s.t, "audit-success", harness.History(s.t, s.DialTemporal(), workflows.AuditID(removal.ID), ""), "lost-back")
}

func (s auditSite) findsLosses() {
	require.Equal(s.t, http.StatusOK, harness.Do(s.t, http.MethodDelete, s.URL("/dcae-services/kept"), "").Status)
	// A key that was written again by hand has lost its mark, but is not lost.
	s.tamper(`DELETE FROM kv_entries WHERE component = 'kept-back'`, `UPDATE kv_entries SET flags = 0`, `DELETE FROM kv_services`)
	folders := filepath.Join(s.DataDir(), "processes")
	require.NoError(s.t, os.Rename(folders, folders+".away"))
	require.NoError(s.t, os.Mkdir(folders, 0o700))
	assert.Equal(s.t, []string{
		"Inventory: missing service kept [kept]", "key-value store: missing keys of kept-back [kept]",
		"local processes: missing component back #0 [kept]", "local processes: missing component front #0 [kept]",
		"service catalog: missing service of back [kept]",
	}, findingsOf(s.audit(`{"remove": true}`)))
}

func TestAuditEndsWhateverHappens(t *testing.T) {
	t.Parallel()
	s := auditSite{harness.New(t, loopwright(t), harness.Options{Config: withImages(t, "")}), t}
	launch := func() {
		s.Launch("serve", "--pools", "workflows")
		harness.Until(t, "the server is ready", func() bool {
			reply, err := harness.Try(t, http.MethodGet, s.URL("/readyz"), "")
			return err == nil && reply.Status == http.StatusOK
		})
	}
	launch()
	crashed := s.begin("")
	s.Kill()
	launch()

	temporal, terminated := s.DialTemporal(), s.begin("")
	harness.Until(t, "the audit is terminated", func() bool {
		harness.Get[wire.Audit](t, terminated.StatusURL)
		return temporal.TerminateWorkflow(t.Context(), workflows.AuditID(terminated.ID), "", "by a test") == nil
	})
	assert.Equal(t, "its workflow ended early in Temporal: terminated", s.await(terminated).Cause)

	crashed = s.await(crashed)
	assert.Equal(t, "failed", crashed.Status)
	assert.Equal(t, "not checked: local processes", crashed.Cause)
	assert.Contains(t, crashed.Systems, wire.AuditedSystem{
		Name: "local processes", Status: "failed", Detail: "no worker of pool runtime took it up: start one, and audit again",
	})
	harness.CheckHistory(t, "audit-failure", harness.History(t, temporal, workflows.AuditID(crashed.ID), ""))
}
