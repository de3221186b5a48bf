package sampletca

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"time"
)

const (
	fetchTimeout = 10 * time.Second
	// pollWait is under the minute after which many proxies drop a silent connection.
	pollWait       = 30 * time.Second
	maxConfigBytes = 64 << 20
)

// source is where the configuration comes from.
type source struct {
	url    *url.URL
	client *http.Client
}

// binding is the reply of config binding's /service_component_all.
type binding struct {
	Config   json.RawMessage `json:"config"`
	Policies struct {
		Items []json.RawMessage `json:"items"`
	} `json:"policies"`
	// etag is empty if the server sends none, as DCAE's own does not.
	etag string
}

// discover finds config binding as DCAE's client libraries do.
func discover(getenv func(string) string) (source, error) {
	location, err := configURL(getenv)
	if err != nil {
		return source{}, err
	}
	transport := &http.Transport{}
	if path := getenv("DCAE_CA_CERTPATH"); path != "" {
		authority, err := os.ReadFile(path)
		if err != nil {
			return source{}, fmt.Errorf("DCAE_CA_CERTPATH must name a certificate file: %w", err)
		}
		transport.TLSClientConfig = &tls.Config{RootCAs: x509.NewCertPool()}
		if !transport.TLSClientConfig.RootCAs.AppendCertsFromPEM(authority) {
			return source{}, fmt.Errorf("DCAE_CA_CERTPATH names %s, which holds no PEM certificate", path)
		}
	}
	return source{url: location, client: &http.Client{Transport: transport}}, nil
}

func configURL(getenv func(string) string) (*url.URL, error) {
	if given := getenv("CBS_CONFIG_URL"); given != "" {
		location, err := url.Parse(given)
		if err != nil || location.Host == "" || location.Scheme != "http" && location.Scheme != "https" {
			return nil, errors.New("CBS_CONFIG_URL must be an http or https URL")
		}
		return location, nil
	}
	host, name := getenv("CONFIG_BINDING_SERVICE"), getenv("HOSTNAME")
	if host == "" || name == "" {
		return nil, errors.New("config binding cannot be found; set CBS_CONFIG_URL, or both CONFIG_BINDING_SERVICE and HOSTNAME")
	}
	scheme, port := "http", cmp.Or(getenv("CONFIG_BINDING_SERVICE_SERVICE_PORT"), "10000")
	if getenv("DCAE_CA_CERTPATH") != "" {
		scheme, port = "https", "10443"
	}
	return &url.URL{Scheme: scheme, Host: net.JoinHostPort(host, port), Path: "/service_component_all/" + name}, nil
}

// shown is the URL without the token that its query may hold.
func (s source) shown() string {
	bare := *s.url
	bare.RawQuery = ""
	return bare.Redacted()
}

// fetch waits for a reply other than last, if that has an ETag, and returns last if none comes.
func (s source) fetch(ctx context.Context, last binding) (binding, error) {
	timeout, header := fetchTimeout, http.Header{}
	if last.etag != "" {
		timeout += pollWait
		header.Set("If-None-Match", last.etag)
		header.Set("Prefer", fmt.Sprintf("wait=%.0f", pollWait.Seconds()))
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, s.url.String(), nil)
	if err != nil {
		return binding{}, err
	}
	request.Header = header
	response, err := s.client.Do(request)
	if err != nil {
		if failed, ok := errors.AsType[*url.Error](err); ok {
			failed.URL = s.shown()
		}
		return binding{}, err
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotModified && last.etag != "" {
		return last, nil
	}
	body, err := io.ReadAll(http.MaxBytesReader(nil, response.Body, maxConfigBytes))
	if err != nil {
		return binding{}, fmt.Errorf("read the configuration, of at most %d MiB: %w", maxConfigBytes>>20, err)
	}
	if response.StatusCode != http.StatusOK {
		return binding{}, fmt.Errorf("config binding answered %s: %.200q", response.Status, body)
	}
	fetched := binding{etag: response.Header.Get("ETag")}
	if json.Unmarshal(body, &fetched) != nil || fetched.Config == nil {
		return binding{}, fmt.Errorf("%s did not answer as /service_component_all does", s.shown())
	}
	return fetched, nil
}
