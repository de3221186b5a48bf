package ssh

import (
	"context"
	"fmt"
)

// Check reads whatever keys the target has, and makes no call.
func (t Target) Check() error {
	if len(t.PrivateKey) > 0 {
		if _, err := parsePrivateKey(t.PrivateKey, t.Passphrase); err != nil {
			return fmt.Errorf("the private key cannot be read: %w", err)
		}
	}
	t.Pin = func(_ context.Context, shown string) (string, error) { return shown, nil }
	_, err := newTrust(t)
	return err
}
