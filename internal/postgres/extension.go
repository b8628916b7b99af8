package postgres

import (
	"cmp"
	"context"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Extension is an installed extension. In an extension to be installed or changed, an empty schema or version is left to the server.
type Extension struct {
	Database, Name, Schema, Version, Owner string
}

func (e Extension) object() statement.Object {
	return statement.Object{Kind: statement.Extension, Database: e.Database, Name: e.Name}
}

func findExtension(ctx context.Context, r *executor.Reader, like Extension) func() (Extension, error) {
	extensions := catalog[Extension]{
		Catalog: executor.Catalog[Extension]{SQL: `
			SELECT e.extname AS key, current_database() AS database, e.extname AS name, n.nspname AS schema,
				e.extversion AS version, pg_get_userbyid(e.extowner) AS owner
			FROM pg_extension e JOIN pg_namespace n ON n.oid = e.extnamespace`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, e Extension) (Extension, bool) {
			e.Database, e.Schema, e.Owner = entry.Database, f.SchemaName(entry.Database, e.Schema), f.OwnerName(e.Owner)
			return e, e.Schema != ""
		},
	}
	return extensions.find(ctx, r, like.Database, like.object())
}

// ReadExtension returns the extension with the database and name of like, or [pgerror.ErrNotFound].
func ReadExtension(ctx context.Context, r *executor.Reader, like Extension) (Extension, error) {
	return findExtension(ctx, r, like)()
}

// ExtensionVersions lists the versions of an extension that the server can install or update to.
func ExtensionVersions(ctx context.Context, r *executor.Reader, name string) ([]string, error) {
	rows, err := r.StartShared(ctx, r.Database(), statement.Select(`SELECT version FROM pg_available_extension_versions WHERE name = $1
		UNION SELECT target FROM pg_available_extensions, pg_extension_update_paths(name) WHERE name = $1 AND path IS NOT NULL ORDER BY 1`, name))()
	return executor.Texts(rows), err
}

// SetExtension installs an extension, with the extensions that it needs if withRequired is set, or changes the extension
// that is there.
func SetExtension(want Extension, withRequired bool, predecessors ...Predecessor) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		// One extension may install another that a second resource is about to install.
		if _, err := r.Begin(ctx, want.Database, "extensions"); err != nil {
			return statement.Plan{}, err
		}
		awaitHave, awaitSchemaOwner := findExtension(ctx, r, want), startSchemaOwner(ctx, r, want.Database, want.Schema)
		have, errHave := optional(awaitHave())
		schemaOwner, errOwner := awaitSchemaOwner()
		plan := planExtension(have, want, withRequired, schemaOwner)
		if have == nil && len(predecessors) > 0 {
			plan = planClosedObjects(plan, want.Name, predecessors[0])
		}
		return plan, cmp.Or(errHave, errOwner)
	}
}

// DropExtension removes an extension, and with cascade all that needs the extension.
func DropExtension(like Extension, cascade bool) executor.Write {
	return func(ctx context.Context, r *executor.Reader) (statement.Plan, error) {
		if _, err := r.Begin(ctx, like.Database); err != nil {
			return statement.Plan{}, err
		}
		have, err := ReadExtension(ctx, r, like)
		var dependents []string
		if err == nil && cascade && r.Previewing() {
			dependents = ExtensionDependents(ctx, r, like.Database, like.Name)
		}
		return planExtensionDrop(have, cascade, dependents), err
	}
}
