package metrics

import "context"

func (m *Metrics) readDrift(ctx context.Context, g *gauges) error {
	drifted, unknown, err := m.store.CountDrift(ctx)
	if err != nil {
		return err
	}
	g.add("loopwright_deployments_drifted", "Deployments of which something is missing or edited.", float64(drifted), nil)
	g.add("loopwright_deployments_drift_unknown", "Deployments of which something could not be checked.", float64(unknown), nil)
	ended, err := m.store.LastDriftRound(ctx)
	g.add("loopwright_drift_round_timestamp_seconds", "When the last check of all deployments ended, or 0.", float64(max(ended.Unix(), 0)), nil)
	return err
}
