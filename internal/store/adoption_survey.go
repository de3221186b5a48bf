package store

import (
	"context"
	"slices"
	"time"

	"github.com/loopwright/loopwright/internal/database"
	"github.com/loopwright/loopwright/internal/plan"
)

// surveyLifetime outlasts any request. An older survey was left by a server that crashed.
const surveyLifetime = time.Hour

// Survey is a look for a deployment that Cloudify installed. It is kept here so that no history holds the plan.
type Survey struct {
	DeploymentID string
	// Incarnation is that which the deployment would have.
	Incarnation string
	Nodes       []plan.Node
}

// Sighting is a component that a Survey found.
type Sighting struct {
	// Node is as its label has it, unless it is Planned.
	Node string `json:"node"`
	// Planned is true if the plan has that node, and runs it in this cluster.
	Planned     bool     `json:"planned"`
	Name        string   `json:"name"`
	Owned       bool     `json:"owned"`
	Objects     []string `json:"objects"`
	Differences []string `json:"differences"`
	// Running has the image and the number of replicas where they are not the plan's.
	Running Override `json:"running"`
}

// OpenSurvey puts a survey to some pools.
func (s *Store) OpenSurvey(ctx context.Context, survey Survey, pools []string) error {
	return s.db.Update(ctx, func(q database.Querier) error {
		now := time.Now()
		if _, err := q.ExecContext(ctx, `DELETE FROM surveys WHERE created_at < $1`, now.Add(-surveyLifetime).UnixMilli()); err != nil {
			return err
		}
		for _, pool := range pools {
			if _, err := q.ExecContext(ctx, `INSERT INTO surveys (incarnation, pool, deployment_id, nodes, created_at) VALUES ($1, $2, $3, $4, $5)`,
				survey.Incarnation, pool, survey.DeploymentID, asJSON{survey.Nodes}, now.UnixMilli()); err != nil {
				return err
			}
		}
		return nil
	})
}

// Survey returns what a pool is asked, or ErrNotFound once that is closed.
func (s *Store) Survey(ctx context.Context, incarnation, pool string) (Survey, error) {
	survey := Survey{Incarnation: incarnation}
	err := s.db.Reader().QueryRowContext(ctx, `SELECT deployment_id, nodes FROM surveys WHERE incarnation = $1 AND pool = $2`, incarnation, pool).
		Scan(&survey.DeploymentID, jsonText{&survey.Nodes})
	return survey, orNotFound(err)
}

// AnswerSurvey records what a pool has found.
func (s *Store) AnswerSurvey(ctx context.Context, incarnation, pool string, found []Sighting) error {
	_, err := s.db.Exec(ctx, `UPDATE surveys SET sightings = $1 WHERE incarnation = $2 AND pool = $3`, asJSON{found}, incarnation, pool)
	return err
}

// CloseSurvey forgets a survey, and returns the answers that it had.
func (s *Store) CloseSurvey(ctx context.Context, incarnation string) (found []Sighting, err error) {
	err = s.db.Update(ctx, func(q database.Querier) error {
		answers, err := database.All(ctx, q, func(row database.Row) (answer []Sighting, err error) {
			err = row.Scan(jsonText{&answer})
			return answer, err
		}, `SELECT sightings FROM surveys WHERE incarnation = $1 ORDER BY pool`, incarnation)
		if found = slices.Concat(answers...); err == nil {
			_, err = q.ExecContext(ctx, `DELETE FROM surveys WHERE incarnation = $1`, incarnation)
		}
		return err
	})
	return found, err
}
