package postgres

import (
	"context"
	"fmt"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// GrantObstacle says why the server can never make a grant on parameters or languages, or returns "".
func GrantObstacle(ctx context.Context, r *executor.Reader, g Grant) (_ string, err error) {
	switch {
	case g.Type == acl.OnParameter:
		server := r.KnownServer()
		if server.Major == 0 {
			server, err = r.Server(ctx, r.Database())
		}
		if tooOld := requireParameterGrants(server); tooOld != nil {
			return tooOld.Error() + ".", err
		}
	case g.Type == acl.OnLanguage && g.Access.Held != 0:
		rows, err := r.StartShared(ctx, g.Database, statement.Select(
			`SELECT lanname FROM pg_language WHERE NOT lanpltrusted AND lanname = ANY ($1::name[]) ORDER BY 1`, sqltext.Array(g.bareNames())))()
		if len(rows) == 0 {
			return "", err
		}
		return fmt.Sprintf("Only superusers can use an untrusted language, and no grant changes that. Remove %s from objects.", sqltext.Identifiers(executor.Texts(rows))), err
	}
	return "", err
}
