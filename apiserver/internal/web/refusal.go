package web

import (
	"errors"
	"net/http"

	"github.com/loopwright/loopwright/internal/admission"
)

// Refusal gives a refusal of the admission desk its status. Any other error stays as it is.
func Refusal(err error) error {
	refusal, refused := errors.AsType[*admission.RefusalError](err)
	if !refused {
		return err
	}
	return Errorf(map[admission.Reason]int{
		admission.Invalid:              http.StatusBadRequest,
		admission.Unknown:              http.StatusNotFound,
		admission.Conflict:             http.StatusConflict,
		admission.Deactivated:          http.StatusUnprocessableEntity,
		admission.InventoryFailed:      http.StatusBadGateway,
		admission.InventoryUnreachable: http.StatusGatewayTimeout,
	}[refusal.Reason], "%s", refusal.Message)
}
