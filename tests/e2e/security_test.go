package e2e_test

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/pem"
	"fmt"
	"io"
	"maps"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/tests/harness"
)

// secured is a server with TLS and a caller of each role, made with the program's own commands.
type secured struct {
	*harness.Server
	t      *testing.T
	dir    string
	caFile string
	trust  *tls.Config
	// headers holds the Authorization of each role.
	headers map[string]string
}

func newSecured(t *testing.T, more string) *secured {
	s := &secured{t: t, dir: t.TempDir(), headers: map[string]string{}}
	s.issue()
	hash, err := s.command("\ufeffpä:ss\r\n", nil, "auth", "hash-password")
	require.NoError(t, err, hash)
	s.headers["operator"] = "Basic " + base64.StdEncoding.EncodeToString([]byte("clamp:pä:ss"))
	config := fmt.Sprintf("tls: {cert_file: %q, key_file: %q, ca_file: %q}\nauth:\n  users: {clamp: {password_hash: %q, role: operator}}\n  tokens:\n",
		filepath.Join(s.dir, "cert.pem"), filepath.Join(s.dir, "key.pem"), s.caFile, strings.TrimSpace(hash))
	var tokens strings.Builder
	for _, role := range []string{"viewer", "admin"} {
		printed, err := s.command("", nil, "auth", "new-token")
		require.NoError(t, err, printed)
		var token string
		_, err = fmt.Sscanf(printed, "token: %s\nsha256: %s\n", &token, &hash)
		require.NoError(t, err)
		s.headers[role] = "Bearer " + token
		fmt.Fprintf(&tokens, "    %s: {sha256: %q, role: %[1]s}\n", role, hash)
	}
	s.Server = harness.New(t, loopwright(t), harness.Options{Config: withImages(t, config+tokens.String()+more)})
	return s
}

// issue writes a new certificate from the same authority.
func (s *secured) issue() *x509.Certificate {
	bundle, err := certs.Derive(filepath.Join(s.dir, "ca"), []byte(strings.Repeat("seed", 8)), []string{"localhost", "127.0.0.1"})
	require.NoError(s.t, err)
	key, err := x509.MarshalPKCS8PrivateKey(bundle.Certificate.PrivateKey)
	require.NoError(s.t, err)
	s.write("key.pem", pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}))
	s.write("cert.pem", pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: bundle.Certificate.Certificate[0]}))
	s.caFile = bundle.CAFile
	s.trust, err = certs.Trust("test", s.caFile)
	require.NoError(s.t, err)
	return bundle.Certificate.Leaf
}

func (s *secured) write(name string, content []byte) {
	require.NoError(s.t, os.WriteFile(filepath.Join(s.dir, name), content, 0o600))
}

func (s *secured) command(input string, env []string, args ...string) (string, error) {
	command := exec.CommandContext(s.t.Context(), loopwright(s.t), args...)
	command.Stdin, command.Env = strings.NewReader(input), append([]string{}, env...)
	output, err := command.CombinedOutput()
	return string(output), err
}

// as calls under a name that api.allowed_hosts does not list. The status is 0 if nothing answers.
func (s *secured) as(role, method, url, body string) harness.Reply {
	if strings.HasPrefix(url, "/") {
		url = "https://" + s.API + url
	}
	request, err := http.NewRequestWithContext(s.t.Context(), method, url, strings.NewReader(body))
	require.NoError(s.t, err)
	request.Host = "loopwright.example.svc"
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Authorization", s.headers[role])
	client := http.Client{Timeout: harness.Patience, Transport: &http.Transport{TLSClientConfig: s.trust, DisableKeepAlives: true}}
	response, err := client.Do(request)
	if err != nil {
		return harness.Reply{Body: err.Error()}
	}
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(s.t, err)
	return harness.Reply{Status: response.StatusCode, Header: response.Header, Body: string(content)}
}

func TestASecuredServer(t *testing.T) {
	t.Parallel()
	s := newSecured(t, "config_binding: {components_use_tls: true}")
	s.Launch("serve", "--cbs-listen", "off")
	harness.Until(t, "the server is ready", func() bool { return s.as("none", http.MethodGet, "/readyz", "").Status == http.StatusOK })
	_, err := harness.Try(t, http.MethodGet, "http://"+s.CBS+"/healthcheck", "")
	require.Error(t, err, "config binding over HTTP is off")

	const planted = "planted-7f3a"
	ids := s.installWithSecret(planted)
	s.walkRoutes(ids, planted)
	s.checkWebUI()
	s.checkCommands()
	s.checkTLS()
	s.Stop()
	assert.Regexp(t, `install accepted.*by=user:clamp`, s.Output())
	for _, header := range s.headers {
		assert.NotContains(t, s.Output(), strings.Fields(header)[1])
	}
}

