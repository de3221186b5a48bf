package certs

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"fmt"
	"math/big"
	"os"
	"path/filepath"
	"time"
)

// Derive is Ensure with an authority that follows from a secret seed, so that every
// process with that seed has the same one, byte for byte. Only its certificate
// is written to dir, which must be this process's alone.
func Derive(dir string, seed []byte, names []string) (Bundle, error) {
	pair, err := deriveAuthority(seed)
	if err != nil {
		return Bundle{}, fmt.Errorf("make the certificate authority: %w", err)
	}
	ca := authority{Certificate: pair, publicPEM: certificatePEM(pair)}
	if ca.publicFile, err = filepath.Abs(filepath.Join(dir, publicName)); err != nil {
		return Bundle{}, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return Bundle{}, err
	}
	if err := writeAtomically(ca.publicFile, ca.publicPEM, 0o644); err != nil {
		return Bundle{}, err
	}
	return ca.bundle(names)
}

func deriveAuthority(seed []byte) (tls.Certificate, error) {
	scalar := sha256.Sum256(seed)
	scalar[0] &= 0x7f // keeps it below the order of the curve
	key, err := ecdsa.ParseRawPrivateKey(elliptic.P256(), scalar[:])
	if err != nil {
		return tls.Certificate{}, err
	}
	public, err := key.PublicKey.Bytes()
	if err != nil {
		return tls.Certificate{}, err
	}
	id := sha256.Sum256(public)
	template := &x509.Certificate{
		// The suffix tells the authorities of several installations apart in one trust store.
		Subject:               pkix.Name{CommonName: fmt.Sprintf("Loopwright CA %x", id[:4])},
		SerialNumber:          new(big.Int).SetBytes(id[:16]),
		SubjectKeyId:          id[:20],
		NotBefore:             time.Date(2020, time.January, 1, 0, 0, 0, 0, time.UTC),
		NotAfter:              time.Date(2100, time.January, 1, 0, 0, 0, 0, time.UTC),
		KeyUsage:              x509.KeyUsageCertSign | x509.KeyUsageCRLSign,
		BasicConstraintsValid: true,
		IsCA:                  true,
		MaxPathLenZero:        true,
	}
	// With no source of randomness, the signature is the deterministic one of RFC 6979.
	der, err := x509.CreateCertificate(nil, template, template, key.Public(), key)
	if err != nil {
		return tls.Certificate{}, err
	}
	leaf, err := x509.ParseCertificate(der)
	return tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}
