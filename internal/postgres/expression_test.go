package postgres

import (
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/testing/pgserver"
)

// awkwardExpression joins values that are nearly well formed, because the server would refuse almost all of plain noise.
func awkwardExpression(random *rand.Rand) string {
	pick := func(choices ...string) string { return choices[random.IntN(len(choices))] }
	shapes := []string{"'_'", "E'_'", "name'_'", "e'_'\n'_'", "E'' --_\n'_'", "$$_$$", "$a$_$a$", "'a'/*_*/", "'a'/*/*_*/_*/", "'a'--_", `(SELECT 'a' "_")`, "(SELECT 'a' a$$)", "('_')"}
	var text strings.Builder
	for i := range 1 + random.IntN(3) {
		if i > 0 {
			text.WriteString(pick("||", "||", ",", "),(", "),(", "\n", ");SELECT("))
		}
		for _, r := range pick(shapes...) {
			if r != '_' {
				text.WriteRune(r)
				continue
			}
			for range random.IntN(3) {
				text.WriteString(pick("'", "''", `"`, `\`, `\'`, "$$", "$a$", "$", "--", "/*", "*/", "(", ")", ",", "),(", ";", "\n", "\r", " ", "é"))
			}
		}
	}
	return text.String()
}

func TestAnExpressionStaysInItsPlace(t *testing.T) {
	s := startServer(t, map[string]string{"log_min_messages": "fatal"})
	conn, err := s.login(t.Context(), pgserver.Superuser, "postgres")
	must(t, err)
	defer conn.Close(t.Context())
	random, ran, refused := rand.New(rand.NewPCG(1, 1)), 0, 0
	for range 10_000 {
		text := awkwardExpression(random)
		if refusal := sqltext.CheckExpression(text); refusal != nil {
			// The text has no brackets, so the server takes it between two only if it is whole.
			if _, err := conn.Exec(t.Context(), "SELECT ARRAY["+text+"\n]").ReadAll(); err == nil {
				t.Fatalf("%q is valid, and is refused because %v", text, refusal)
			}
			refused++
			continue
		}
		// The simple protocol would run a second statement too.
		results, err := conn.Exec(t.Context(), "SELECT "+sqltext.Expression(text)+", 42").ReadAll()
		if err != nil {
			continue
		}
		if row := results[0].Rows[0]; len(results) != 1 || len(row) != 2 || string(row[1]) != "42" {
			t.Fatalf("%q is accepted, and gives %d results, the first being %q", text, len(results), row)
		}
		ran++
	}
	if conn.IsClosed() || ran < 1000 || refused < 1000 {
		t.Errorf("too little was tried: %d expressions ran, and %d were refused", ran, refused)
	}
}
