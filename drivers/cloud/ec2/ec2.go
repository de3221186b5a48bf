// Package ec2 provides machines from Amazon EC2. docs/cloud-ec2.md describes it.
package ec2

import (
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"
	"github.com/aws/aws-sdk-go-v2/service/sts"

	"github.com/loopwright/loopwright/drivers/cloud"
)

// Options say which account to use, and how to reach it.
type Options struct {
	Installation string
	Region       string
	// Endpoint, if set, replaces AWS's own for both EC2 and STS.
	Endpoint string
	// Without keys, the SDK's default chain gives the credentials.
	AccessKeyID     string
	SecretAccessKey string
	SessionToken    string
	TLS             *tls.Config
	// Customize may change a launch, in the same way each time it sees that launch.
	// The client token, the count and the labels are set afterwards.
	Customize func(*ec2sdk.RunInstancesInput)
}

// Driver is one installation's view of one account in one region.
type Driver struct {
	options Options
	ec2     *ec2sdk.Client
	sts     *sts.Client
	account atomic.Pointer[string]
}

var _ interface {
	cloud.Driver
	cloud.Finisher
	cloud.Lagging
} = (*Driver)(nil)

// New checks the options. It makes no call and reads no file.
func New(options Options) (*Driver, error) {
	options.Endpoint = strings.TrimRight(options.Endpoint, "/")
	if err := options.check(); err != nil {
		return nil, err
	}
	config := options.sdkConfig()
	return &Driver{options: options, ec2: ec2sdk.NewFromConfig(config), sts: sts.NewFromConfig(config)}, nil
}

func (o Options) check() error {
	switch {
	case o.Installation == "":
		return errors.New("the EC2 driver needs the name of the installation")
	case o.Region == "":
		return errors.New("ec2.region is missing; name one, such as eu-west-1")
	case (o.AccessKeyID == "") != (o.SecretAccessKey == ""):
		return errors.New("ec2.access_key_id and ec2.secret_access_key go together; give both or neither")
	case o.SessionToken != "" && o.AccessKeyID == "":
		return errors.New("ec2.session_token needs ec2.access_key_id and ec2.secret_access_key")
	case o.Endpoint == "":
		return nil
	}
	endpoint, err := url.Parse(o.Endpoint)
	if err != nil || (endpoint.Scheme != "http" && endpoint.Scheme != "https") || endpoint.Host == "" || endpoint.User != nil || endpoint.RawQuery != "" {
		return errors.New("ec2.endpoint must be an http or https URL, without credentials or a query")
	}
	return nil
}

// Target names the account, the region and any endpoint.
func (d *Driver) Target(ctx context.Context) (string, error) {
	if d.account.Load() == nil {
		if err := d.identify(ctx); err != nil {
			return "", classify(err)
		}
	}
	target := fmt.Sprintf("ec2:%s/%s", *d.account.Load(), d.options.Region)
	if d.options.Endpoint != "" {
		target += " at " + d.options.Endpoint
	}
	return target, nil
}

func (d *Driver) identify(ctx context.Context) error {
	identity, err := d.sts.GetCallerIdentity(ctx, &sts.GetCallerIdentityInput{})
	if err != nil {
		return err
	}
	if aws.ToString(identity.Account) == "" {
		return errors.New("STS named no account; check ec2.endpoint")
	}
	d.account.Store(identity.Account)
	return nil
}

// VisibilityLag is how long AWS advises waiting for a new id to be known everywhere.
func (*Driver) VisibilityLag() time.Duration { return 5 * time.Minute }
