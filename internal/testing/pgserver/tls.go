package pgserver

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"net"
	"path/filepath"
	"time"
)

const rootCertFile = "root.crt"

// RootCert returns the path of the certificate that signed the server's own, with [Options.TLS].
func (s *Server) RootCert() string { return filepath.Join(s.DataDir(), rootCertFile) }

// ClientCert returns a PEM certificate and key that the server accepts for a role, given an
// [Options.HBA] line such as "hostssl all all 127.0.0.1/32 cert".
func (s *Server) ClientCert(role string) (cert, key []byte, err error) {
	if s.authority == nil {
		return nil, nil, errors.New("a client certificate needs a server started with Options.TLS")
	}
	return s.authority.issue(role)
}

// authority signs one server's certificates.
type authority struct {
	cert *x509.Certificate
	key  *ecdsa.PrivateKey
	pem  []byte
}

func newAuthority() (*authority, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	a := &authority{cert: certificate("throwaway authority"), key: key}
	a.cert.IsCA, a.cert.KeyUsage = true, x509.KeyUsageCertSign
	a.pem, err = a.sign(a.cert, key)
	return a, err
}

func (a *authority) issue(name string) (certPEM, keyPEM []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, nil, err
	}
	keyDER, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, nil, err
	}
	cert := certificate(name)
	cert.DNSNames, cert.IPAddresses = []string{"localhost"}, []net.IP{net.ParseIP(Host)}
	certPEM, err = a.sign(cert, key)
	return certPEM, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: keyDER}), err
}

func (a *authority) sign(cert *x509.Certificate, key *ecdsa.PrivateKey) ([]byte, error) {
	der, err := x509.CreateCertificate(rand.Reader, cert, a.cert, key.Public(), a.key)
	return pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), err
}

func certificate(name string) *x509.Certificate {
	return &x509.Certificate{
		Subject:               pkix.Name{CommonName: name},
		NotBefore:             time.Now().Add(-time.Hour),
		NotAfter:              time.Now().AddDate(0, 0, 7),
		BasicConstraintsValid: true,
	}
}
