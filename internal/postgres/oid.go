package postgres

import (
	"context"
	"strconv"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// NameOf returns the name that the object with an OID has now, or "" if there is none. database is where to look.
func NameOf(ctx context.Context, r *executor.Reader, database string, kind statement.Kind, oid int64) (string, error) {
	source := map[statement.Kind]string{
		statement.Role: "rolname FROM pg_roles", statement.Database: "datname FROM pg_database", statement.Schema: "nspname FROM pg_namespace",
		statement.ForeignServer: "srvname FROM pg_foreign_server", statement.Publication: "pubname FROM pg_publication",
		statement.Subscription: "subname FROM pg_subscription",
	}[kind]
	type named struct{ Name string }
	found, err := executor.Catalog[named]{WholeAfter: 4, SQL: `SELECT key::text, name FROM (SELECT oid, ` + source + `) o (key, name)`}.
		Start(ctx, r, database, strconv.FormatInt(oid, 10))()
	if len(found) == 0 {
		return "", err
	}
	return found[0].Name, nil
}
