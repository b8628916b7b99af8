package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// RowSecurity is a table's row security, with all its policies.
type RowSecurity struct {
	Table
	Database       string
	Enabled, Force bool
	Policies       []Policy
	// SchemaOwner owns the table's schema, and so has the USAGE that a statement needs to name the table.
	SchemaOwner string
}

// Policy is a row-security policy. An empty expression is one that the policy does not have.
type Policy struct {
	Name string
	// Command is one of [PolicyCommands].
	Command     string
	Restrictive bool
	// Roles is sorted, and is "public" alone for every role.
	Roles            []string
	Using, WithCheck string
}

// PolicyCommands lists what a policy can apply to. The first is the default.
func PolicyCommands() []string { return []string{"all", "select", "insert", "update", "delete"} }

// Policy returns the policy of that name.
func (s RowSecurity) Policy(name string) (Policy, bool) {
	if i := slices.IndexFunc(s.Policies, func(p Policy) bool { return p.Name == name }); i >= 0 {
		return s.Policies[i], true
	}
	return Policy{}, false
}

const hasRowSecurity = `(c.relrowsecurity OR c.relforcerowsecurity OR c.oid IN (SELECT polrelid FROM pg_policy))`

// rowSecurities prints expressions with every name qualified, so that their text does not depend on the admin's search_path.
// The server locks the tables to print them.
func rowSecurities(condition string, args ...string) executor.Catalog[RowSecurity] {
	return executor.Catalog[RowSecurity]{WholeAfter: 4, OpensTables: true, Args: args, SQL: `
		SELECT concat(n.nspname, '.', c.relname) AS key, n.nspname AS schema, c.relname AS name, pg_get_userbyid(c.relowner) AS owner,
			pg_get_userbyid(n.nspowner) AS schemaowner, c.relrowsecurity AS enabled, c.relforcerowsecurity AS force,
			(SELECT json_agg(p ORDER BY p.name) FROM (
				SELECT polname AS name, NOT polpermissive AS restrictive,
					CASE polcmd WHEN 'r' THEN 'select' WHEN 'a' THEN 'insert' WHEN 'w' THEN 'update' WHEN 'd' THEN 'delete' ELSE 'all' END AS command,
					ARRAY(SELECT DISTINCT CASE r WHEN 0 THEN 'public' ELSE pg_get_userbyid(r) END FROM unnest(polroles) r) AS roles,
					pg_get_expr(polqual, polrelid) AS using, pg_get_expr(polwithcheck, polrelid) AS withcheck
				FROM pg_policy WHERE polrelid = c.oid) p) AS policies
		FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace WHERE c.relkind IN ('r', 'p') AND ` + condition}
}

// ReadRowSecurity returns the row security of the table that like names, or [pgerror.ErrNotFound].
func ReadRowSecurity(ctx context.Context, r *executor.Reader, like RowSecurity) (RowSecurity, error) {
	f := r.Forecast()
	schema, plain := f.Find(schemaObject(like.Database, like.Schema)).Stored, sqltext.Unqualified(like.Name, like.Schema)
	// A plan reads all the tables that have row security at once, and any other table by its name.
	sources := []executor.Catalog[RowSecurity]{rowSecurities(hasRowSecurity), rowSecurities("n.nspname = $1 AND c.relname IN ($2, $3)", schema, like.Name, plain)}
	if r.Applying() {
		sources = sources[1:]
	}
	for _, source := range sources {
		for _, name := range slices.Compact([]string{like.Name, plain}) {
			found, err := source.Start(ctx, r, like.Database, schema+"."+name)()
			if err != nil {
				return RowSecurity{}, err
			}
			if found = filter(found, func(s RowSecurity) bool { return s.Schema == schema }); len(found) > 0 {
				return found[0].foreseen(f, like.Database), nil
			}
		}
	}
	if f == nil {
		return RowSecurity{}, pgerror.NotFound("table", like.Name)
	}
	// A preview assumes that something else in the same apply creates the table.
	return RowSecurity{Database: like.Database, Table: Table{Schema: like.Schema, Name: plain}, SchemaOwner: f.Find(schemaObject(like.Database, like.Schema)).Owner}, nil
}

// IsOtherRelation reports whether like names a view or another relation that cannot have row security.
func IsOtherRelation(ctx context.Context, r *executor.Reader, like RowSecurity) (bool, error) {
	rows, err := r.StartShared(ctx, like.Database, statement.Select(`SELECT FROM pg_class c JOIN pg_namespace n ON n.oid = c.relnamespace
		WHERE n.nspname = $1 AND c.relname = $2 AND c.relkind NOT IN ('r', 'p')`, like.Schema, sqltext.Unqualified(like.Name, like.Schema)))()
	return len(rows) > 0, err
}

// foreseen returns a copy with the names that its schema and its roles will have.
func (s RowSecurity) foreseen(f *forecast.Forecast, database string) RowSecurity {
	s.Database, s.Table, s.Policies = database, s.Table.foreseen(f, database), slices.Clone(s.Policies)
	s.SchemaOwner = futureOwner(f, f.Find(schemaObject(database, s.Schema)), s.SchemaOwner)
	for i, p := range s.Policies {
		roles := make([]string, len(p.Roles))
		for j, role := range p.Roles {
			roles[j] = cmp.Or(f.RoleName(role), role) // A role's replacement keeps its policies.
		}
		s.Policies[i].Roles = slices.Sorted(slices.Values(roles))
	}
	return s
}

// SetRowSecurity makes a table's row security match want, and drops the policies that want lacks. isStored reports whether an expression
// as the user wrote it is known to mean the same as the expression that the server prints.
func SetRowSecurity(want RowSecurity, isStored func(written, printed string) bool) executor.Write {
	return changeRowSecurity(want, func(have RowSecurity) statement.Plan { return planRowSecurity(have, want, isStored) })
}

// DropRowSecurity drops all of a table's policies. Without disable, a table that has row security then shows no rows.
func DropRowSecurity(like RowSecurity, disable bool) executor.Write {
	return changeRowSecurity(like, func(have RowSecurity) statement.Plan {
		plan := planRowSecurity(have, RowSecurity{Enabled: have.Enabled && !disable, Force: have.Force && !disable}, nil)
		if plan.Warnings = warnOfDestroyedRowSecurity(have, disable); have.Enabled {
			plan.Unbinds = []string{"its policies for a while"}
		}
		return plan
	})
}

func changeRowSecurity(like RowSecurity, plan func(have RowSecurity) statement.Plan) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		like.Database = cmp.Or(like.Database, r.Database())
		if _, err := r.Begin(ctx, like.Database); err != nil {
			return statement.Plan{}, err
		}
		have, err := ReadRowSecurity(ctx, r, like)
		if err != nil {
			return statement.Plan{}, err
		}
		r.OnFailure(func(_ context.Context, _ *executor.Reader, err error) error {
			if pgerror.IsUsersMistake(err) && len(like.Policies) > 0 {
				return fmt.Errorf("%w; nothing was changed; check using, with_check and roles of the policies %s", err,
					sqltext.Join(like.Policies, ", ", func(p Policy) string { return sqltext.Identifier(p.Name) }))
			}
			return err
		})
		return plan(have), nil
	}
}
