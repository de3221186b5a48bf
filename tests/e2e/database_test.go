package e2e_test

import (
	"crypto/rsa"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
)

const databaseBlueprint = `
tosca_definitions_version: cloudify_dsl_1_3
imports: ["plugin:k8splugin?version=3.4.2", "plugin:pgaas?version=1.3.0", "plugin:sshkeyshare?version=1.2.0"]
inputs:
  server: {type: string, default: db.example}
  reader: {type: string, default: ""}
  database: {type: string}
  existing: {type: boolean, default: false}
  initial: {type: string, default: ""}
  envs: {default: {}}
node_templates:
  keys: {type: dcaegen2.nodes.ssh.keypair}
  cluster:
    type: dcae.nodes.pgaas.cluster
    properties: {writerfqdn: {get_input: server}, readerfqdn: {get_input: reader}, initialpassword: {get_input: initial}}
    relationships: [{type: dcae.relationships.pgaas_cluster_uses_sshkeypair, target: keys}]
  db:
    type: dcae.nodes.pgaas.database
    properties: {name: {get_input: database}, use_existing: {get_input: existing}}
    relationships: [{type: dcae.relationships.database_runson_pgaas_cluster, target: cluster}]
  app:
    type: dcae.nodes.ContainerizedServiceComponent
    relationships: [{type: dcae.relationships.application_uses_pgaas_database, target: db}]
    properties:
      service_component_type: app
      image: test/probe:1
      docker_config: {healthcheck: {type: http, endpoint: /healthz}}
      application_config:
        admin: {get_attribute: [db, admin]}
        user: {get_attribute: [db, user]}
        viewer: {get_attribute: [db, viewer]}
        public: {get_attribute: [keys, public]}
        private: {get_attribute: [cluster, base64private]}
        postgres: {get_attribute: [cluster, postgrespswd]}
    interfaces:
      cloudify.interfaces.lifecycle:
        start: {inputs: {ports: ["8080:0"], envs: {get_input: envs}}}
`

const cloudifyKey = "the old controller's private key"

type databaseLogin struct{ Database, Host, Port, User, Password string }

// databaseGrant is what the component is given.
type databaseGrant struct {
	Admin, User, Viewer       databaseLogin
	Public, Private, Postgres string
}

type databaseSite struct {
	*harness.Server
	postgres *postgrestest.Server
	typeID   string
}

func TestDatabases(t *testing.T) {
	t.Parallel()
	postgres := postgrestest.Start(t)
	server := serve(t, fmt.Sprintf(`postgres: {servers: {db.example: {address: %q, password: %s, reader: "replica.example:6432", cloudify_key: %s}}}`,
		postgres.Address, postgres.Password, base64.StdEncoding.EncodeToString([]byte(cloudifyKey))))
	s := databaseSite{server, postgres, server.RegisterType(databaseBlueprint)}

	// They share the server, which reports to this test, so they are not subtests.
	s.refusesWhatItCannotServe(t)
	s.handsOutWorkingSecrets(t)
	s.rollsBack(t)
	s.keepsADatabaseWhileItIsUsed(t)
	s.neverDropsWhatCloudifyMade(t)
	requireNothingLeft(t, server, server)
}

func (s databaseSite) grant(t *testing.T, id string) databaseGrant {
	return harness.Get[databaseGrant](t, "http://"+s.CBS+"/service_component/"+s.Deployment(id).Components[0].Name)
}

func (s databaseSite) run(t *testing.T, login databaseLogin, statement string) error {
	return s.postgres.Try(t, login.Database, login.User, login.Password, statement)
}

func (s databaseSite) refusesWhatItCannotServe(t *testing.T) {
	reply := harness.Do(t, http.MethodPut, s.URL("/dcae-deployments/refused"),
		harness.Order(t, s.typeID, harness.Inputs{"server": "other.example", "database": "a; b"}))
	assert.Equal(t, http.StatusBadRequest, reply.Status)
	assert.Contains(t, reply.Body, "add postgres.servers.other.example to the configuration")
	assert.Contains(t, reply.Body, "name must be a letter followed by")
}

