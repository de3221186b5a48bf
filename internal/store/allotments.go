package store

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/homing"
	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
)

// Allot homes one need of an instance, and reserves the share. decide sees the
// providers within the transaction, so nothing can take the same room or begin to
// uninstall the provider in between. Its decision is recorded even if it names
// no provider. A need that has its share already keeps it.
func (s *Store) Allot(ctx context.Context, o Operation, of Instance, need string, decide func([]homing.Provider) homing.Decision) (d homing.Decision, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		if _, err := fenceStage(ctx, q, o); err != nil {
			return err
		}
		err := q.QueryRowContext(ctx, `SELECT decision FROM homing_decisions WHERE operation_id = $1 AND node = $2 AND instance = $3 AND need = $4`,
			o.ID, of.Node, of.Number, need).Scan(jsonText{&d})
		if !errors.Is(err, sql.ErrNoRows) {
			return err
		}
		all, err := providers(ctx, q, everyProvider)
		if err != nil {
			return err
		}
		d = decide(all)
		if _, err := q.ExecContext(ctx, `INSERT INTO homing_decisions (operation_id, node, instance, need, decision) VALUES ($1, $2, $3, $4, $5)`,
			o.ID, of.Node, of.Number, need, asJSON{d}); err != nil || d.Provider == "" {
			return err
		}
		if _, err := q.ExecContext(ctx, `INSERT INTO allotments (incarnation, node, instance, need, provider_id, offer, amount, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7, $8)`, o.Incarnation, of.Node, of.Number, need, d.Provider, d.Offer, d.Amount, time.Now().UnixMilli()); err != nil {
			return err
		}
		return tally(ctx, q, d.Provider, d.Offer, d.Amount, 1)
	})
	return d, err
}

// GiveBack ends an allotment, if there is one.
func (s *Store) GiveBack(ctx context.Context, incarnation string, of Instance, need string) error {
	return s.db.Update(ctx, func(q database.Querier) error { return giveBack(ctx, q, incarnation, of, need) })
}

func giveBack(ctx context.Context, q database.Querier, incarnation string, of Instance, need string) error {
	var (
		provider, offer string
		amount          int
	)
	err := q.QueryRowContext(ctx, `DELETE FROM allotments WHERE incarnation = $1 AND node = $2 AND instance = $3 AND need = $4
			RETURNING provider_id, offer, amount`, incarnation, of.Node, of.Number, need).Scan(&provider, &offer, &amount)
	if errors.Is(err, sql.ErrNoRows) {
		return nil
	} else if err != nil {
		return err
	}
	return tally(ctx, q, provider, offer, -amount, -1)
}

func tally(ctx context.Context, q database.Querier, provider, offer string, amount, consumers int) error {
	_, err := q.ExecContext(ctx, `UPDATE offers SET used = used + $1, consumers = consumers + $2 WHERE provider_id = $3 AND name = $4`,
		amount, consumers, provider, offer)
	return err
}

// Share is a provider as one of its consumers sees it.
type Share struct {
	Provider string
	Type     string
	Offer    plan.Offer
	// Attributes is JSON, with secrets sealed for Incarnation, which is the provider's.
	Attributes  json.RawMessage
	Incarnation string
}

// Share returns what an instance holds for a need, or ErrNotFound.
func (s *Store) Share(ctx context.Context, incarnation string, of Instance, need string) (share Share, err error) {
	var is identity
	err = s.db.Reader().QueryRowContext(ctx, `SELECT p.id, p.identity, o.definition, p.attributes, COALESCE(p.incarnation, '')
		FROM allotments a JOIN providers p ON p.id = a.provider_id JOIN offers o ON o.provider_id = a.provider_id AND o.name = a.offer
		WHERE a.incarnation = $1 AND a.node = $2 AND a.instance = $3 AND a.need = $4`, incarnation, of.Node, of.Number, need).
		Scan(&share.Provider, jsonText{&is}, jsonText{&share.Offer}, jsonText{&share.Attributes}, &share.Incarnation)
	share.Type = is.Type
	return share, orNotFound(err)
}

// Consumer is the holder of one share.
type Consumer struct {
	Deployment string    `json:"deployment"`
	Node       string    `json:"node"`
	Need       string    `json:"need"`
	Offer      string    `json:"offer"`
	Amount     int       `json:"amount"`
	Since      time.Time `json:"since"`
}

// Consumers returns the shares of a provider that up to limit deployments hold, whose ids sort after the given one.
func (s *Store) Consumers(ctx context.Context, providerID, after string, limit int) ([]Consumer, error) {
	const held = ` FROM allotments a JOIN deployments d USING (incarnation) WHERE a.provider_id = $1 `
	return database.All(ctx, s.db.Reader(), func(row database.Row) (c Consumer, err error) {
		err = row.Scan(&c.Deployment, &c.Node, &c.Need, &c.Offer, &c.Amount, database.Millis(&c.Since))
		return c, err
	}, `SELECT d.id, a.node, a.need, a.offer, a.amount, a.created_at`+held+
		`AND d.id IN (SELECT DISTINCT d.id`+held+`AND d.id > $2 ORDER BY d.id LIMIT $3) ORDER BY d.id, a.node, a.instance, a.need`, providerID, after, limit)
}

// Decisions returns how an operation homed each need.
func (s *Store) Decisions(ctx context.Context, operationID string) ([]homing.Decision, error) {
	return database.All(ctx, s.db.Reader(), func(row database.Row) (d homing.Decision, err error) {
		err = row.Scan(jsonText{&d})
		return d, err
	}, `SELECT decision FROM homing_decisions WHERE operation_id = $1 ORDER BY node, instance, need`, operationID)
}

// refuseInUse returns a ConflictError that names the deployments of the allotments a, on providers p, that match.
func refuseInUse(ctx context.Context, q database.Querier, subject, match string, args ...any) error {
	const maxNamed = 50
	consumers, err := database.All(ctx, q, database.Column[string], `SELECT DISTINCT d.id
		FROM providers p JOIN allotments a ON a.provider_id = p.id JOIN deployments d ON d.incarnation = a.incarnation WHERE `+match+` ORDER BY d.id`, args...)
	if err != nil || len(consumers) == 0 {
		return err
	}
	if more := len(consumers) - maxNamed; more > 0 {
		consumers = append(consumers[:maxNamed], fmt.Sprintf("and %d more that /api/v1/providers lists", more))
	}
	return &ConflictError{fmt.Sprintf("%s is in use by %s: uninstall its consumers first", subject, strings.Join(consumers, ", "))}
}
