package admission

import "context"

// checkLoad turns a request away before work is spent on it.
func (d *Desk) checkLoad(ctx context.Context) error {
	return asRefusal(d.Store.CheckLoad(ctx, d.Settings.Workers.MaxPendingOperations))
}
