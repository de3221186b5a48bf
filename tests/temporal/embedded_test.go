package temporal_test

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
	"github.com/loopwright/loopwright/tests/harness"
	"github.com/loopwright/loopwright/tests/testbed/postgrestest"
	"github.com/loopwright/loopwright/tests/testbed/temporaltest"
)

func TestTheEmbeddedServerServesWorkersOverMutualTLS(t *testing.T) {
	t.Parallel()
	files := temporaltest.NewCertificates(t)
	cluster := harness.NewCluster(t, loopwright(t), harness.ClusterOptions{Postgres: postgrestest.Start(t, "log_statement=none")})
	shared := cluster.Config
	cluster.Config += fmt.Sprintf("tls: {cert_file: %q, key_file: %q, client_ca_file: %q}\n", files.ServerCert, files.ServerKey, files.CA)
	host := cluster.NewAPI()
	host.Launch()
	awaitOutput(t, host.Server, "msg=ready")

	cluster.Config = shared + harness.TemporalConfig(config.Temporal{
		Address: host.Temporal, TLS: &config.TemporalTLS{CAFile: files.CA, CertFile: files.ClientCert, KeyFile: files.ClientKey},
	})
	api := cluster.AddAPI()
	cluster.AddWorker()
	api.Succeeds(api.Install("tca", api.RegisterType(blueprint), nil))

	trust, err := certs.Trust("tls", files.CA)
	require.NoError(t, err)
	harness.Until(t, "the Web UI lists the workflow", func() bool {
		return strings.Contains(getOverTLS(t, trust, "https://"+host.UI+"/api/v1/namespaces/default/workflows"), "tca:install:")
	})

	anonymous := []string{"replay", "--address", host.Temporal, "--tls-ca-file", files.CA}
	output, code := run(t, append(anonymous, "--tls-cert-file", files.ClientCert, "--tls-key-file", files.ClientKey, "--query", "DeploymentId = 'tca'")...)
	assert.Equal(t, "1 replayed, 0 failed\n", output)
	assert.Zero(t, code)
	for _, arguments := range [][]string{anonymous, anonymous[:3]} {
		output, code = run(t, arguments...)
		assert.Contains(t, output, "connect to Temporal at "+host.Temporal)
		assert.Equal(t, 1, code)
	}

	cluster.Config = shared
	second := cluster.NewAPI()
	second.Launch()
	refused(t, second.Server, "this store is in use with the embedded Temporal server of "+host.DataDir())
}

func getOverTLS(t *testing.T, trust *tls.Config, url string) string {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
	require.NoError(t, err)
	reply, err := (&http.Client{Transport: &http.Transport{TLSClientConfig: trust, DisableKeepAlives: true}}).Do(request)
	require.NoError(t, err)
	defer reply.Body.Close()
	body, err := io.ReadAll(reply.Body)
	require.NoError(t, err)
	require.Equal(t, http.StatusOK, reply.StatusCode, string(body))
	return string(body)
}
