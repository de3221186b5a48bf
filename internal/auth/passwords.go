package auth

import (
	"context"
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/crypto/bcrypt"

	"github.com/loopwright/loopwright/internal/config"
)

const (
	// maxPasswordBytes is all that bcrypt reads.
	maxPasswordBytes = 72
	// rememberFor counts from a password's last use, so that a flood of wrong ones cannot lock out a client that polls.
	rememberFor  = 5 * time.Minute
	hashPatience = 5 * time.Second
)

var errWrongPassword = errors.New("unknown user or wrong password")

// HashPassword returns the hash that goes into the configuration.
func HashPassword(password string) (string, error) {
	switch {
	case password == "":
		return "", errors.New("the password is empty")
	case len(password) > maxPasswordBytes:
		return "", fmt.Errorf("the password is over bcrypt's limit of %d bytes", maxPasswordBytes)
	case strings.ContainsFunc(password, unicode.IsControl):
		return "", errors.New("the password must be one line, without control characters")
	}
	hash, err := bcrypt.GenerateFromPassword([]byte(password), bcrypt.DefaultCost)
	return string(hash), err
}

// passwords checks HTTP Basic credentials.
type passwords struct {
	users map[string]config.User
	names []string
	// key makes the fingerprints of this process, which keeps no password.
	key     []byte
	compare func(hash, password []byte) error
	// hashing has a place for each hash under way. Half of the processors stay free for other work.
	hashing chan struct{}

	mutex sync.Mutex
	// lastUsed holds right credentials by fingerprint, so at most one entry for each user.
	lastUsed map[string]time.Time
}

func newPasswords(users map[string]config.User) *passwords {
	return &passwords{
		users: users, names: slices.Sorted(maps.Keys(users)), key: []byte(rand.Text()), compare: bcrypt.CompareHashAndPassword,
		hashing: make(chan struct{}, max(1, runtime.GOMAXPROCS(0)/2)), lastUsed: map[string]time.Time{},
	}
}

func (p *passwords) identify(ctx context.Context, name, password string) (Caller, error) {
	if len(p.users) == 0 || len(password) > maxPasswordBytes {
		return Caller{}, errWrongPassword
	}
	if fingerprint := string(p.fingerprint(name + ":" + password)); !p.recall(fingerprint) {
		if err := p.verify(ctx, name, password, fingerprint); err != nil {
			return Caller{}, err
		}
	}
	return Caller{Name: "user:" + name, Role: roleNamed(p.users[name].Role)}, nil
}

func (p *passwords) verify(ctx context.Context, name, password, fingerprint string) error {
	ctx, cancel := context.WithTimeout(ctx, hashPatience)
	defer cancel()
	select {
	case p.hashing <- struct{}{}:
		defer func() { <-p.hashing }()
	case <-ctx.Done():
		return ErrBusy
	}
	if p.recall(fingerprint) {
		return nil // a request ahead of this one had the same credentials
	}
	user, known := p.users[name]
	if !known {
		user = p.standIn(name)
	}
	if p.compare([]byte(user.PasswordHash), []byte(password)) != nil || !known {
		return errWrongPassword
	}
	p.mutex.Lock()
	defer p.mutex.Unlock()
	p.lastUsed[fingerprint] = time.Now()
	return nil
}

// standIn picks the real user whose hash an unknown name is checked against. It is the
// same one each time, so the name takes as long as a real one even if costs differ.
func (p *passwords) standIn(name string) config.User {
	return p.users[p.names[binary.BigEndian.Uint64(p.fingerprint(name))%uint64(len(p.names))]]
}

func (p *passwords) recall(fingerprint string) bool {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if time.Since(p.lastUsed[fingerprint]) > rememberFor {
		return false
	}
	p.lastUsed[fingerprint] = time.Now()
	return true
}

func (p *passwords) fingerprint(of string) []byte {
	mac := hmac.New(sha256.New, p.key)
	mac.Write([]byte(of))
	return mac.Sum(nil)
}
