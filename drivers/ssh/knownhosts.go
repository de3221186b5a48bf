package ssh

import (
	"crypto/hmac"
	"crypto/sha1"
	"encoding/base64"
	"errors"
	"fmt"
	"path"
	"strings"

	"golang.org/x/crypto/ssh/knownhosts"

	"github.com/loopwright/loopwright/internal/text"
)

const maxKnownHosts = 16 << 20

// readKnownHosts takes the entries that concern this machine. The library's reader
// wants a file on disk, and fails on any other machine's key that it cannot parse.
func (t *trust) readKnownHosts(file []byte) error {
	if len(file) > maxKnownHosts {
		return errors.New("they are larger than 16 MiB")
	}
	file, err := text.UTF8(file)
	if err != nil {
		return err
	}
	name := strings.ToLower(knownhosts.Normalize(t.address))
	for i, line := range strings.Split(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(file)), "\n") {
		if err := t.readEntry(strings.Fields(line), name); err != nil {
			return fmt.Errorf("line %d: %w", i+1, err)
		}
	}
	return nil
}

func (t *trust) readEntry(words []string, name string) error {
	if len(words) == 0 || strings.HasPrefix(words[0], "#") {
		return nil
	}
	set := &t.keys
	switch {
	case words[0] == "@cert-authority":
		set, words = &t.authorities, words[1:]
	case words[0] == "@revoked":
		set, words = &t.revoked, words[1:]
	case strings.HasPrefix(words[0], "@"):
		return errors.New("its marker is neither @cert-authority nor @revoked")
	}
	if len(words) < 3 {
		return errors.New("it must have hosts, a key type and a key")
	}
	if set != &t.revoked && !namesHost(words[0], name) {
		return nil
	}
	key, err := parsePublicKey(words[1] + " " + words[2])
	if err == nil {
		*set = append(*set, key)
	}
	return err
}

// namesHost reports whether an entry's first word, a hash or a list of patterns, covers a name.
func namesHost(hosts, name string) bool {
	if hashed, ok := strings.CutPrefix(hosts, "|1|"); ok {
		encodedSalt, hash, _ := strings.Cut(hashed, "|")
		salt, err := base64.StdEncoding.DecodeString(encodedSalt)
		mac := hmac.New(sha1.New, salt)
		mac.Write([]byte(name))
		return err == nil && hash == base64.StdEncoding.EncodeToString(mac.Sum(nil))
	}
	found := false
	for pattern := range strings.SplitSeq(strings.ToLower(hosts), ",") {
		pattern, negated := strings.CutPrefix(pattern, "!")
		pattern = strings.NewReplacer("[", `\[`, "]", `\]`).Replace(pattern)
		if matches, _ := path.Match(pattern, name); matches {
			if negated {
				return false
			}
			found = true
		}
	}
	return found
}
