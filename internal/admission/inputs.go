package admission

import (
	"encoding/json"
	"reflect"

	"github.com/loopwright/loopwright/internal/plan"
	"github.com/loopwright/loopwright/internal/secrets"
)

// ShowInputs returns the sealed inputs of a revision as people may see them, with a mask for each that is secret.
func (d *Desk) ShowInputs(incarnation string, sealed map[string]any) (map[string]any, error) {
	inputs, err := d.openInputs(incarnation, sealed)
	for name, value := range inputs {
		inputs[name] = d.masked(name, value)
	}
	return inputs, err
}

func (d *Desk) openInputs(incarnation string, sealed map[string]any) (inputs map[string]any, err error) {
	inputs = make(map[string]any, len(sealed))
	for name, value := range sealed {
		if inputs[name], err = d.Secrets.RevealInput(incarnation, plan.Text(value), new(secrets.Set)); err != nil {
			return nil, err
		}
	}
	return inputs, nil
}

// masked hides a value whose name is secret, and any member with such a name. Of JSON text that has one, it hides all.
func (d *Desk) masked(name string, value any) any {
	return mask(d.Settings.Secrets.InputRule(), name, value)
}

func mask(covers func(name string) bool, name string, value any) any {
	if value != nil && covers(name) {
		return secrets.Mask
	}
	switch value := value.(type) {
	case []any:
		items := make([]any, len(value))
		for i, item := range value {
			items[i] = mask(covers, name, item)
		}
		return items
	case map[string]any:
		fields := make(map[string]any, len(value))
		for member, field := range value {
			fields[member] = mask(covers, member, field)
		}
		return fields
	case string:
		var inner any
		if json.Unmarshal([]byte(value), &inner) == nil && !reflect.DeepEqual(mask(covers, name, inner), inner) {
			return secrets.Mask
		}
	}
	return value
}
