package ssh

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync/atomic"

	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/internal/fault"
	"github.com/loopwright/loopwright/internal/text"
)

// errOtherKeyType asks for a second handshake, in which the pinned key's type comes first.
var errOtherKeyType = errors.New("the pinned host key is of another type")

// trust is what is known of one machine's host keys.
type trust struct {
	address                    string
	keys, authorities, revoked keySet
	pin                        func(ctx context.Context, shown string) (string, error)
	verified                   atomic.Bool
}

type keySet []ssh.PublicKey

func (s keySet) has(key ssh.PublicKey) bool {
	return slices.ContainsFunc(s, func(member ssh.PublicKey) bool { return bytes.Equal(member.Marshal(), key.Marshal()) })
}

func newTrust(target Target) (*trust, error) {
	t := &trust{address: target.Address, pin: target.Pin}
	for i, line := range target.HostKeys {
		key, err := parsePublicKey(line)
		if err != nil {
			return nil, fmt.Errorf("host key %d: %w", i+1, err)
		}
		t.keys = append(t.keys, key)
	}
	if err := t.readKnownHosts(target.KnownHosts); err != nil {
		return nil, fmt.Errorf("the known hosts: %w", err)
	}
	if t.firstContact() && t.pin == nil {
		return nil, fmt.Errorf("%w: none is known; add it to the host keys or the known hosts", ErrHostKey)
	}
	return t, nil
}

func parsePublicKey(line string) (ssh.PublicKey, error) {
	words := strings.Fields(string(text.TrimBOM([]byte(line))))
	key, _, _, _, err := ssh.ParseAuthorizedKey([]byte(strings.Join(words, " ")))
	if err != nil {
		return nil, errors.New(`it is not a public key such as "ssh-ed25519 AAAA…"`)
	}
	return key, nil
}

func (t *trust) firstContact() bool { return len(t.keys)+len(t.authorities) == 0 }

// algorithms puts first those that can be verified. The others follow, so that a
// machine with none of the known keys is reported as that and not as incompatible.
func (t *trust) algorithms() []string {
	var known, certified, others []string
	for _, algorithm := range slices.Concat([]string{ssh.KeyAlgoED25519}, ssh.SupportedAlgorithms().HostKeys) {
		keyType := algorithm
		if strings.HasPrefix(algorithm, "rsa-sha2-") {
			keyType = ssh.KeyAlgoRSA
		}
		switch {
		case slices.Contains(known, algorithm), slices.Contains(others, algorithm):
		case strings.Contains(algorithm, "-cert-"):
			if len(t.authorities) > 0 {
				certified = append(certified, algorithm)
			}
		case slices.ContainsFunc(t.keys, func(key ssh.PublicKey) bool { return key.Type() == keyType }):
			known = append(known, algorithm)
		default:
			others = append(others, algorithm)
		}
	}
	return slices.Concat(certified, known, others)
}

// verify is also called whenever a long connection renews its keys, by when a pinned key counts as known.
func (t *trust) verify(ctx context.Context, shown ssh.PublicKey) error {
	key := shown
	certificate, certified := shown.(*ssh.Certificate)
	if certified {
		key = certificate.Key
	}
	if t.revoked.has(key) || certified && t.revoked.has(certificate.SignatureKey) {
		return refuse(key, "which the known hosts revoke")
	}
	if t.firstContact() {
		if err := t.pinFirst(ctx, key); err != nil {
			return err
		}
	}
	switch {
	case t.keys.has(key):
	case certified:
		checker := ssh.CertChecker{IsHostAuthority: func(signer ssh.PublicKey, _ string) bool { return t.authorities.has(signer) }}
		if err := checker.CheckHostKey(t.address, nil, certificate); err != nil {
			return refuse(key, "whose certificate does not hold: "+err.Error())
		}
	default:
		return refuse(key, "so it was rebuilt or is another machine; if that is expected, replace the known key")
	}
	t.verified.Store(true)
	return nil
}

func (t *trust) pinFirst(ctx context.Context, shown ssh.PublicKey) error {
	line, err := t.pin(ctx, string(bytes.TrimSpace(ssh.MarshalAuthorizedKey(shown))))
	if err != nil {
		return fmt.Errorf("pin the host key: %w", err)
	}
	pinned, err := parsePublicKey(line)
	if err != nil {
		return fault.Permanentf("the pinned host key: %w", err)
	}
	t.keys = keySet{pinned}
	if pinned.Type() != shown.Type() {
		return errOtherKeyType
	}
	return nil
}

func refuse(shown ssh.PublicKey, why string) error {
	return fault.Permanentf("%w: the machine shows %s %s, %s", ErrHostKey, shown.Type(), ssh.FingerprintSHA256(shown), why)
}
