// Package namespace connects to a Temporal namespace, sets it up, and makes
// sure that it and the store belong to each other alone.
package namespace

import (
	"cmp"
	"crypto/tls"
	"net/url"
	"strings"

	"go.temporal.io/sdk/client"
	"google.golang.org/grpc"

	"github.com/loopwright/loopwright/internal/certs"
	"github.com/loopwright/loopwright/internal/config"
)

// ClientOptions says how to reach a namespace.
func ClientOptions(settings config.Temporal) (client.Options, error) {
	options := client.Options{HostPort: settings.Address, Namespace: cmp.Or(settings.Namespace, client.DefaultNamespace)}
	// Otherwise gRPC also asks DNS for a TXT record, and calls wait where no server answers that.
	options.ConnectionOptions.DialOptions = []grpc.DialOption{grpc.WithDisableServiceConfig()}
	if settings.APIKey != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(strings.TrimSpace(settings.APIKey))
	} else if settings.TLS == nil {
		return options, nil
	}
	files := cmp.Or(settings.TLS, &config.TemporalTLS{})
	secure, err := certs.Client("temporal.tls", files.CAFile, files.CertFile, files.KeyFile)
	options.ConnectionOptions.TLS = cmp.Or(secure, &tls.Config{})
	options.ConnectionOptions.TLS.ServerName = files.ServerName
	return options, err
}

// WorkflowURL is a workflow's page in the Web UI at base. Without a base it is empty.
func WorkflowURL(base, namespace, id string) string {
	if base == "" {
		return ""
	}
	return strings.TrimRight(base, "/") + "/namespaces/" + url.PathEscape(namespace) + "/workflows/" + url.QueryEscape(id)
}
