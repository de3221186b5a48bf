package builtin

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"math/big"
	"slices"
	"strings"
	"time"

	"github.com/loopwright/loopwright/drivers/policy"
	"github.com/loopwright/loopwright/drivers/policy/internal/body"
	"github.com/loopwright/loopwright/internal/database"
)

// ErrUnannounced marks a write that is stored, but could not be announced. Repeating it announces it.
var ErrUnannounced = errors.New("the change is stored, but could not be announced; send it again")

// change is one transaction on the store.
type change struct {
	database.Querier
	origin  Origin
	touched map[string]bool
}

// write commits what edit does, and then announces each policy that it opened.
func (s *Store) write(ctx context.Context, origin Origin, edit func(change) error) error {
	touched := map[string]bool{}
	err := s.db.Update(ctx, func(q database.Querier) error { return edit(change{q, origin, touched}) })
	if err != nil || s.announce == nil || len(touched) == 0 {
		return err
	}
	var notices []policy.Notice
	for _, id := range slices.Sorted(maps.Keys(touched)) {
		notices = append(notices, policy.Notice{ID: id})
	}
	if err := s.announce(context.WithoutCancel(ctx), notices...); err != nil {
		return fmt.Errorf("%w: %w", ErrUnannounced, err)
	}
	return nil
}

// open loads a policy in order to change it. It is announced even if it then
// stays as it is, since the call may be the repeat of one that was not announced.
func (c change) open(ctx context.Context, id string) (record, error) {
	r, err := load(ctx, c, id)
	if r.state != "" {
		c.touched[id] = true
	}
	return r, err
}

// serve makes content the body of r, unless it is that already.
func (c change) serve(ctx context.Context, r record, content json.RawMessage) error {
	r.Body = content
	digest := r.Digest()
	if digest == r.digest {
		return nil
	}
	r.state, r.version, r.digest = served, r.Version(), digest
	if policy.Older(r.highest, r.version) || r.highest == "" && policy.Older("0", r.version) {
		r.highest = r.version
	}
	return c.save(ctx, r)
}

// withdraw puts r in the state removed or absent.
func (c change) withdraw(ctx context.Context, r record, state string) error {
	if r.state == state {
		return nil
	}
	r.state, r.version, r.digest, r.Body = state, "", "", nil
	return c.save(ctx, r)
}

// save stores r as the next revision.
func (c change) save(ctx context.Context, r record) error {
	c.touched[r.ID] = true
	r.revision++
	head := slices.DeleteFunc(body.Members(r.Body), func(m body.Member) bool {
		return m.Name != "policyName" && m.Name != "matchingConditions"
	})
	_, err := c.ExecContext(ctx, `
		INSERT INTO policies (id, state, revision, highest, head) VALUES ($1, $2, $3, $4, $5)
		ON CONFLICT (id) DO UPDATE SET state = $2, revision = $3, highest = $4, head = $5`,
		r.ID, r.state, r.revision, r.highest, string(head.JSON()))
	if err == nil {
		_, err = c.ExecContext(ctx, `
			INSERT INTO policy_revisions (id, number, created_at, origin, version, digest, body) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
			r.ID, r.revision, time.Now().UnixMilli(), string(c.origin), r.version, r.digest, sql.NullString{String: string(r.Body), Valid: r.Body != nil})
	}
	if err == nil {
		_, err = c.ExecContext(ctx, `DELETE FROM policy_revisions WHERE id = $1 AND number <= $2`, r.ID, r.revision-keptRevisions)
	}
	if err != nil {
		return fmt.Errorf("store policy %q: %w", r.ID, err)
	}
	return nil
}

// versionAfter returns the first whole number above a version such as 7 or 2.0.1, and 1 after none.
func versionAfter(version string) string {
	major, _, _ := strings.Cut(version, ".")
	number, ok := new(big.Int).SetString(major, 10)
	if !ok {
		return "1"
	}
	return number.Add(number, big.NewInt(1)).String()
}
