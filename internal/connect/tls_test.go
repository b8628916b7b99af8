package connect

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

const encrypted = "SELECT ssl FROM pg_stat_ssl WHERE pid = pg_backend_pid()"

func TestSSLModes(t *testing.T) {
	secure := pgserver.ForTest(t, pgserver.Options{TLS: true})
	plain := pgserver.ForTest(t, pgserver.Options{})
	isolate(t)
	root := string(must(os.ReadFile(secure.RootCert())))
	stranger := certificatePEM(selfSigned("stranger").Certificate[0])

	for _, c := range []struct {
		name, mode, root string
		server           *pgserver.Server
		ssl, failure     string
	}{
		{name: "the default encrypts", server: secure, ssl: "t"},
		{name: "the default never falls back", server: plain, failure: `sslmode "require"`},
		{name: "disable", mode: "disable", server: secure, ssl: "f"},
		{name: "disable reads no certificate", mode: "disable", root: "absent.crt", server: plain, ssl: "f"},
		{name: "allow starts plain", mode: "allow", server: secure, ssl: "f"},
		{name: "prefer encrypts", mode: "prefer", server: secure, ssl: "t"},
		{name: "prefer falls back", mode: "prefer", server: plain, ssl: "f"},
		{name: "any case", mode: " Require", server: secure, ssl: "t"},
		{name: "require with the root", mode: "require", root: secure.RootCert(), server: secure, ssl: "t"},
		{name: "require verifies against a given root", root: stranger, server: secure, failure: "sslrootcert"},
		{name: "a missing root is not ignored", root: "absent.crt", server: secure, failure: "sslrootcert is neither"},
		{name: "a root that is no certificate", root: write(t, "text", t.TempDir(), "root"), server: secure, failure: "sslrootcert holds no"},
		{name: "verify-ca", mode: "verify-ca", root: root, server: secure, ssl: "t"},
		{name: "verify-ca, wrong root", mode: "verify-ca", root: stranger, server: secure, failure: "sslrootcert"},
		{name: "verify-ca, no root", mode: "verify-ca", server: secure, failure: "sslrootcert"},
		{name: "verify-full, path", mode: "verify-full", root: secure.RootCert(), server: secure, ssl: "t"},
		{name: "verify-full, a bundle", mode: "verify-full", root: stranger + root, server: secure, ssl: "t"},
		{name: "verify-full, wrong root", mode: "verify-full", root: stranger, server: secure, failure: "sslrootcert"},
		{name: "the system's roots", root: "system", server: secure, failure: "sslrootcert"},
		{name: "an indented heredoc", root: "  " + strings.ReplaceAll(root, "\n", "\r\n  "), server: secure, ssl: "t"},
		{name: "escaped line ends", root: strings.ReplaceAll(root, "\n", `\n`), server: secure, ssl: "t"},
		{name: "a byte order mark", root: write(t, "\uFEFF"+root, t.TempDir(), "root"), server: secure, ssl: "t"},
		{name: "no such mode", mode: "on", server: secure, failure: "sslmode is invalid"},
	} {
		t.Run(c.name, func(t *testing.T) {
			s := superuser(c.server, func(s *Settings) { s.SSLMode, s.RootCert = c.mode, c.root })
			if c.failure != "" {
				_ = wantFailure(t, s, c.failure)
				return
			}
			wantAnswer(t, s, encrypted, c.ssl)
		})
	}

	t.Run("only verify-full checks the name", func(t *testing.T) {
		url, _ := socksTo(t, secure.Addr())
		t.Setenv("ALL_PROXY", url)
		s := superuser(secure, func(s *Settings) { s.Host, s.SSLMode, s.RootCert = "127.0.0.2", "verify-ca", root })
		wantAnswer(t, s, encrypted, "t")
		s.SSLMode = "verify-full"
		_ = wantFailure(t, s, "127.0.0.2", "set host to a name in the server's certificate")
	})
	t.Run("a root written after a failed login", func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "root.crt")
		d := New(superuser(secure, func(s *Settings) { s.RootCert = path }))
		if _, err := d.Connect(t.Context(), "postgres"); err == nil {
			t.Fatal("the login succeeded without the root")
		}
		write(t, root, path)
		logIn(t, d, 1)
	})
}

