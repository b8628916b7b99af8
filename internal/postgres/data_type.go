package postgres

import (
	"cmp"
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Types are SQL. Whether two spellings name the same type is for the server to say.

// dataType is a type. A spelling that names no type has no OID.
type dataType struct {
	oid string
	// name is as the catalog path prints it. unlimited is for a cast that cuts nothing off, as a cast to "character" would.
	name, unlimited string
}

func startType(ctx context.Context, r *executor.Reader, database, spelling string) func() (dataType, error) {
	if r.Forecast().Source(database) == "" {
		database = r.Database() // An empty database has the built-in types.
	}
	const describe = `SELECT t, (pg_identify_object('pg_type'::regclass, t, 0)).identity, format_type(t, -1) FROM `
	query := statement.Select(describe+`(SELECT to_regtype($1)::oid AS t) found`, spelling)
	if name, ok := sqltext.SplitType(spelling); ok { // to_regtype takes USAGE on the schema, which a plan cannot borrow.
		query = statement.Select(describe+`(SELECT CASE WHEN $3 THEN nullif(y.typarray, 0) ELSE y.oid END AS t
			FROM pg_type y JOIN pg_namespace n ON n.oid = y.typnamespace WHERE n.nspname = $1 AND y.typname = $2) found`,
			name.Schema, name.Name, strconv.FormatBool(name.Array))
	}
	await := r.StartShared(ctx, database, query.On(statement.AdminPathForValues))
	return func() (dataType, error) {
		rows, err := await()
		if pgerror.IsUsersMistake(err) || err == nil && len(rows) == 0 {
			return dataType{}, nil
		} else if err != nil {
			return dataType{}, err
		}
		return dataType{string(rows[0][0]), strings.TrimPrefix(string(rows[0][1]), "pg_catalog."), string(rows[0][2])}, nil
	}
}

// readTypeRights returns the roles whose rights the admin needs in order to name the types: the owners of the schemas that it may not use.
func readTypeRights(ctx context.Context, r *executor.Reader, database string, spellings []string) ([]string, error) {
	var schemas []string
	for _, spelling := range spellings {
		if name, ok := sqltext.SplitType(spelling); ok && !slices.Contains(schemas, name.Schema) {
			schemas = append(schemas, name.Schema)
		}
	}
	if len(schemas) == 0 || r.KnownServer().Superuser {
		return nil, nil
	}
	rows, err := r.StartShared(ctx, database, statement.Select(`SELECT pg_get_userbyid(nspowner) FROM pg_namespace
		WHERE nspname = ANY ($1::name[]) AND NOT has_schema_privilege(oid, 'USAGE') ORDER BY 1`, sqltext.Array(schemas)))()
	owners := executor.Texts(rows)
	for i, owner := range owners {
		owners[i] = r.Forecast().OwnerName(owner)
	}
	return owners, err
}

// signature is a routine's input types: their OIDs as pg_proc.proargtypes has them, and their names as oidvectortypes prints them.
type signature struct {
	oids, names string
	// known is false if an argument names no type. names then has that argument as it was written.
	known bool
}

// readSignature resolves arguments, each of which may start with a mode and a name.
func readSignature(ctx context.Context, r *executor.Reader, database string, arguments []string) (signature, error) {
	var (
		oids, names []string
		err         error
	)
	for _, argument := range arguments {
		words := strings.Fields(argument)
		if len(words) > 1 && strings.EqualFold(words[0], "OUT") {
			continue
		}
		var found dataType
		for skip := 0; found.oid == "" && err == nil && skip < min(len(words), 3); skip++ {
			found, err = startType(ctx, r, database, strings.Join(words[skip:], " "))()
		}
		oids, names = append(oids, found.oid), append(names, cmp.Or(found.name, argument))
	}
	return signature{strings.Join(oids, " "), strings.Join(names, ", "), !slices.Contains(oids, "")}, err
}

// SameType reports whether two spellings name one type, as int and integer do. A length or precision does not count.
func SameType(ctx context.Context, r *executor.Reader, database, a, b string) (bool, error) {
	if a == b {
		return true, nil
	}
	awaitA, awaitB := startType(ctx, r, database, a), startType(ctx, r, database, b)
	typeA, errA := awaitA()
	typeB, errB := awaitB()
	return typeA.oid != "" && typeA.oid == typeB.oid, cmp.Or(errA, errB)
}

var (
	setResult   = regexp.MustCompile(`(?is)^\s*SETOF\s+(.*)$`)
	tableResult = regexp.MustCompile(`(?is)^\s*TABLE\s*\((.*)\)\s*$`)
	namedColumn = regexp.MustCompile(`(?s)^("(?:[^"]|"")+"|\S+)\s+(.*)$`)
)

// splitResult takes a function's result apart into its shape, which includes a table's column names, and its types.
func splitResult(result string) (shape string, types []string) {
	if set := setResult.FindStringSubmatch(result); set != nil {
		return "SETOF", set[1:]
	}
	table := tableResult.FindStringSubmatch(result)
	if table == nil {
		return "", []string{result}
	}
	for _, column := range sqltext.SplitArguments(table[1]) {
		parts := namedColumn.FindStringSubmatch(column)
		if parts == nil {
			return "", []string{result}
		}
		shape, types = shape+sqltext.Identifier(sqltext.Fold(parts[1])), append(types, parts[2])
	}
	return shape, types
}

// SameResult is [SameType] for what follows RETURNS, which may also be SETOF a type or a TABLE.
func SameResult(ctx context.Context, r *executor.Reader, database, a, b string) (bool, error) {
	shapeA, typesA := splitResult(a)
	shapeB, typesB := splitResult(b)
	if shapeA != shapeB || len(typesA) != len(typesB) {
		return false, nil
	}
	for i := range typesA {
		if same, err := SameType(ctx, r, database, typesA[i], typesB[i]); !same {
			return false, err
		}
	}
	return true, nil
}
