package audit

import (
	"context"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/store"
)

// Entry is a line of some undo log, or one that an abandon or a disown took out of it. Such a one has lost its instance's number.
// What a disown left is not Abandoned: it is meant to stay.
type Entry struct {
	store.Holding
	// Due is true if the object is known to have been made, and its deployment is installed.
	Due       bool
	Abandoned bool
	// Borrowed is true if only the mark on the object is Loopwright's, as during an adoption.
	Borrowed bool
}

// Entries returns those of one kind and of marks on it, as they were at one instant.
func (b *Book) Entries(ctx context.Context, kind string) ([]Entry, error) {
	return database.All(ctx, b.db.Reader(), func(row database.Row) (e Entry, err error) {
		var handle []byte
		err = row.Scan(&e.DeploymentID, &e.Incarnation, &e.Node, &e.Number, &e.Kind, &e.Name, &e.Target, &handle, &e.Due, &e.Abandoned)
		e.Handle, e.Borrowed = handle, e.Kind != kind
		return e, err
	}, `SELECT d.id, r.incarnation, r.node, r.instance, r.kind, r.name, r.target, r.handle, CASE WHEN d.state = $2 THEN r.confirmed ELSE 0 END, 0
			FROM resources r JOIN deployments d USING (incarnation) WHERE r.kind IN ($1, $3)
		UNION ALL SELECT o.deployment_id, o.incarnation, a.node, 0, a.kind, a.name, a.target, a.handle, 0, CASE WHEN o.kind = $4 THEN 0 ELSE 1 END
			FROM abandoned a JOIN operations o ON o.id = a.operation_id WHERE a.kind IN ($1, $3)`, kind, store.Installed, store.MarkKind(kind), store.Disown)
}

// Targets returns the places in which the undo logs have something of a kind.
func (b *Book) Targets(ctx context.Context, kind string) ([]string, error) {
	return database.All(ctx, b.db.Reader(), database.Column[string], `SELECT DISTINCT target FROM resources WHERE kind = $1 ORDER BY target`, kind)
}

// Turn is where a deployment id stands in its series of operations.
type Turn struct {
	Last    int
	Running int
}

// Turn answers for any id, since operations outlive their deployment.
func (b *Book) Turn(ctx context.Context, deploymentID string) (t Turn, err error) {
	err = b.db.Reader().QueryRowContext(ctx, `SELECT COALESCE(MAX(position), 0), COUNT(CASE WHEN status = $2 THEN 1 END)
		FROM operations WHERE deployment_id = $1`, deploymentID, store.Processing).Scan(&t.Last, &t.Running)
	return t, err
}

// Share is an allotment.
type Share struct {
	store.Instance
	DeploymentID, Incarnation, Need, Provider string
}

// Shares returns every allotment.
func (b *Book) Shares(ctx context.Context) ([]Share, error) {
	return database.All(ctx, b.db.Reader(), func(row database.Row) (s Share, err error) {
		err = row.Scan(&s.DeploymentID, &s.Incarnation, &s.Node, &s.Number, &s.Need, &s.Provider)
		return s, err
	}, `SELECT d.id, a.incarnation, a.node, a.instance, a.need, a.provider_id FROM allotments a JOIN deployments d USING (incarnation)`)
}

// Miscount is an offer whose sums are not those of its shares.
type Miscount struct {
	Provider, Offer string
	Used, Consumers int64
	Amount, Shares  int64
}

// TooHigh reports whether the offer counts room as taken that no share holds.
func (m Miscount) TooHigh() bool {
	return m.Used > m.Amount || m.Used == m.Amount && m.Consumers > m.Shares
}

// Miscounts adds up the shares of every offer.
func (b *Book) Miscounts(ctx context.Context) ([]Miscount, error) {
	return database.All(ctx, b.db.Reader(), func(row database.Row) (m Miscount, err error) {
		err = row.Scan(&m.Provider, &m.Offer, &m.Used, &m.Consumers, &m.Amount, &m.Shares)
		return m, err
	}, `SELECT o.provider_id, o.name, o.used, o.consumers, CAST(COALESCE(SUM(a.amount), 0) AS BIGINT), COUNT(a.amount)
		FROM offers o LEFT JOIN allotments a ON a.provider_id = o.provider_id AND a.offer = o.name
		GROUP BY o.provider_id, o.name, o.used, o.consumers HAVING o.used <> COALESCE(SUM(a.amount), 0) OR o.consumers <> COUNT(a.amount)`)
}

// Recount makes an offer's sums those of its shares.
func (b *Book) Recount(ctx context.Context, provider, offer string) error {
	_, err := b.db.Exec(ctx, `UPDATE offers SET
		used = (SELECT COALESCE(SUM(amount), 0) FROM allotments WHERE provider_id = $1 AND offer = $2),
		consumers = (SELECT COUNT(*) FROM allotments WHERE provider_id = $1 AND offer = $2)
		WHERE provider_id = $1 AND name = $2`, provider, offer)
	return err
}
