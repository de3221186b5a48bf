package ec2

import (
	"context"
	"fmt"
	"net/http"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	ec2sdk "github.com/aws/aws-sdk-go-v2/service/ec2"

	"github.com/loopwright/loopwright/drivers/cloud/internal/pace"
)

const (
	callTimeout   = time.Minute
	throttleTries = 6
)

func (o Options) sdkConfig() aws.Config {
	config := aws.Config{
		Region:      o.Region,
		Credentials: &defaultChain{region: o.Region},
		Retryer:     newRetryer,
		HTTPClient: awshttp.NewBuildableClient().WithTimeout(callTimeout).WithTransportOptions(func(transport *http.Transport) {
			if o.TLS != nil {
				transport.TLSClientConfig = o.TLS.Clone()
			}
		}),
	}
	if o.AccessKeyID != "" {
		config.Credentials = credentials.NewStaticCredentialsProvider(o.AccessKeyID, o.SecretAccessKey, o.SessionToken)
	}
	if o.Endpoint != "" {
		config.BaseEndpoint = &o.Endpoint
	}
	return config
}

// newRetryer repeats throttled calls, which had no effect, and no others. If the SDK also repeated
// after a timeout or a 5xx, a refusal of the last try would hide that an earlier one may still land.
func newRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.Retryables = []retry.IsErrorRetryable{retry.RetryableErrorCode{Codes: retry.DefaultThrottleErrorCodes}}
		o.MaxAttempts = throttleTries
		o.RateLimiter = ratelimit.None
		o.Backoff = retry.BackoffDelayerFunc(func(try int, _ error) (time.Duration, error) { return pace.Backoff(try), nil })
	})
}

// defaultChain looks for the SDK's usual sources of credentials when they are first needed.
type defaultChain struct {
	region string
	loaded atomic.Pointer[aws.Config]
}

func (c *defaultChain) Retrieve(ctx context.Context) (aws.Credentials, error) {
	if c.loaded.Load() == nil {
		config, err := awsconfig.LoadDefaultConfig(ctx, awsconfig.WithRegion(c.region))
		if err != nil {
			return aws.Credentials{}, fmt.Errorf("ec2.access_key_id is not set, and the AWS configuration cannot be read: %w", err)
		}
		c.loaded.CompareAndSwap(nil, &config)
	}
	return c.loaded.Load().Credentials.Retrieve(ctx)
}

type paginator[Page any] interface {
	HasMorePages() bool
	NextPage(context.Context, ...func(*ec2sdk.Options)) (*Page, error)
}

// readAll returns the items of every page, or none.
func readAll[Page, Item any](ctx context.Context, pages paginator[Page], items func(*Page) []Item) ([]Item, error) {
	var all []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, err
		}
		all = append(all, items(page)...)
	}
	return all, nil
}
