package postgres

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
)

func TestConnInfoSecrets(t *testing.T) {
	for connInfo, passwords := range map[string][]string{
		"host=far user=ann":                                  nil,
		"postgres://ann@far:5432/orchard":                    nil,
		"password = hunter2 host=far":                        {"hunter2"},
		"password='hun ter2' sslpassword=key":                {"hun ter2", "key"},
		"password=100%":                                      {"100%"},
		"postgres://ann:hun%40ter2@far/orchard":              {"hun%40ter2", "hun@ter2"},
		"postgres://ann:hun@ter/2@far/orchard":               {"hun@ter/2"},
		"postgres://far/orchard?password=hunter2&user=annie": {"hunter2"},
	} {
		if got, want := distinctTexts(connInfoSecrets(connInfo)), distinctTexts(passwords, []string{connInfo}); !slices.Equal(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestWithoutPassword(t *testing.T) {
	const invalid, encode, kept = "not a valid connection string", "percent-encode it", "ter2"
	for _, c := range []struct{ reason, connInfo, code, want string }{
		{"the rest of a password is taken for a keyword", "host=far password=hun ter2", pgerror.SyntaxError, invalid},
		{"the rest after an @ is taken for the host", "postgres://ann:hun@ter2@far/orchard", pgerror.ConnectionFailure, encode},
		{"the rest after a / is taken for the database", "postgresql://ann:1/ter2@far", pgerror.ConnectionFailure, encode},
		{"the rest after a ? is taken for parameters", "postgres://ann:hun?ter2@far", pgerror.ConnectionFailure, encode},
		{"the rest after an & is taken for a parameter", "postgres://far/?password=hun&ter2", pgerror.ConnectionFailure, encode},
		{"a URI may lack a slash", "postgres:/ann:ter2@far", pgerror.ConnectionFailure, encode},
		{"older servers give a failed connection no code of its own", "postgres://ann:hun@ter2@far", pgerror.InternalError, encode},
		{"a sound URI keeps the server's reason", "postgres://ann:hun%40ter@far:5432/orchard?sslmode=require", pgerror.ConnectionFailure, kept},
		{"a sound parameter keeps the server's reason", "postgres://far/?password=hun&user=ann", pgerror.ConnectionFailure, kept},
		{"keywords need no encoding", "host=far password=a@b/c@d", pgerror.ConnectionFailure, kept},
		{"another failure quotes no connection string", "postgres://ann:a@b@far", pgerror.InsufficientPrivilege, kept},
	} {
		got := WithoutPassword(c.connInfo, fmt.Errorf("creating: %w", &pgconn.PgError{Code: c.code, Message: `about "ter2"`})).Error()
		if !strings.Contains(got, c.want) || c.want != kept && strings.Contains(got, "ter2") {
			t.Errorf("%s: got %s", c.reason, got)
		}
	}
	must(t, WithoutPassword("postgres://ann:a@b@far", nil))
	unconfirmed := errors.Join(pgerror.ErrUnconfirmed, &pgconn.PgError{Code: pgerror.ConnectionFailure})
	if got := WithoutPassword("postgres://ann:a@b@far", unconfirmed); !errors.Is(got, pgerror.ErrUnconfirmed) {
		t.Errorf("a write that may have been made is reported as %v", got)
	}
}