func (s databaseSite) handsOutWorkingSecrets(t *testing.T) {
	install := s.KillAt(s.Install("shop", s.typeID, harness.Inputs{"database": "shop"}), "Create database shop")
	assert.Empty(t, s.Succeeds(install).Warnings)
	got := s.grant(t, "shop")
	assert.Equal(t, databaseLogin{"shop", "db.example", "5432", "shop_admin", got.Admin.Password}, got.Admin)
	assert.Equal(t, databaseLogin{"shop", "replica.example", "6432", "shop_viewer", got.Viewer.Password}, got.Viewer)
	require.NoError(t, s.run(t, got.Admin, `CREATE TABLE orders (n serial)`))
	require.NoError(t, s.run(t, got.User, `INSERT INTO orders DEFAULT VALUES`))
	require.NoError(t, s.run(t, got.Viewer, `TABLE orders`))

	encoded, err := base64.StdEncoding.DecodeString(got.Private)
	require.NoError(t, err)
	private, err := ssh.ParseRawPrivateKey(encoded)
	require.NoError(t, err)
	assert.Equal(t, 2048, private.(*rsa.PrivateKey).N.BitLen())
	public, err := ssh.NewPublicKey(private.(*rsa.PrivateKey).Public())
	require.NoError(t, err)
	assert.Equal(t, string(ssh.MarshalAuthorizedKey(public)), got.Public+"\n")
	assert.Equal(t, fmt.Sprintf("%x", sha256.Sum256(append([]byte("postgres"), encoded...))), got.Postgres)

	places := map[string]string{
		"the output": s.Output(), "the events": strings.Join(s.Events(install), "\n"), "PostgreSQL's log": s.postgres.Log(),
		"the deployment": harness.Do(t, http.MethodGet, s.URL("/api/v1/deployments/shop"), "").Body,
	}
	for _, name := range []string{"loopwright.db", "loopwright.db-wal", "temporal.db", "temporal.db-wal"} {
		content, err := os.ReadFile(filepath.Join(s.DataDir(), name))
		require.NoError(t, err)
		places[name] = string(content)
	}
	for place, content := range places {
		for i, secret := range []string{got.Admin.Password, got.User.Password, got.Viewer.Password, got.Postgres, got.Private[100:160], s.postgres.Password} {
			assert.Zero(t, strings.Count(content, secret), "secret %d is in %s", i, place)
		}
	}

	s.Succeeds(s.Uninstall("shop"))
	assert.Empty(t, s.postgres.Objects(t, ""))
}

func (s databaseSite) rollsBack(t *testing.T) {
	crash := s.Install("crash", s.typeID, harness.Inputs{"database": "crash", "envs": map[string]string{"CRASH": "1"}})
	assert.Contains(t, s.Fails(crash), "exit status 3")
	assert.Contains(t, s.Events(crash), "Drop database crash")
	assert.Contains(t, s.Fails(s.Install("early", s.typeID, harness.Inputs{"database": "early", "existing": true})), "db.example has no database early")
	assert.Contains(t, s.Fails(s.Install("guess", s.typeID, harness.Inputs{"database": "guess", "initial": "a-guess"})), "correct initialpassword")
	assert.Empty(t, s.postgres.Objects(t, ""))
}

func (s databaseSite) keepsADatabaseWhileItIsUsed(t *testing.T) {
	s.Succeeds(s.Install("maker", s.typeID, harness.Inputs{"database": "shared"}))
	s.Succeeds(s.Install("guest", s.typeID, harness.Inputs{"database": "shared", "existing": true, "reader": "near.example", "initial": s.postgres.Password}))
	guest := s.grant(t, "guest")
	assert.Equal(t, s.grant(t, "maker").Admin, guest.Admin)
	assert.Equal(t, "near.example", guest.Viewer.Host)
	assert.Equal(t, s.postgres.Password, guest.Postgres)
	assert.Contains(t, fmt.Sprint(s.Succeeds(s.Install("second", s.typeID, harness.Inputs{"database": "shared"})).Warnings), "was there already")
	s.Succeeds(s.Uninstall("second"))

	uninstall := s.Uninstall("maker")
	assert.Contains(t, s.Fails(uninstall), "still used by guest,")
	require.NoError(t, s.run(t, guest.Admin, `SELECT`))
	s.Succeeds(s.Uninstall("guest"))
	harness.Until(t, "the maker is gone", func() bool {
		return harness.Do(t, http.MethodGet, uninstall.Links.Self, "").Status == http.StatusNotFound
	})
	assert.Empty(t, s.postgres.Objects(t, ""))
}

func (s databaseSite) neverDropsWhatCloudifyMade(t *testing.T) {
	for _, login := range []string{"old_admin", "old_user", "old_viewer"} {
		s.postgres.Exec(t, fmt.Sprintf(`CREATE USER %s PASSWORD '%x'`, login, sha256.Sum256([]byte(login+cloudifyKey))))
	}
	s.postgres.Exec(t, `CREATE DATABASE old OWNER old_admin`, `CREATE DATABASE strange`)
	before := s.postgres.Objects(t, "")

	s.Succeeds(s.Install("old", s.typeID, harness.Inputs{"database": "old"}))
	require.NoError(t, s.run(t, s.grant(t, "old").User, `SELECT`))
	s.Succeeds(s.Uninstall("old"))
	assert.Regexp(t, "strange_admin cannot log in.*set cloudify_key", s.Fails(s.Install("strange", s.typeID, harness.Inputs{"database": "strange"})))
	assert.Equal(t, before, s.postgres.Objects(t, ""))
}
