package demo

import (
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/loopwright/loopwright/examples"
	"github.com/loopwright/loopwright/internal/clock"
	"github.com/loopwright/loopwright/internal/outbound"
)

const deliveryPatience = time.Minute

func (d *demo) tighten(ctx context.Context) error {
	before, err := d.thresholds(ctx)
	if err != nil {
		return err
	}
	if err := d.putPolicy(ctx, "Lower the threshold and raise the severity, while the component runs", examples.StrictPolicy()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, deliveryPatience)
	defer cancel()
	for {
		after, err := d.thresholds(ctx)
		if err == nil && after != before {
			d.detail("the component's threshold went from %s to %s, with no restart", before, after)
			return nil
		}
		if err == nil {
			err = clock.Sleep(ctx, pollInterval)
		}
		if err != nil {
			return fmt.Errorf("the change did not reach the component; %s%s says why: %w", d.API, policyPath, err)
		}
	}
}

// thresholds asks the component itself what it is running with.
func (d *demo) thresholds(ctx context.Context) (string, error) {
	var status struct {
		Thresholds []struct {
			Value json.Number `json:"thresholdValue"`
		} `json:"thresholds"`
	}
	err := call(ctx, d.tca(), http.MethodGet, "/status", nil, &status)
	var values []string
	for _, threshold := range status.Thresholds {
		values = append(values, threshold.Value.String())
	}
	return strings.Join(values, ", "), err
}

func (d *demo) tca() *outbound.Client {
	return outbound.New("the sample TCA", outbound.Endpoint{URL: d.componentURL})
}
