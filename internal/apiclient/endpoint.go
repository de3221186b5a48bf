package apiclient

import (
	"errors"
	"net/url"

	"github.com/loopwright/loopwright/internal/outbound"
)

// ErrNoURL means that what names the server is not its URL.
var ErrNoURL = errors.New("the server must be given as a URL, such as http://127.0.0.1:8080")

// Endpoint reads the URL of a server's main listener. A user and password in it are
// sent as basic authentication, in place of the environment's credentials.
func Endpoint(server string) (outbound.Endpoint, error) {
	u, err := url.Parse(server)
	if err != nil || u.Scheme != "http" && u.Scheme != "https" || u.Host == "" || u.RawQuery != "" || u.Fragment != "" {
		return outbound.Endpoint{}, ErrNoURL
	}
	access, err := FromEnvironment()
	endpoint := outbound.Endpoint{
		Username: u.User.Username(), TLS: access.TLS,
		TrustRemedy: "name its authority's file in LOOPWRIGHT_CA_FILE", LoginRemedy: "set LOOPWRIGHT_TOKEN to a token whose role allows this",
	}
	endpoint.Password, _ = u.User.Password()
	if endpoint.Username == "" && access.Authorization != "" {
		endpoint.Headers = map[string]string{"Authorization": access.Authorization}
	}
	u.User = nil
	endpoint.URL = u.String()
	return endpoint, err
}
