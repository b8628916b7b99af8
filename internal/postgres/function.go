package postgres

import (
	"context"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/forecast"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
)

// Function is a function. Its types and defaults are SQL, and the rest is text.
type Function struct {
	Database, Schema, Name string
	Arguments              []Argument
	// Returns is empty to follow from the output arguments.
	Returns, Language, Body, Volatility, Parallel string
	SecurityDefiner, Strict                       bool
	// An empty Owner and nil Settings are left as they are.
	Owner    string
	Settings Pairs

	// Types has the input arguments' OIDs. Tuning is what CREATE OR REPLACE would reset and no attribute covers.
	Types, Tuning  string
	OID, SchemaOID int64
}

// Argument is one of a function's arguments. Its mode is IN, OUT, INOUT or VARIADIC.
type Argument struct{ Name, Type, Mode, Default string }

// Inputs lists the types that tell the function from its overloads.
func (f Function) Inputs() []string {
	var types []string
	for _, a := range f.Arguments {
		if a.Mode != "OUT" {
			types = append(types, a.Type)
		}
	}
	return types
}

// spelledTypes lists the types of the result and of all arguments.
func (f Function) spelledTypes() []string {
	var types []string
	if f.Returns != "" {
		_, types = splitResult(f.Returns)
	}
	for _, a := range f.Arguments {
		types = append(types, a.Type)
	}
	return types
}

// HasStandardBody reports whether the body is BEGIN ATOMIC … END or RETURN …, which the server keeps in its own spelling.
func (f Function) HasStandardBody() bool {
	return f.Language == "sql" && sqltext.IsStandardBody(f.Body)
}

// estimatesFor is the part of Tuning that holds for a successor. LEAKPROOF vouches for the old code alone.
func (f Function) estimatesFor(successor Function) string {
	estimates := strings.TrimSuffix(f.Tuning, " LEAKPROOF")
	if f.Language != successor.Language {
		return ""
	} else if !returnsSet.MatchString(successor.Returns) {
		estimates, _, _ = strings.Cut(estimates, " ROWS")
	}
	return defaultEstimates.ReplaceAllString(estimates, "")
}

var (
	returnsSet       = regexp.MustCompile(`(?i)^\s*(SETOF\s|TABLE\s*\()`)
	defaultEstimates = regexp.MustCompile(`^ COST 100( ROWS 1000)?$`)
)

// SameArgumentName reports whether a stored name is the written name, as it stands or as the server folds it.
func SameArgumentName(stored, written string) bool {
	return stored == written || stored == sqltext.Fold(written)
}

// Types are spelt as the admin would type them. The server locks a table to print a default of that table's row type.
func functions() catalog[Function] {
	return catalog[Function]{
		Catalog: executor.Catalog[Function]{WholeAfter: 12, Path: statement.AdminPathForValues, OpensTables: true, SQL: `
			SELECT p.proname AS key, p.oid::int8, n.oid::int8 AS schemaoid, current_database() AS database, n.nspname AS schema, p.proname AS name,
				p.proargtypes::text AS types, pg_get_function_result(p.oid) AS returns, l.lanname AS language, p.prosrc AS body,
				CASE p.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' ELSE 'VOLATILE' END AS volatility,
				CASE p.proparallel WHEN 's' THEN 'SAFE' WHEN 'r' THEN 'RESTRICTED' ELSE 'UNSAFE' END AS parallel,
				p.prosecdef AS securitydefiner, p.proisstrict AS strict, pg_get_userbyid(p.proowner) AS owner, p.proconfig AS settings,
				concat(' COST ', p.procost, CASE WHEN p.proretset THEN concat(' ROWS ', p.prorows) END,
					CASE WHEN p.proleakproof THEN ' LEAKPROOF' END) AS tuning,
				(SELECT json_agg(json_build_object('name', p.proargnames[a.place], 'type', format_type(a.type, NULL),
						'mode', CASE p.proargmodes[a.place] WHEN 'o' THEN 'OUT' WHEN 'b' THEN 'INOUT' WHEN 'v' THEN 'VARIADIC' ELSE 'IN' END,
						'default', pg_get_function_arg_default(p.oid, a.place::int)) ORDER BY a.place)
					FROM unnest(coalesce(p.proallargtypes, p.proargtypes::oid[])) WITH ORDINALITY a (type, place)
					WHERE p.proargmodes[a.place] IS DISTINCT FROM 't') AS arguments
			FROM pg_proc p
			JOIN pg_namespace n ON n.oid = p.pronamespace AND n.nspname <> 'pg_catalog'
			JOIN pg_language l ON l.oid = p.prolang
			WHERE p.prokind = 'f'`},
		foresee: func(f *forecast.Forecast, entry forecast.Entry, fn Function) (Function, bool) {
			fn.Database, fn.Schema, fn.Owner = entry.Database, f.SchemaName(entry.Database, fn.Schema), f.OwnerName(fn.Owner)
			return fn, true
		},
	}
}

// ReadFunction returns the function with the database, schema, name and input types of like, or [pgerror.ErrNotFound].
func ReadFunction(ctx context.Context, r *executor.Reader, like Function) (Function, error) {
	overloads, err := functions().start(ctx, r, like.Database, statement.Object{Database: like.Database, Name: like.Name})()
	if err != nil {
		return Function{}, err
	}
	overloads = filter(overloads, func(f Function) bool { return f.Schema == like.Schema })
	found := filter(overloads, func(f Function) bool { return slices.Equal(f.Inputs(), like.Inputs()) })
	if len(found) == 0 && len(overloads) > 0 {
		var types signature
		types, err = readSignature(ctx, r, like.Database, like.Inputs())
		found = filter(overloads, func(f Function) bool { return types.known && f.Types == types.oids })
	}
	have, err := first(found, err, "function", like.Name)
	if err == nil && have.Body == "" && have.Language == "sql" && r.KnownServer().AtLeast(14) {
		// The server locks the tables of such a body to print it, so it is no part of the catalog.
		query := statement.Select(`SELECT pg_get_function_sqlbody($1)`, strconv.FormatInt(have.OID, 10)).On(statement.AdminPathForValues)
		query.OpensTables = true
		var rows executor.Rows
		rows, err = r.Start(ctx, like.Database, query)()
		have.Body = strings.Join(executor.Texts(rows), "")
	}
	return have, err
}
