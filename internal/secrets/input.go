package secrets

import (
	"bytes"
	"encoding/json"
	"errors"
	"strings"

	"github.com/loopwright/loopwright/internal/plan"
)

func inputScope(incarnation string) string { return "input " + incarnation }

// SealInput seals a JSON value for one deployment.
func (v *Vault) SealInput(incarnation string, value any) string {
	encoded, _ := json.Marshal(value) // it was read from JSON or YAML
	return v.seal(inputScope(incarnation), encoded)
}

// RevealInput returns the value behind a plan's reference to a secret input, and adds it to found.
func (v *Vault) RevealInput(incarnation, reference string, found *Set) (value any, err error) {
	encoded, ok := v.unseal(inputScope(incarnation), []byte(strings.TrimPrefix(reference, plan.InputPrefix)))
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.UseNumber()
	if !ok || decoder.Decode(&value) != nil {
		return nil, errors.New("a secret input is damaged, or was sealed for another deployment: install again with the value itself")
	}
	found.Add(plan.Text(value))
	return value, nil
}
