package secrets

import (
	"context"

	"github.com/loopwright/loopwright/drivers/kv"
)

// ComponentScope is that of the secrets among a component's keys.
func ComponentScope(name string) string { return "component " + name }

// Unsealing returns a reader that reveals to each component its own secrets, and no other's.
// That includes a snapshot which comes with a kv.StaleError.
func (v *Vault) Unsealing(keys kv.Reader) kv.Reader { return unsealing{keys, v} }

type unsealing struct {
	kv.Reader
	vault *Vault
}

func (u unsealing) Read(ctx context.Context, name string, only ...string) (kv.Snapshot, error) {
	snapshot, err := u.Reader.Read(ctx, name, only...)
	snapshot.Config = u.vault.UnsealJSON(ComponentScope(name), snapshot.Config, nil)
	for i, extra := range snapshot.Extras {
		snapshot.Extras[i].Value = u.vault.UnsealJSON(ComponentScope(name), extra.Value, nil)
	}
	return snapshot, err
}
