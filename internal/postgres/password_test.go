package postgres

import (
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
)

// The server is the judge both ways: it must accept our verifier at login, and we must recognise the one it derives.
func TestVerifiersAgreeWithTheServer(t *testing.T) {
	s := startServer(t, map[string]string{"log_statement": "all"})
	c := s.client("postgres", 0)
	createRoles(t, c, "picker")
	for _, password := range []string{
		`it's a \ "Secret"`, "pässwörd-Secret", "pa\u0308ss-Secret", "soft\u00adhyphen-Secret", "no\u00a0break-Secret", "\u2168-Secret",
		"bell\a-Secret", "🍎-Secret", "\u0627\u0031-Secret", "md5-Secret", "SCRAM-SHA-256$-Secret",
	} {
		want := plainRole("picker")
		want.Login, want.Password = true, &password
		must(t, c.apply(t.Context(), UpdateRole("picker", want)))
		login := s.Command(t.Context(), "psql", "-h", "127.0.0.1", "-U", "picker", "-d", "postgres", "-wc", "SELECT")
		login.Env = append(login.Environ(), "PGPASSWORD="+password)
		if out, err := login.CombinedOutput(); err != nil {
			t.Errorf("logging in with %q: %s", password, out)
		}
		for _, method := range []string{"scram-sha-256", "md5"} {
			s.sql("postgres", "SET log_statement = none; SET password_encryption = '"+method+"'; ALTER ROLE picker PASSWORD "+sqltext.Literal(password))
			role, err := ReadRole(t.Context(), c.Reader(), "picker")
			must(t, err)
			if !role.HasPassword(password) || role.HasPassword(password+"x") || role.HasPassword("") {
				t.Errorf("%q is misjudged under %s", password, method)
			}
		}
	}
	log, err := s.Log()
	must(t, err)
	if strings.Contains(log, "-Secret") || strings.Contains(log, `"Secret"`) || !strings.Contains(log, "SCRAM-SHA-256$4096") {
		t.Error("the server's log should hold verifiers and no password")
	}
}
