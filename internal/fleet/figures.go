package fleet

import "context"

// Figures count the machines that may cost money for nothing.
type Figures struct {
	// FailingReleases are those of the PendingReleases whose last try met a problem.
	PendingReleases, FailingReleases int
	Strays                           int
}

// Figures reads only the machines that it counts.
func (f *Fleet) Figures(ctx context.Context) (counted Figures, err error) {
	err = f.db.Reader().QueryRowContext(ctx, `SELECT COUNT(*), COUNT(*) FILTER (WHERE problem <> ''), (SELECT COUNT(*) FROM strays)
		FROM machines WHERE state = $1`, Releasing).Scan(&counted.PendingReleases, &counted.FailingReleases, &counted.Strays)
	return counted, err
}