func TestClientCertificates(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{TLS: true, HBA: []string{"hostssl all app 127.0.0.1/32 cert"}})
	must(server.SQL(t.Context(), "postgres", "CREATE ROLE app LOGIN"))
	home := isolate(t)
	cert, key, err := server.ClientCert("app")
	if err != nil {
		t.Fatal(err)
	}
	certPath, keyPath := write(t, string(cert), home, "it's a.crt"), write(t, string(key), home, "app.key")
	with := func(cert, key string) Settings {
		return Settings{Host: pgserver.Host, Port: server.Port, Username: "app", ClientCert: cert, ClientKey: key}
	}

	wantAnswer(t, with(certPath, keyPath), "SELECT current_user", "app")
	wantAnswer(t, with(string(cert), string(key)), "SELECT current_user", "app")
	wantAnswer(t, with(certPath, string(key)), "SELECT current_user", "app")
	_ = wantFailure(t, with("", ""), "check clientcert")

	_, otherKey, _ := server.ClientCert("other")
	_ = wantFailure(t, with(certPath, string(otherKey)), "clientcert", "does not match")
	body := strings.Split(string(key), "\n")[1]
	wantHidden(t, wantFailure(t, with(certPath, body), "clientcert.key is neither"), body)

	t.Setenv("PGSSLCERT", certPath)
	t.Setenv("PGSSLKEY", keyPath)
	wantAnswer(t, with("", ""), "SELECT current_user", "app")

	block, _ := pem.Decode(key)
	block = must(x509.EncryptPEMBlock(rand.Reader, block.Type, block.Bytes, []byte("key-secret"), x509.PEMCipherAES256)) //nolint:staticcheck // The format is old, but libpq's users have such keys.
	write(t, string(pem.EncodeToMemory(block)), keyPath)
	_ = wantFailure(t, with(certPath, keyPath), "sslpassword")
	t.Setenv("PGSSLPASSWORD", "key-secret")
	wantAnswer(t, with(certPath, keyPath), "SELECT current_user", "app")
}

func TestLowestTLSVersion(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{TLS: true, Settings: map[string]string{"ssl_max_protocol_version": "TLSv1.2"}})
	isolate(t)
	wantAnswer(t, superuser(server), encrypted, "t")
	t.Setenv("PGSSLMINPROTOCOLVERSION", "TLSv1.3")
	_ = wantFailure(t, superuser(server), "protocol version")
}

func TestHandshakeNeedsOneHello(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{TLS: true})
	isolate(t)
	conn := must(New(superuser(server)).Connect(t.Context(), "postgres"))
	defer func() { _ = conn.Close(t.Context()) }()
	if conn.Conn().(*tls.Conn).ConnectionState().HelloRetryRequest {
		t.Error("the server asked for a second hello")
	}
}

func TestServerWithAnUnusualCurve(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{})
	isolate(t)
	var dials record
	config := &tls.Config{Certificates: []tls.Certificate{selfSigned("front")}, CurvePreferences: []tls.CurveID{tls.X25519}}
	front := listen(t, func(conn net.Conn) {
		dials.add("")
		_, _ = io.ReadFull(conn, make([]byte, 8))
		_, _ = conn.Write([]byte("S"))
		relay(t, tls.Server(conn, config), server.Addr())
	})
	t.Setenv("PGCHANNELBINDING", "disable") // The server behind the front sees no TLS.
	s := superuser(server, func(s *Settings) { s.Port = front.Port })
	logIn(t, New(s), 3)
	if got := len(dials.all()); got != 4 {
		t.Errorf("3 logins dialled %d times, want 4", got)
	}
	s.SSLMode = "prefer"
	logIn(t, New(s), 1)
	if got := len(dials.all()); got != 5 {
		t.Errorf("sslmode prefer dialled %d times, want 1", got-4)
	}
}
