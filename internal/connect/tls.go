package connect

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// parseWithTLS is parse, plus what pgx lacks: certificates given as PEM text,
// and libpq's lowest TLS version.
func parseWithTLS(k keywords) (*pgconn.Config, error) {
	k = maps.Clone(k)
	if k["sslmode"] == "disable" {
		k.disableTLS()
	}
	roots, err := takeRoots(k)
	if err != nil {
		return nil, err
	}
	client, err := takeClientCertificate(k)
	if err != nil {
		return nil, err
	}
	config, err := parse(k)
	if err != nil {
		return nil, err
	}
	for _, c := range tlsConfigs(config) {
		if roots != nil {
			c.RootCAs = roots
		}
		if client != nil {
			c.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return client, nil }
		}
		if strings.EqualFold(k["ssl_min_protocol_version"], "TLSv1.3") {
			c.MinVersion = tls.VersionTLS13
		}
	}
	return config, nil
}

// disableTLS also blanks the certificates, which pgx would read all the same.
func (k keywords) disableTLS() {
	k["sslmode"], k["sslrootcert"], k["sslcert"], k["sslkey"] = "disable", "", "", ""
}

// takeRoots loads sslrootcert, if it is set, and removes it from k.
func takeRoots(k keywords) (*x509.CertPool, error) {
	if k["sslrootcert"] == "" || k["sslrootcert"] == "system" {
		return nil, nil
	}
	text, err := readPEM("sslrootcert", k["sslrootcert"])
	if err != nil {
		return nil, err
	}
	roots := x509.NewCertPool()
	if !roots.AppendCertsFromPEM(text) {
		return nil, errors.New("sslrootcert holds no PEM certificate")
	}
	k["sslrootcert"] = ""
	if k["sslmode"] == "require" {
		k["sslmode"] = "verify-ca" // As in libpq.
	}
	return roots, nil
}

// takeClientCertificate loads sslcert and sslkey, if both are set, and removes
// them from k. An encrypted key file is left to pgx, which has PGSSLPASSWORD.
func takeClientCertificate(k keywords) (*tls.Certificate, error) {
	if k["sslcert"] == "" || k["sslkey"] == "" {
		return nil, nil
	}
	cert, err := readPEM("clientcert.cert", k["sslcert"])
	if err != nil {
		return nil, err
	}
	key, err := readPEM("clientcert.key", k["sslkey"])
	if err != nil {
		return nil, err
	}
	if strings.Contains(string(key), "Proc-Type: 4,ENCRYPTED") && !isPEM(k["sslkey"]) && !isPEM(k["sslcert"]) {
		return nil, nil
	}
	pair, err := tls.X509KeyPair(cert, key)
	if err != nil {
		return nil, fmt.Errorf("clientcert needs a PEM certificate and its unencrypted key: %w", err)
	}
	k["sslcert"], k["sslkey"] = "", ""
	return &pair, nil
}

func isPEM(value string) bool { return strings.Contains(value, "-----BEGIN ") }

// readPEM returns value if it is PEM text, or else the file that it names. It
// undoes what editors, heredocs and CI variables do to such text.
func readPEM(setting, value string) ([]byte, error) {
	if !isPEM(value) {
		content, err := os.ReadFile(strings.TrimSpace(value))
		if unreadable, ok := errors.AsType[*fs.PathError](err); ok {
			// The value is not quoted: it may be a mangled key and no path at all.
			return nil, fmt.Errorf("%s is neither PEM text nor the path of a readable file: %w", setting, unreadable.Err)
		}
		value = string(content)
	}
	var text []byte
	for line := range strings.Lines(strings.NewReplacer(`\n`, "\n", `\r`, "", "\uFEFF", "").Replace(value)) {
		text = append(text, strings.TrimSpace(line)+"\n"...)
	}
	return text, nil
}

// tlsConfigs returns the TLS configuration of each attempt that uses TLS.
func tlsConfigs(config *pgconn.Config) []*tls.Config {
	var all []*tls.Config
	if config.TLSConfig != nil {
		all = append(all, config.TLSConfig)
	}
	for _, fallback := range config.Fallbacks {
		if fallback.TLSConfig != nil {
			all = append(all, fallback.TLSConfig)
		}
	}
	return all
}
