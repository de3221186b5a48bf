package certs

import (
	"crypto/tls"
	"log/slog"
	"os"
	"sync"
)

// Serving returns the settings of a listener whose certificate is the cert_file and key_file
// under a key of the configuration. It takes up renewed files at the next connection.
func Serving(key, certFile, keyFile string, log *slog.Logger) (*tls.Config, error) {
	r := &renewable{key: key, files: [2]string{certFile, keyFile}, log: log}
	r.changed()
	if err := r.load(); err != nil {
		return nil, err
	}
	return &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: r.get}, nil
}

type renewable struct {
	key   string
	files [2]string
	log   *slog.Logger

	mutex   sync.Mutex
	seen    [2]os.FileInfo
	current *tls.Certificate
}

func (r *renewable) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	r.mutex.Lock()
	defer r.mutex.Unlock()
	if !r.changed() {
		return r.current, nil
	}
	// Halfway through a renewal, the two files do not match.
	if err := r.load(); err != nil {
		r.log.Warn("the certificate's files have changed, but the earlier ones still serve", "error", err)
	} else {
		r.log.Info("serving a renewed certificate", "file", r.files[0])
	}
	return r.current, nil
}

func (r *renewable) load() error {
	pair, err := Pair(r.key, r.files[0], r.files[1])
	if err == nil {
		r.current = &pair
	}
	return err
}

// changed reports whether a file differs from when it last looked.
func (r *renewable) changed() (changed bool) {
	for i, file := range r.files {
		now, _ := os.Stat(file) // nil if it is missing
		changed = changed || !sameVersion(r.seen[i], now)
		r.seen[i] = now
	}
	return changed
}

func sameVersion(a, b os.FileInfo) bool {
	if a == nil || b == nil {
		return a == b
	}
	return os.SameFile(a, b) && a.ModTime().Equal(b.ModTime()) && a.Size() == b.Size() && a.Mode() == b.Mode()
}
