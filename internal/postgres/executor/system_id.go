package executor

import (
	"context"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// StartSystemID begins to ask, in any database, for the number that initdb gave the server. An OID means something only
// together with that. The answer is empty if the server does not tell.
func (r *Reader) StartSystemID(ctx context.Context, database string) func() string {
	if known := r.executor.systemID.Load(); known != nil {
		return func() string { return *known }
	}
	await := r.StartShared(ctx, database, statement.Select(`SELECT system_identifier FROM pg_control_system()`))
	return func() string {
		rows, err := await()
		id := strings.Join(Texts(rows), "")
		if err == nil || pgerror.HasCode(err, pgerror.InsufficientPrivilege) || pgerror.IsUsersMistake(err) {
			r.executor.systemID.Store(&id)
		}
		return id
	}
}
