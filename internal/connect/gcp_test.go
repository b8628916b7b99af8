package connect

import (
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// fakeCloudSQL plays Google's APIs and the instance project:region:db in front
// of server. It returns the login token that each client certificate was asked
// for with. The refresh token "revoked" is refused.
func fakeCloudSQL(t *testing.T, server *pgserver.Server, certificateLife time.Duration) *record {
	t.Helper()
	authority, logins := selfSigned("project:db"), new(record)
	clients := x509.NewCertPool()
	clients.AddCert(authority.Leaf)
	config := &tls.Config{Certificates: []tls.Certificate{authority}, ClientAuth: tls.RequireAndVerifyClientCert, ClientCAs: clients}
	instance := listen(t, func(conn net.Conn) { relay(t, tls.Server(conn, config), server.Addr()) })
	// The connector's port is fixed, so a proxy takes it to the instance's.
	url, _ := socksTo(t, instance.String())
	t.Setenv("ALL_PROXY", url)

	fakeWeb(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		var body struct {
			Scope       []string `json:"scope"`
			PublicKey   string   `json:"public_key"`
			AccessToken string   `json:"access_token"`
		}
		switch path := r.URL.Path; {
		case path == "/token" && r.FormValue("refresh_token") == "revoked":
			http.Error(w, `{"error": "invalid_grant"}`, http.StatusBadRequest)
		case path == "/token":
			_, _ = fmt.Fprint(w, `{"access_token": "own-token", "token_type": "Bearer", "expires_in": 3600}`)
		case strings.HasSuffix(path, "/deployer@project.test:generateAccessToken") && r.Header.Get("Authorization") == "Bearer own-token":
			_ = json.NewDecoder(r.Body).Decode(&body)
			_, _ = fmt.Fprintf(w, `{"accessToken": "deployer %s", "expireTime": %q}`, body.Scope[0], time.Now().Add(time.Hour).Format(time.RFC3339))
		case strings.HasSuffix(path, "/projects/project/instances/db/connectSettings"):
			_, _ = fmt.Fprintf(w, `{"region": "region", "backendType": "SECOND_GEN", "databaseVersion": "POSTGRES_16",
				"ipAddresses": [{"type": "PRIVATE", "ipAddress": "127.0.0.1"}], "serverCaCert": {"cert": %q}}`, certificatePEM(authority.Leaf.Raw))
		case strings.HasSuffix(path, "/projects/project/instances/db:generateEphemeralCert"):
			_ = json.NewDecoder(r.Body).Decode(&body)
			logins.add(body.AccessToken)
			key, _ := pem.Decode([]byte(body.PublicKey))
			der := must(x509.CreateCertificate(rand.Reader, &x509.Certificate{NotAfter: time.Now().Add(certificateLife)},
				authority.Leaf, must(x509.ParsePKIXPublicKey(key.Bytes)), authority.PrivateKey))
			_, _ = fmt.Fprintf(w, `{"ephemeralCert": {"cert": %q}}`, certificatePEM(der))
		default:
			http.Error(w, `{"error": {"code": 403, "message": "denied"}}`, http.StatusForbidden)
		}
	})
	return logins
}

func googleUser(refreshToken string) string {
	return fmt.Sprintf(`{"type": "authorized_user", "client_id": "fake", "client_secret": "fake-secret", "refresh_token": %q}`, refreshToken)
}

func TestSchemeGCP(t *testing.T) {
	server := pgserver.ForTest(t, pgserver.Options{})
	home := isolate(t)
	// With this set, Google's library takes the machine for Compute Engine and asks nobody else.
	metadata := httptest.NewServer(http.NotFoundHandler())
	defer metadata.Close()
	t.Setenv("GCE_METADATA_HOST", metadata.Listener.Addr().String())
	t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", write(t, googleUser("valid"), home, "user.json"))
	s := Settings{Scheme: SchemeGCP, Host: "project:region:db", Password: pgserver.Password, TimeoutSeconds: 20}

	t.Run("one certificate serves many logins and cancel requests", func(t *testing.T) {
		logins := fakeCloudSQL(t, server, time.Hour)
		logIn(t, New(s), 3)
		if got := logins.all(); !slices.Equal(got, []string{"own-token"}) {
			t.Errorf("certificates were issued for %q", got)
		}
		wantCancel(t, s)
	})
	t.Run("impersonation, renewed near its end", func(t *testing.T) {
		logins := fakeCloudSQL(t, server, time.Minute)
		s := s
		s.Host, s.GCPImpersonate = "project/region/db", "deployer@project.test"
		logIn(t, New(s), 2)
		if got, want := logins.all(), "deployer "+googleLoginScope; !slices.Equal(got, []string{want, want}) {
			t.Errorf("certificates were issued for %q, want %q twice", got, want)
		}
		s.GCPImpersonate = "other@project.test"
		wantHidden(t, wantFailure(t, s, "gcp_iam_impersonate_service_account"), "own-token")
	})
	t.Run("GOOGLE_CREDENTIALS", func(t *testing.T) {
		fakeCloudSQL(t, server, time.Hour)
		t.Setenv("GOOGLE_APPLICATION_CREDENTIALS", home+"/absent")
		_ = wantFailure(t, s, "has no Google credentials")
		for _, value := range []string{googleUser("valid"), home + "/user.json"} {
			t.Setenv("GOOGLE_CREDENTIALS", value)
			logIn(t, New(s), 1)
		}
		t.Setenv("GOOGLE_CREDENTIALS", googleUser("revoked"))
		wantHidden(t, wantFailure(t, s, "invalid_grant", "Google credentials"), "fake-secret")
		t.Setenv("GOOGLE_CREDENTIALS", googleUser("valid")[1:])
		wantHidden(t, wantFailure(t, s, "GOOGLE_CREDENTIALS is neither"), "fake-secret")
	})
	t.Run("host is no instance", func(t *testing.T) {
		fakeCloudSQL(t, server, time.Hour)
		s := s
		s.Host = "db"
		_ = wantFailure(t, s, "project:region:instance")
	})
}
