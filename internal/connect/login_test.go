package connect

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// TestMain hides the developer's own settings and credentials, and switches
// off every cloud metadata service, so that no test can leave loopback.
func TestMain(m *testing.M) {
	for _, entry := range os.Environ() {
		name, _, _ := strings.Cut(entry, "=")
		prefixes := []string{"PG", "AWS_", "AZURE_", "GOOGLE_", "GCE_", "CLOUDSDK_", "IDENTITY_", "MSI_", "IMDS_"}
		if slices.ContainsFunc(prefixes, func(p string) bool { return strings.HasPrefix(name, p) }) {
			_ = os.Unsetenv(name)
		}
	}
	_ = os.Setenv("AWS_EC2_METADATA_DISABLED", "true")
	_ = os.Setenv("AZURE_TOKEN_CREDENTIALS", "EnvironmentCredential")
	m.Run()
}

// isolate gives the test an empty home folder, which it returns, and no proxy.
// Servers are started first: finding PostgreSQL may need the real ones.
func isolate(t *testing.T) string {
	t.Helper()
	for _, name := range []string{"ALL_PROXY", "all_proxy", "NO_PROXY", "no_proxy"} {
		t.Setenv(name, "")
	}
	home := t.TempDir()
	t.Setenv("HOME", home)
	return home
}

// superuser returns the settings that log in to server, after the changes.
func superuser(server *pgserver.Server, changes ...func(*Settings)) Settings {
	s := Settings{Host: pgserver.Host, Port: server.Port, Password: pgserver.Password, TimeoutSeconds: 20}
	for _, change := range changes {
		change(&s)
	}
	return s
}

// ask logs in to database and returns the one value that query selects.
func ask(t *testing.T, d *Dialer, database, query string) string {
	t.Helper()
	conn, err := d.Connect(t.Context(), database)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.Close(t.Context()) }()
	result := conn.ExecParams(t.Context(), query, nil, nil, nil, nil).Read()
	if result.Err != nil {
		t.Fatal(result.Err)
	}
	return string(result.Rows[0][0])
}

func wantAnswer(t *testing.T, s Settings, query, want string) {
	t.Helper()
	if got := ask(t, New(s), "postgres", query); got != want {
		t.Errorf("%s = %q, want %q", query, got, want)
	}
}

// wantFailure checks that a login fails in one line, with each of the phrases
// and without the password.
func wantFailure(t *testing.T, s Settings, phrases ...string) error {
	t.Helper()
	conn, err := New(s).Connect(t.Context(), "postgres")
	if err == nil {
		_ = conn.Close(t.Context())
		t.Fatal("the login succeeded")
	}
	t.Log(err)
	for _, phrase := range phrases {
		if !strings.Contains(err.Error(), phrase) {
			t.Errorf("the error lacks %q", phrase)
		}
	}
	if strings.Contains(err.Error(), "\n") {
		t.Error("the error has several lines")
	}
	wantHidden(t, err, s.Password)
	return err
}

func wantHidden(t *testing.T, err error, secret string) {
	t.Helper()
	if secret != "" && strings.Contains(fmt.Sprintf("%v %+v", err, err), secret) {
		t.Errorf("the error shows the secret %q", secret)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// write saves content at the joined path, and returns that path.
func write(t *testing.T, content string, path ...string) string {
	t.Helper()
	name := filepath.Join(path...)
	if err := os.MkdirAll(filepath.Dir(name), 0o700); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(name, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
	return name
}
