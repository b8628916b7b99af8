package postgres

import (
	"context"
	"strconv"
	"strings"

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

// StartSystemID begins to ask, in any database, for the number that initdb gave the server. An OID means something only
// together with that. The answer is empty if the server does not tell.
func StartSystemID(ctx context.Context, r *executor.Reader, database string) func() string {
	await := r.StartConstant(ctx, database, statement.Select(`SELECT system_identifier FROM pg_control_system()`))
	return func() string {
		rows, _ := await()
		return strings.Join(executor.Texts(rows), "")
	}
}
