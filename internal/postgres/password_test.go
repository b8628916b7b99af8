package postgres

import (
	"fmt"
	"math/rand/v2"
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
		"bell\a-Secret", "🍎-Secret", "\u0627\u0031-Secret", "md5-Secret",
		"zero\u200bwidth-Secret", "\u1d2c-Secret", "\u1806-Secret", "\u0340-Secret", "\u2135-Secret", "\u00ad", "SCRAM-SHA-256$-Secret",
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

func TestPrepareAgreesWithTheServer(t *testing.T) {
	s := startServer(t, nil)
	random, script, passwords := rand.New(rand.NewPCG(1, 0)), "", make([]string, 300)
	for i := range passwords {
		for range 1 + random.IntN(2) {
			// These blocks have the spaces, the ignorable and the right-to-left characters, and most of what normalises.
			block := []rune{0xa0, 0x300, 0x5d0, 0x1800, 0x1d00, 0x2000, 0x2100, 0x3300, 0xfb00, 0xfe00, 0x1d400}[random.IntN(11)]
			passwords[i] += string(block + random.Int32N(128))
		}
		script += fmt.Sprintf("CREATE ROLE r%d PASSWORD %s;", i, sqltext.Literal(passwords[i]))
	}
	s.sql("postgres", script)
	c := s.client("postgres", 0)
	for i, password := range passwords {
		if role, err := ReadRole(t.Context(), c.Reader(), fmt.Sprint("r", i)); err != nil || !role.HasPassword(password) {
			t.Errorf("%+q is prepared as %+q, which the server does not do: %v", password, prepare(password), err)
		}
	}
}
