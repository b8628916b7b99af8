package postgres

import (
	"context"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Listings are never cached, so that one read during an apply sees what came before it. They go through
// information_schema, and so show only what the admin may see.

// NameFilter selects objects by name. Its parts combine with AND, and an empty one is off.
type NameFilter struct {
	LikeAny, LikeAll, NotLikeAll []string
	Regex                        string
}

// Relation is a table and its type, or a sequence and its data type.
type Relation struct{ Schema, Name, Type string }

// listing is a query for the rows of source, which has a column called name, that pass the filter. Conditions in source
// take their parameters from $5 on.
func (f NameFilter) listing(source string, args ...string) statement.Query {
	return statement.Select(strings.Join([]string{
		"SELECT * FROM (" + source + ") listed",
		"WHERE ($1::text[] = '{}' OR name LIKE ANY ($1)) AND name LIKE ALL ($2::text[]) AND name NOT LIKE ALL ($3::text[]) AND name ~ $4",
		`ORDER BY schema COLLATE "C", name COLLATE "C"`,
	}, " "), append([]string{sqltext.Array(f.LikeAny), sqltext.Array(f.LikeAll), sqltext.Array(f.NotLikeAll), f.Regex}, args...)...)
}

// ListSchemas returns the names of a database's schemas. The system's are information_schema and those that start with pg_.
func ListSchemas(ctx context.Context, r *executor.Reader, database string, withSystem bool, f NameFilter) ([]Relation, error) {
	source := `SELECT schema_name::text AS schema, schema_name::text AS name FROM information_schema.schemata`
	if !withSystem {
		source += ` WHERE schema_name !~ '^(pg_|information_schema$)'`
	}
	return executor.Read[Relation](ctx, r, database, f.listing(source))
}

// ListTables returns the tables of some schemas and types, where none means any.
func ListTables(ctx context.Context, r *executor.Reader, database string, schemas, types []string, f NameFilter) ([]Relation, error) {
	return executor.Read[Relation](ctx, r, database, f.listing(`
		SELECT table_schema::text AS schema, table_name::text AS name, table_type AS type FROM information_schema.tables
		WHERE ($5::name[] = '{}' OR table_schema = ANY ($5)) AND ($6::text[] = '{}' OR table_type = ANY (SELECT upper(unnest($6))))`,
		sqltext.Array(schemas), sqltext.Array(types)))
}

// ListSequences returns the sequences of some schemas, where none means any.
func ListSequences(ctx context.Context, r *executor.Reader, database string, schemas []string, f NameFilter) ([]Relation, error) {
	return executor.Read[Relation](ctx, r, database, f.listing(`
		SELECT sequence_schema::text AS schema, sequence_name::text AS name, data_type AS type FROM information_schema.sequences
		WHERE $5::name[] = '{}' OR sequence_schema = ANY ($5)`, sqltext.Array(schemas)))
}
