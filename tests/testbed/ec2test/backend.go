package ec2test

import (
	"context"
	"encoding/xml"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
)

// backend is one account of moto, mended where it differs from an EC2 in which nothing goes wrong.
type backend struct {
	url, account string
	http         *http.Client

	// mu also keeps moto, which has no locks of its own, to one call at a time.
	mu        sync.Mutex
	zones     map[string]string // by subnet
	instances map[string]*instance
	tokens    map[string]*instance
	// pooled is whether private addresses come from free rather than from moto.
	pooled    bool
	free      []string
	allocated int
}

func newBackend(url, account string, addresses []string) *backend {
	return &backend{
		url: url, account: account, http: &http.Client{Transport: &http.Transport{}, Timeout: patience},
		zones: map[string]string{}, instances: map[string]*instance{}, tokens: map[string]*instance{},
		pooled: len(addresses) > 0, free: slices.Clone(addresses),
	}
}

func (b *backend) addSubnet(id, zone string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.zones[id] = zone
}

func (b *backend) zoneOf(params url.Values) string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.zone(params)
}

func (b *backend) do(params url.Values) reply {
	b.mu.Lock()
	defer b.mu.Unlock()
	params = maps.Clone(params)
	if params.Get("DryRun") == "true" {
		return b.forward(params)
	}
	switch params.Get("Action") {
	case "RunInstances":
		return b.launch(params)
	case "TerminateInstances":
		return b.terminate(params)
	case "DescribeInstances":
		return b.describe(params)
	case "AllocateAddress":
		b.allocated++
		params.Set("Address", fmt.Sprintf("127.78.%d.%d", b.allocated/250, 1+b.allocated%250))
	}
	return b.forward(params)
}

func (b *backend) forward(params url.Values) reply {
	action, service := params.Get("Action"), "ec2"
	if action == "GetCallerIdentity" {
		service = "sts"
	}
	request, err := http.NewRequestWithContext(context.Background(), http.MethodPost, b.url, strings.NewReader(params.Encode()))
	if err != nil {
		return failure(action, "InternalError", err.Error())
	}
	request.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	// moto reads the region and the service from this, and checks no signature.
	request.Header.Set("Authorization", fmt.Sprintf("AWS4-HMAC-SHA256 Credential=%s/20200101/%s/%s/aws4_request", AccessKeyID, Region, service))
	request.Header.Set("X-Moto-Account-Id", b.account)
	response, err := b.http.Do(request)
	if err != nil {
		return failure(action, "InternalError", err.Error())
	}
	defer response.Body.Close()
	data, err := io.ReadAll(response.Body)
	body := new(node)
	if err != nil || xml.Unmarshal(data, body) != nil {
		return failure(action, "InternalError", fmt.Sprintf("moto answered %s: %.500s", response.Status, data))
	}
	body.walk(func(n *node) {
		n.XMLName.Space = ""
		if len(n.Children) > 0 {
			n.Text = ""
		}
	})
	return reply{status: response.StatusCode, body: body}
}

// form is a call of an action, with names and values in turn.
func form(action string, pairs ...string) url.Values {
	params := url.Values{"Action": {action}, "Version": {"2016-11-15"}}
	for pair := range slices.Chunk(pairs, 2) {
		params.Set(pair[0], pair[1])
	}
	return params
}

// numbered returns the values of the parameters that a format gives for 1, 2 and so on.
func numbered(params url.Values, format string) []string {
	var values []string
	for i := 1; params.Has(fmt.Sprintf(format, i)); i++ {
		values = append(values, params.Get(fmt.Sprintf(format, i)))
	}
	return values
}