// installWithSecret puts a secret into the vault, a blueprint and a deployment, and returns the ids that lead to them.
func (s *secured) installWithSecret(secret string) []string {
	t := s.t
	harness.Decode[any](t, s.as("admin", http.MethodPut, "/api/v1/secrets/loop", `{"value": "`+secret+`"}`), http.StatusOK)
	source := strings.NewReplacer("default: none", "default: "+secret, "me: {get_attr", "kept: {get_secret: loop}\n        me: {get_attr").Replace(blueprint)
	body := harness.JSON(t, map[string]string{"owner": "test", "typeName": "tca.yaml", "blueprintTemplate": source})
	typeID := harness.Decode[struct{ TypeID string }](t, s.as("admin", http.MethodPost, "/dcae-service-types", body), http.StatusOK).TypeID
	plan := s.as("operator", http.MethodPost, "/api/v1/plan", `{"service_type_id": "`+typeID+`"}`)
	assert.Equal(t, http.StatusOK, plan.Status, plan.Body)
	assert.NotContains(t, plan.Body, secret)

	install := harness.Decode[harness.Operation](t, s.as("operator", http.MethodPut, "/dcae-deployments/loop", harness.Order(t, typeID, nil)), http.StatusAccepted)
	assert.Equal(t, "https://loopwright.example.svc/dcae-deployments/loop", install.Links.Self)
	harness.Until(t, "the install is over", func() bool {
		return !strings.Contains(s.as("operator", http.MethodGet, "/dcae-deployments/loop/operation/"+install.ID(), "").Body, `"status":"processing"`)
	})
	shown := s.as("viewer", http.MethodGet, "/api/v1/operations/"+install.ID(), "").Body
	for _, member := range []string{`"status":"succeeded"`, `"requested_by":"user:clamp"`, `"workflow_url":"https://`} {
		assert.Contains(t, shown, member)
	}
	return []string{"loop", typeID, install.ID()}
}

// walkRoutes tries every route that the program describes, in every role.
func (s *secured) walkRoutes(ids []string, secret string) {
	t, parameter := s.t, regexp.MustCompile(`\{\w+\}`)
	description := harness.Decode[struct{ Paths map[string]map[string]any }](t, s.as("viewer", http.MethodGet, "/openapi.json", ""), http.StatusOK)
	byRole := map[any][]string{}
	for path, item := range description.Paths {
		maps.DeleteFunc(item, func(key string, _ any) bool { return key == "parameters" || key == "summary" || key == "description" })
		for method, operation := range item {
			method, needed, allowed := strings.ToUpper(method), operation.(map[string]any)["x-role"], false
			byRole[needed] = append(byRole[needed], method+" "+path)
			for _, role := range []string{"none", "viewer", "operator", "admin"} {
				allowed = allowed || role == needed
				reply := s.as(role, method, parameter.ReplaceAllString(path, "absent"), "")
				require.NotZero(t, reply.Status, reply.Body)
				assert.Equal(t, !allowed, reply.Status == http.StatusUnauthorized || reply.Status == http.StatusForbidden, "%s %s as %s", method, path, role)
			}
		}
		for _, id := range ids {
			assert.NotContains(t, s.as("viewer", http.MethodGet, parameter.ReplaceAllString(path, id), "").Body, secret, path)
		}
	}
	assert.ElementsMatch(t, []string{"GET /healthcheck", "GET /livez", "GET /readyz", "GET /console", "GET /console/{folder}/{file}"}, byRole["none"])
	assert.Contains(t, byRole["viewer"], "GET /metrics")
	assert.Subset(t, byRole["admin"], []string{"POST /api/v1/restore/confirm", "POST /dcae-service-types", "POST /api/v1/service-types", "PUT /api/v1/secrets/{name}"})
}

func (s *secured) checkWebUI() {
	workflows := "https://" + s.UI + "/api/v1/namespaces/default/workflows"
	assert.Equal(s.t, http.StatusUnauthorized, s.as("none", http.MethodGet, workflows, "").Status)
	assert.Equal(s.t, http.StatusOK, s.as("viewer", http.MethodGet, workflows, "").Status)
	assert.Equal(s.t, http.StatusForbidden, s.as("operator", http.MethodPost, workflows+"/absent/terminate", "{}").Status)
	assert.Equal(s.t, http.StatusNotFound, s.as("admin", http.MethodPost, workflows+"/absent/terminate", "{}").Status)
}

func (s *secured) checkCommands() {
	env := []string{"LOOPWRIGHT_CA_FILE=" + s.caFile, "LOOPWRIGHT_TOKEN=" + strings.Fields(s.headers["viewer"])[1]}
	output, err := s.command(blueprint, env, "validate", "--server", "https://"+s.API, "-")
	require.NoError(s.t, err, output)
	output, err = s.command(blueprint, env[:1], "validate", "--server", "https://"+s.API, "-")
	require.Error(s.t, err)
	assert.Contains(s.t, output, "set LOOPWRIGHT_TOKEN")
}

func (s *secured) checkTLS() {
	served := func(address string, maxVersion uint16) []byte {
		dialer := tls.Dialer{Config: &tls.Config{RootCAs: s.trust.RootCAs, MinVersion: tls.VersionTLS10, MaxVersion: maxVersion}}
		connection, err := dialer.DialContext(s.t.Context(), "tcp", address)
		if err != nil {
			return nil
		}
		defer connection.Close()
		return connection.(*tls.Conn).ConnectionState().PeerCertificates[0].Raw
	}
	renewed := s.issue().Raw
	for _, address := range []string{s.API, s.UI} {
		assert.Equal(s.t, renewed, served(address, tls.VersionTLS12))
		assert.Nil(s.t, served(address, tls.VersionTLS11))
	}
	s.write("key.pem", []byte("half written"))
	assert.Equal(s.t, renewed, served(s.API, tls.VersionTLS13))
}

func TestTheDemoRunsWithTLSAndAuthentication(t *testing.T) {
	t.Parallel()
	s := newSecured(t, "")
	s.Launch("demo", "--exit")
	require.Zero(t, s.Wait())
	assert.Contains(t, s.Output(), "https://"+s.API)
}
