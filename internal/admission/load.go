package admission

import "context"

func (d *Desk) checkLoad(context.Context) error { return nil }
