package admission

import (
	"errors"
	"fmt"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/outbound"
	"github.com/loopwright/loopwright/internal/store"
)

// Reason is the kind of a refusal.
type Reason int

// Why a request may be refused.
const (
	Invalid Reason = iota + 1
	Unknown
	Conflict
	Deactivated
	InventoryFailed
	InventoryUnreachable
	Overloaded
	Forbidden
)

// RefusalError is an error meant for the caller.
type RefusalError struct {
	Reason  Reason
	Message string
}

func (r *RefusalError) Error() string { return r.Message }

func refuse(reason Reason, format string, args ...any) error {
	return &RefusalError{Reason: reason, Message: fmt.Sprintf(format, args...)}
}

// asRefusal recognises the errors of the store and of Inventory that the caller should see.
func asRefusal(err error) error {
	if errors.Is(err, store.ErrOverloaded) {
		return refuse(Overloaded, "Too many operations are unfinished, so this one was not accepted: try again later, or add workers, or raise workers.max_pending_operations")
	}
	if _, ok := errors.AsType[*store.ConflictError](err); ok {
		return refuse(Conflict, "%v", err)
	}
	if _, ok := errors.AsType[*outbound.UnreachableError](err); ok {
		return refuse(InventoryUnreachable, "%v", err)
	}
	if _, ok := errors.AsType[*outbound.StatusError](err); ok || fault.IsPermanent(err) {
		return refuse(InventoryFailed, "%v", err)
	}
	return err
}
