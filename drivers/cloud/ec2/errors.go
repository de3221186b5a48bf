package ec2

import (
	"errors"
	"fmt"
	"net/http"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws/retry"
	"github.com/aws/smithy-go"
	smithyhttp "github.com/aws/smithy-go/transport/http"

	"github.com/loopwright/loopwright/drivers/cloud"
	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
)

// classify marks the refusals among the SDK's errors. What it leaves unmarked may have had its effect.
// The code comes before the status, because EC2 reports a lack of capacity as a 500.
func classify(err error) error {
	switch code(err) {
	case "InsufficientInstanceCapacity", "InsufficientCapacity", "InsufficientHostCapacity", "InsufficientReservedInstanceCapacity",
		"InsufficientVolumeCapacity", "InsufficientAddressCapacity", "InsufficientFreeAddressesInSubnet",
		"UnfulfillableCapacity", "ReservationCapacityExceeded", "Unsupported":
		return fmt.Errorf("%w: %w", cloud.ErrNoCapacity, err)
	case "VcpuLimitExceeded", "InstanceLimitExceeded", "MaxSpotInstanceCountExceeded", "AddressLimitExceeded",
		"VolumeLimitExceeded", "MaxIOPSLimitExceeded", "NetworkInterfaceLimitExceeded", "ResourceLimitExceeded":
		return fmt.Errorf("%w: %w", cloud.ErrQuota, err)
	case "", "RequestExpired", "RequestTimeout", "ExpiredToken", "InvalidPaginationToken",
		"IncorrectState", "IncorrectInstanceState", "InvalidInstanceID":
		return err
	}
	_, throttled := retry.DefaultThrottleErrorCodes[code(err)]
	reply, answered := errors.AsType[*smithyhttp.ResponseError](err)
	if throttled || !answered {
		return err
	}
	if status := reply.HTTPStatusCode(); status >= http.StatusBadRequest && status < http.StatusInternalServerError && !outbound.Passing(status) {
		return fault.Permanent(err)
	}
	return err
}

// code is EC2's name for an error, or "" if EC2 did not answer with one.
func code(err error) string {
	if refusal, ok := errors.AsType[smithy.APIError](err); ok {
		return refusal.ErrorCode()
	}
	return ""
}

// unsettled reports whether a call failed only because some part of EC2 has not
// caught up with an earlier one, so that the thing to do is to look again.
func unsettled(err error) bool {
	switch code := code(err); code {
	case "IncorrectState", "IncorrectInstanceState", "VolumeInUse", "Resource.AlreadyAssociated":
		return true
	default:
		return strings.HasSuffix(code, ".NotFound") || strings.HasSuffix(code, ".InUse")
	}
}
