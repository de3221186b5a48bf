package activities

import (
	"context"

	"github.com/loopwright/loopwright/internal/nodes"
	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
	"github.com/loopwright/loopwright/internal/store"
)

// Outputs evaluates a deployment's outputs as they stand now. It reads no
// secret, and shows a mask for each. As in Cloudify, an output that cannot be
// evaluated is a text that starts with "<ERROR:".
func (p *Planner) Outputs(ctx context.Context, records *store.Store, d store.Deployment) (map[string]any, error) {
	values := map[string]any{}
	declared, err := records.Outputs(ctx, d.Incarnation)
	if err != nil || len(declared) == 0 {
		return values, err
	}
	all, err := records.Nodes(ctx, d.Incarnation)
	if err != nil {
		return nil, err
	}
	masked := properties{p, records, d.ID, d.Incarnation, func(_ string, sealed []byte) []byte { return secrets.MaskJSON(sealed) }}
	var storeErr error
	lookup := plan.Lookup{
		Plan:   nodes.AsStarted(all),
		Secret: func(string) (string, error) { return secrets.Mask, nil },
		Attribute: func(node string, path []any) (value any, _ error) {
			value, storeErr = masked.lookUp(ctx, store.Instance{Node: node}, plan.Text(path[0]))
			value, _ = plan.At(value, path[1:])
			return value, storeErr
		},
	}
	for name, output := range declared {
		if values[name], err = plan.Resolve(output.Value, "", lookup); storeErr != nil {
			return nil, storeErr
		} else if err != nil {
			values[name] = "<ERROR: " + err.Error() + ">"
		}
	}
	return values, nil
}
