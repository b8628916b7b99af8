package postgres

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

func TestAnyTextStaysText(t *testing.T) {
	s := startServer(t, map[string]string{"standard_conforming_strings": "off"})
	c := s.client("postgres", 0)
	rapid.Check(t, func(r *rapid.T) {
		text := rapid.StringOfN(rapid.RuneFrom([]rune(`'"\{},; $=.aÉ苹🍎`+"\n")), 1, 40, -1).Draw(r, "text")
		result, err := c.Reader().Start(t.Context(), "postgres", statement.Select(
			"SELECT "+sqltext.Literal(text)+", ($1::text[])[2], (parse_ident($2))[1], $3::name", sqltext.Array([]string{"x", text}), sqltext.Identifier(text), text))()
		if err != nil {
			r.Fatal(err)
		}
		for i, want := range []string{text, text, text, sqltext.Truncate(text)} {
			if got := string(result[0][i]); got != want {
				r.Fatalf("column %d is %q", i, got)
			}
		}
	})
}

func TestEncodingsAreTheServers(t *testing.T) {
	s := startServer(t, nil)
	for encoding := range strings.SplitSeq(serverEncodings, ",") {
		aliases := strings.Fields(encoding)
		s.expect("postgres", fmt.Sprintf("SELECT count(DISTINCT pg_char_to_encoding(a)), min(pg_char_to_encoding(a)) >= 0 FROM unnest(ARRAY[%s]) a",
			sqltext.Literals(aliases)), "1|t")
	}
	for name := range strings.FieldsSeq(s.sql("postgres", "SELECT pg_encoding_to_char(i) FROM generate_series(0, pg_char_to_encoding('KOI8U')) i")) {
		if CanonicalEncoding(name) == "" {
			t.Errorf("%s is unknown", name)
		}
	}
}

func TestRoleSettingsAreReadAsTheServerMeansThem(t *testing.T) {
	s := startServer(t, nil)
	c := s.client("postgres", 0)
	path := []string{"$user", "Sales", "a, b", `say "hi"`, "x=y", "plain"}
	want := plainRole("picker")
	want.Settings.SearchPath = path
	err := c.apply(t.Context(), CreateRole(want))
	must(t, err)
	for _, spelling := range []string{"30000", "30s", "1.5min", " 2 h ", "1d", "250ms", "2500us", "0x10", "1e3", "1.5"} {
		meant := s.sql("postgres", fmt.Sprintf(`ALTER ROLE picker SET statement_timeout = '%s';
			BEGIN; SET LOCAL idle_in_transaction_session_timeout = 0; SET LOCAL lock_timeout = '%[1]s';
			SELECT setting FROM pg_settings WHERE name = 'lock_timeout'; COMMIT`, spelling))
		role, err := ReadRole(t.Context(), c.Reader(), "picker")
		must(t, err)
		if fmt.Sprint(role.Settings.StatementTimeout) != meant || !slices.Equal(role.Settings.SearchPath, path) {
			t.Errorf("%q means %s and reads as %+v", spelling, meant, role.Settings)
		}
	}
}
