package testbed

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"os"
	"path/filepath"
	"time"
)

func writeEngineFiles(dir string) error {
	if err := os.Mkdir(dir, 0o755); err != nil {
		return err
	}
	// The engine gets a containerd of ours, since the one that it would start writes to /opt.
	containerd := `
version = 2
root = "` + dir + `/containerd"
state = "/run/docker-containerd"
disabled_plugins = ["io.containerd.internal.v1.opt", "io.containerd.grpc.v1.cri"]
grpc = { address = "` + dir + `/containerd.sock" }
`
	return errors.Join(
		os.WriteFile(filepath.Join(dir, "containerd.toml"), []byte(containerd), 0o600),
		os.WriteFile(filepath.Join(dir, "daemon.json"), []byte("{}"), 0o600),
		writeCertificate(dir, "engine", x509.ExtKeyUsageServerAuth),
		writeCertificate(dir, "client", x509.ExtKeyUsageClientAuth),
	)
}

// writeCertificate writes name.crt, which is its own authority, and name.key.
func writeCertificate(dir, name string, usage x509.ExtKeyUsage) error {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: name}, IPAddresses: []net.IP{net.ParseIP(nodeIP)},
		NotBefore: time.Now().Add(-time.Hour), NotAfter: time.Now().Add(24 * time.Hour),
		ExtKeyUsage: []x509.ExtKeyUsage{usage}, IsCA: true, BasicConstraintsValid: true,
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return err
	}
	encodedKey, err := x509.MarshalPKCS8PrivateKey(key)
	return errors.Join(err,
		os.WriteFile(filepath.Join(dir, name+".crt"), pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}), 0o600),
		os.WriteFile(filepath.Join(dir, name+".key"), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: encodedKey}), 0o600),
	)
}
