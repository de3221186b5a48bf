package activities

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"sync"

	"github.com/google/uuid"

	"github.com/loopwright/loopwright/drivers/kv"
	"github.com/loopwright/loopwright/internal/delivery"
)

// writesAtOnce is for one batch, of which the ledger hands out up to four full ones.
const writesAtOnce = 8

func (a *Activities) writePolicies(ctx context.Context, batch int64) (Tally, error) {
	parcels, err := a.ledger.Parcels(ctx, batch)
	if err != nil {
		return Tally{}, err
	}
	bodies := &bodyCache{ledger: a.ledger}
	return fanOut(ctx, parcels, writesAtOnce, func(ctx context.Context, parcel delivery.Parcel) (delivery.Receipt, error) {
		receipt := a.deliver(ctx, parcel, bodies)
		return receipt, cmp.Or(receipt.Err, receipt.Refused)
	}, func(receipts []delivery.Receipt) error { return a.ledger.Written(ctx, batch, receipts) })
}

// deliver leaves a policy that is too large as the component has it, so that the others still arrive.
func (a *Activities) deliver(ctx context.Context, parcel delivery.Parcel, bodies *bodyCache) delivery.Receipt {
	ctx, cancel := context.WithTimeout(ctx, a.settings.CallTimeout)
	defer cancel()
	receipt := delivery.Receipt{Claim: parcel.Claim, Written: maps.Clone(parcel.Wanted)}
	update := kv.PolicyUpdate{Claim: parcel.Claim, UpdateID: uuid.NewString(), Time: parcel.Time}
	for {
		if update.Policies, receipt.Err = bodies.of(ctx, receipt.Written); receipt.Err == nil {
			receipt.Err = a.site.KV.UpdatePolicies(ctx, update)
		}
		refusal, refused := errors.AsType[*kv.TooLargeError](receipt.Err)
		if !refused || receipt.Written[refusal.PolicyID] == parcel.Held[refusal.PolicyID] {
			return receipt
		}
		receipt.Refused = errors.Join(receipt.Refused, refusal)
		if former, held := parcel.Held[refusal.PolicyID]; held {
			receipt.Written[refusal.PolicyID] = former
		} else {
			delete(receipt.Written, refusal.PolicyID)
		}
	}
}

// bodyCache reads each body once for a whole batch, whose components mostly share them.
type bodyCache struct {
	ledger *delivery.Ledger
	read   sync.Map
}

func (c *bodyCache) of(ctx context.Context, holding delivery.Holding) (map[string]json.RawMessage, error) {
	bodies := make(map[string]json.RawMessage, len(holding))
	for id, digest := range holding {
		body, known := c.read.Load(digest)
		if !known {
			stored, err := c.ledger.Body(ctx, digest)
			if err != nil {
				return nil, err
			}
			body, _ = c.read.LoadOrStore(digest, stored)
		}
		bodies[id] = body.(json.RawMessage)
	}
	return bodies, nil
}
