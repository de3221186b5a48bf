package store

import (
	"context"
	"fmt"
	"strings"

	"github.com/loopwright/loopwright/internal/database"
)

// Health says whether an installed deployment is as its record has it. Any other has none.
type Health string

// Degraded goes before Drifted.
const (
	Healthy  Health = "ok"
	Drifted  Health = "drifted"
	Degraded Health = "degraded"
)

// hasDrift passes over a check that could not tell, which is no evidence of drift.
const hasDrift = `EXISTS (SELECT 1 FROM drift WHERE drift.incarnation = deployments.incarnation AND problem <> 'unknown')`

// Summary is a deployment with what a list says of it.
type Summary struct {
	Deployment
	Health Health
	// Busy is the kind of its last operation, while that is processing.
	Busy Kind
}

// DeploymentFilter narrows a list of deployments. A zero member lets all through.
type DeploymentFilter struct {
	// Search is part of the id, in any case.
	Search        string
	State         State
	Health        Health
	ServiceTypeID string
	// After is an id that all must sort after.
	After string
}

// OperationFilter narrows a list of operations. A zero member lets all through.
type OperationFilter struct {
	DeploymentID string
	Kind         Kind
	Status       Status
	// After is the id of the last operation on the page before.
	After string
}

const selectSummaries = `SELECT ` + deploymentColumns + `,
	CASE WHEN state <> 'installed' THEN '' WHEN unsettled <> '{}' THEN 'degraded' WHEN ` + hasDrift + ` THEN 'drifted' ELSE 'ok' END,
	COALESCE((SELECT CASE WHEN status = 'processing' THEN kind END FROM operations WHERE deployment_id = deployments.id ORDER BY position DESC LIMIT 1), '')
	FROM deployments `

func scanSummary(row database.Row) (s Summary, err error) {
	err = row.Scan(append(s.columns(), &s.Health, &s.Busy)...)
	return s, orNotFound(err)
}

// Summary returns that of one deployment, or ErrNotFound.
func (s *Store) Summary(ctx context.Context, id string) (Summary, error) {
	return scanSummary(s.db.Reader().QueryRowContext(ctx, selectSummaries+`WHERE id = $1`, id))
}

// ListDeployments returns up to limit deployments, by id.
func (s *Store) ListDeployments(ctx context.Context, f DeploymentFilter, limit int) ([]Summary, error) {
	var where conditions
	where.add(`id > %s`, f.After)
	where.equal("state", string(f.State))
	where.equal("service_type_id", f.ServiceTypeID)
	if f.Search != "" {
		literal := strings.NewReplacer(`!`, `!!`, `%`, `!%`, `_`, `!_`).Replace(strings.ToLower(f.Search))
		where.add(`LOWER(id) LIKE %s ESCAPE '!'`, "%"+literal+"%")
	}
	switch f.Health {
	case Healthy:
		where.add(`state = 'installed' AND unsettled = '{}' AND NOT ` + hasDrift)
	case Drifted:
		// Few have drifted, so this starts from them.
		where.add(`state = 'installed' AND unsettled = '{}' AND id IN (SELECT id FROM drift CROSS JOIN deployments
			WHERE deployments.incarnation = drift.incarnation AND problem <> 'unknown')`)
	case Degraded:
		where.add(`state = 'installed' AND unsettled <> '{}'`)
	}
	query := selectSummaries + where.clause(`id`, limit)
	return database.All(ctx, s.db.Reader(), scanSummary, query, where.args...)
}

// ListOperations returns up to limit operations, newest first, and the expired ones only of a named deployment. It returns ErrNotFound if After names none.
func (s *Store) ListOperations(ctx context.Context, f OperationFilter, limit int) ([]Operation, error) {
	var where conditions
	where.equal("deployment_id", f.DeploymentID)
	where.equal("kind", string(f.Kind))
	where.equal("status", string(f.Status))
	order := `created_at DESC, position DESC, id DESC`
	if f.DeploymentID != "" {
		order = `position DESC`
	} else {
		where.add(`expired = 0`)
	}
	if f.After != "" {
		last, err := s.Operation(ctx, f.After)
		if err != nil {
			return nil, err
		}
		if f.DeploymentID != "" {
			where.add(`position < %s`, last.position)
		} else {
			where.add(`(created_at, position, id) < (%s, %s, %s)`, last.CreatedAt.UnixMilli(), last.position, last.ID)
		}
	}
	query := selectOperations + where.clause(order, limit)
	return database.All(ctx, s.db.Reader(), scanOperation, query, where.args...)
}

// DriftedNodes says, for each node that has drifted, what is wrong with one of its objects.
func (s *Store) DriftedNodes(ctx context.Context, incarnation string) (map[string]string, error) {
	problems := map[string]string{}
	_, err := database.All(ctx, s.db.Reader(), func(row database.Row) (node string, err error) {
		var object, problem string
		err = row.Scan(&node, &object, &problem)
		problems[node] = object + " is " + problem
		return node, err
	}, `SELECT node, object, problem FROM drift WHERE incarnation = $1 AND problem <> 'unknown' ORDER BY node, instance DESC, object DESC`, incarnation)
	return problems, err
}

// conditions gathers the WHERE clause of a list, so that each query has only those that an index can serve.
type conditions struct {
	terms []string
	args  []any
}

// add takes a condition with %s in the place of each argument.
func (c *conditions) add(term string, args ...any) {
	for _, arg := range args {
		c.args = append(c.args, arg)
		term = strings.Replace(term, "%s", fmt.Sprintf("$%d", len(c.args)), 1)
	}
	c.terms = append(c.terms, term)
}

func (c *conditions) equal(column, valueIfAny string) {
	if valueIfAny != "" {
		c.add(column+` = %s`, valueIfAny)
	}
}

func (c *conditions) clause(order string, limit int) string {
	page := fmt.Sprintf(`ORDER BY %s LIMIT %d`, order, limit)
	if len(c.terms) == 0 {
		return page
	}
	return `WHERE ` + strings.Join(c.terms, ` AND `) + ` ` + page
}
