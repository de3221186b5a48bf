package web

import (
	"errors"
	"math/rand/v2"
	"net/http"

	"github.com/loopwright/loopwright/internal/admission"
)

// shortestRetry is in seconds. Callers are told up to twice that, so that they do not all return at once.
const shortestRetry = 5

// Refusal gives a refusal of the admission desk its status. Any other error stays as it is.
func Refusal(err error) error {
	refusal, refused := errors.AsType[*admission.RefusalError](err)
	if !refused {
		return err
	}
	public := Errorf(map[admission.Reason]int{
		admission.Invalid:              http.StatusBadRequest,
		admission.Unknown:              http.StatusNotFound,
		admission.Forbidden:            http.StatusForbidden,
		admission.Conflict:             http.StatusConflict,
		admission.Deactivated:          http.StatusUnprocessableEntity,
		admission.InventoryFailed:      http.StatusBadGateway,
		admission.InventoryUnreachable: http.StatusGatewayTimeout,
		admission.Overloaded:           http.StatusTooManyRequests,
	}[refusal.Reason], "%s", refusal.Message)
	if refusal.Reason == admission.Overloaded {
		public.RetryAfter = shortestRetry + rand.IntN(shortestRetry+1)
	}
	return public
}
