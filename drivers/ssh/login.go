package ssh

import (
	"errors"
	"fmt"
	"regexp"

	"golang.org/x/crypto/ssh"

	"github.com/loopwright/loopwright/internal/text"
)

const maxPrivateKey = 1 << 20

// indentation is what a key gains when it is pasted into another file.
var indentation = regexp.MustCompile(`(?m)^[ \t\x{a0}]+`)

// newLogin returns the ways to log in, the key first.
func newLogin(target Target) (methods []ssh.AuthMethod, err error) {
	if target.User == "" {
		return nil, errors.New("the login has no user; set one")
	}
	if len(target.PrivateKey) > 0 {
		signer, err := parsePrivateKey(target.PrivateKey, target.Passphrase)
		if err != nil {
			return nil, fmt.Errorf("the private key cannot be read: %w", err)
		}
		methods = append(methods, ssh.PublicKeys(signer))
	}
	if target.Password != "" {
		methods = append(methods, ssh.Password(target.Password), ssh.KeyboardInteractive(answerWith(target.Password)))
	}
	if len(methods) == 0 {
		return nil, errors.New("the login has neither a key nor a password; set one")
	}
	return methods, nil
}

func parsePrivateKey(file []byte, passphrase string) (ssh.Signer, error) {
	if len(file) > maxPrivateKey {
		return nil, errors.New("it is larger than 1 MiB")
	}
	file, err := text.UTF8(file)
	if err != nil {
		return nil, err
	}
	file = indentation.ReplaceAll(unixText(file), nil)
	signer, err := ssh.ParsePrivateKey(file)
	_, locked := errors.AsType[*ssh.PassphraseMissingError](err)
	switch {
	case locked && passphrase == "":
		return nil, errors.New("it is encrypted; set its passphrase")
	case locked:
		if signer, err = ssh.ParsePrivateKeyWithPassphrase(file, []byte(passphrase)); err != nil {
			return nil, fmt.Errorf("%w; check its passphrase", err)
		}
	case err != nil:
		return nil, fmt.Errorf("%w; give the private half, in PEM or OpenSSH's format", err)
	}
	return signer, nil
}

// answerWith gives the password to the first hidden prompt. A second one asks for something else, such as a new password.
func answerWith(password string) ssh.KeyboardInteractiveChallenge {
	answered := false
	return func(_, _ string, questions []string, echoed []bool) ([]string, error) {
		if len(questions) == 0 {
			return nil, nil
		}
		if answered || len(questions) > 1 || echoed[0] {
			return nil, fmt.Errorf("the machine asks for more than a password: %s", text.OneLine(questions[0], maxReason))
		}
		answered = true
		return []string{password}, nil
	}
}
