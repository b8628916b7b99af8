package postgres

import (
	"context"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// A parameter has a row only while somebody has been granted something. The bootstrap superuser stands in as its owner.
const parametersSource = `
	SELECT 'parameters'::name, 'parameter', name, NULL, 10::oid, coalesce(p.paracl, acldefault('p', 10)), 0::oid, 0
	FROM unnest($1::text[]) name LEFT JOIN pg_parameter_acl p ON p.parname =
		CASE WHEN name = 'ssl_ecdh_curve' AND current_setting('server_version_num')::int >= 180000 THEN 'ssl_groups' ELSE name END`

// storedParameterName is the name under which the server keeps a parameter's privileges. It folds only ASCII letters.
func storedParameterName(name string) string {
	name = sqltext.LowerASCII(name)
	switch name {
	case "sort_mem":
		return "work_mem"
	case "vacuum_mem":
		return "maintenance_work_mem"
	}
	return name
}

func requireParameterGrants(server statement.Server) error {
	return server.Require(15, `object_type = "parameter"`)
}

func startParameters(ctx context.Context, r *executor.Reader, spellings []string) func() ([]securables, error) {
	server, err := r.Server(ctx, r.Database())
	if err == nil {
		err = requireParameterGrants(server)
	}
	if err != nil {
		return func() ([]securables, error) { return nil, err }
	}
	names := make([]string, len(spellings))
	for i, spelling := range spellings {
		names[i] = storedParameterName(spelling)
	}
	slices.Sort(names)
	k := schemaContents(acl.OnParameter, "true", nil)
	k.SQL, k.Args = securablesSQL(parametersSource, "true"), []string{sqltext.Array(slices.Compact(names))}
	return k.start(ctx, r, r.Database(), statement.Object{Name: "parameters"})
}
