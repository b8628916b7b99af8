package postgres

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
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
	Types, Tuning string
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

// Types are spelt as the admin would type them, so this runs on the admin's path and qualifies what it calls.
func functions() catalog[Function] {
	return catalog[Function]{wholeAfter: 12, userPath: true, sql: `
		SELECT p.proname AS key, pg_catalog.current_database() AS database, n.nspname AS schema, p.proname AS name,
			p.proargtypes::text AS types, pg_catalog.pg_get_function_result(p.oid) AS returns, l.lanname AS language, p.prosrc AS body,
			CASE p.provolatile WHEN 'i' THEN 'IMMUTABLE' WHEN 's' THEN 'STABLE' ELSE 'VOLATILE' END AS volatility,
			CASE p.proparallel WHEN 's' THEN 'SAFE' WHEN 'r' THEN 'RESTRICTED' ELSE 'UNSAFE' END AS parallel,
			p.prosecdef AS securitydefiner, p.proisstrict AS strict, pg_catalog.pg_get_userbyid(p.proowner) AS owner, p.proconfig AS settings,
			pg_catalog.concat(' COST ', p.procost, CASE WHEN p.proretset THEN pg_catalog.concat(' ROWS ', p.prorows) END,
				CASE WHEN p.proleakproof THEN ' LEAKPROOF' END) AS tuning,
			(SELECT pg_catalog.json_agg(pg_catalog.json_build_object('name', p.proargnames[a.place], 'type', pg_catalog.format_type(a.type, NULL),
					'mode', CASE p.proargmodes[a.place] WHEN 'o' THEN 'OUT' WHEN 'b' THEN 'INOUT' WHEN 'v' THEN 'VARIADIC' ELSE 'IN' END,
					'default', pg_catalog.pg_get_function_arg_default(p.oid, a.place::int)) ORDER BY a.place)
				FROM pg_catalog.unnest(coalesce(p.proallargtypes, p.proargtypes::oid[])) WITH ORDINALITY a (type, place)
				WHERE p.proargmodes[a.place] IS DISTINCT FROM 't') AS arguments
		FROM pg_catalog.pg_proc p
		JOIN pg_catalog.pg_namespace n ON n.oid = p.pronamespace AND n.nspname <> 'pg_catalog'
		JOIN pg_catalog.pg_language l ON l.oid = p.prolang
		WHERE p.prokind = 'f'`}
}

// ReadFunction returns the function with the schema, name and input types of like, or ErrNotFound.
func (c *Client) ReadFunction(ctx context.Context, like Function) (Function, error) {
	overloads, err := functions().start(ctx, c, like.Database, like.Name)()
	if err != nil {
		return Function{}, err
	}
	overloads = slices.DeleteFunc(slices.Clone(overloads), func(f Function) bool { return f.Schema != Truncate(like.Schema) })
	found := slices.IndexFunc(overloads, func(f Function) bool { return slices.Equal(f.Inputs(), like.Inputs()) })
	if found < 0 && len(overloads) > 0 {
		types, known, err := c.argumentTypes(ctx, like.Database, like.Inputs())
		if err != nil {
			return Function{}, err
		}
		found = slices.IndexFunc(overloads, func(f Function) bool { return known && f.Types == types })
	}
	if found < 0 {
		return Function{}, notFound("function", like.Name)
	}
	return overloads[found], nil
}

// CreateFunction makes a function.
func (c *Client) CreateFunction(ctx context.Context, want Function) error {
	return c.defineFunction(ctx, "CREATE", Function{}, want)
}

// UpdateFunction redefines a function in place, keeping its privileges and what want leaves open.
func (c *Client) UpdateFunction(ctx context.Context, want Function) error {
	c.cache.retire()
	have, err := c.ReadFunction(ctx, want)
	if err != nil {
		return err
	}
	if want.Settings == nil {
		want.Settings = have.Settings
	}
	want.Tuning = have.Tuning
	return c.defineFunction(ctx, "CREATE OR REPLACE", have, want)
}

func (c *Client) defineFunction(ctx context.Context, verb string, have, want Function) error {
	c.cache.retire()
	if err := c.checkTypes(ctx, want); err != nil {
		return err
	}
	return c.write(ctx, want.Database, func(tx *transaction) error {
		if err := tx.joinWithSchema(ctx, want.Schema, have.Owner, want.Owner); err != nil {
			return err
		}
		tx.queue(command(verb + " FUNCTION " + want.definition()).onUserPath())
		if cmp.Or(Truncate(want.Owner), have.Owner) != have.Owner {
			tx.queue(command("ALTER FUNCTION " + want.signature() + " OWNER TO " + identifier(want.Owner)).onUserPath())
		}
		return nil
	})
}

// checkTypes lets a type into a command only once the server has read it as nothing but a type.
func (c *Client) checkTypes(ctx context.Context, f Function) error {
	var types []string
	if f.Returns != "" {
		_, types = splitResult(f.Returns)
	}
	for _, a := range f.Arguments {
		types = append(types, a.Type)
	}
	lookups := make([]func() (string, error), len(types))
	for i, spelling := range types {
		lookups[i] = c.startType(ctx, f.Database, spelling)
	}
	for i, lookup := range lookups {
		// A type in a schema that the admin has yet to get into cannot be checked, and the command will tell.
		if oid, err := lookup(); err != nil && !hasCode(err, codeNotAllowed) {
			return err
		} else if err == nil && oid == "" {
			return fmt.Errorf("type %q does not exist; correct it in arg or returns", types[i])
		}
	}
	return nil
}

func (f Function) signature() string {
	return identifier(f.Schema, f.Name) + "(" + strings.Join(f.Inputs(), ", ") + ")"
}

func (f Function) definition() string {
	sql := identifier(f.Schema, f.Name) + "(" + joinEach(f.Arguments, ", ", Argument.sql) + ")"
	if f.Returns != "" || !slices.ContainsFunc(f.Arguments, func(a Argument) bool { return strings.HasSuffix(a.Mode, "OUT") }) {
		sql += " RETURNS " + cmp.Or(f.Returns, "void")
	}
	sql += " LANGUAGE " + identifier(f.Language) + " " + f.Volatility + " PARALLEL " + f.Parallel + f.Tuning
	if f.SecurityDefiner {
		sql += " SECURITY DEFINER"
	}
	if f.Strict {
		sql += " STRICT"
	}
	for _, name := range f.Settings.names() {
		sql += setClause(name, f.Settings[name])
	}
	return sql + " AS " + literal(f.Body)
}

func (a Argument) sql() string {
	sql := a.Mode
	if a.Name != "" {
		name, _ := unquote(a.Name)
		sql += " " + identifier(name)
	}
	sql += " " + a.Type
	if a.Default != "" {
		sql += " DEFAULT " + expression(a.Default)
	}
	return sql
}

// SameArgumentName reports whether a stored name is the written one, which may be quoted or have been folded to lower case.
func SameArgumentName(stored, written string) bool {
	name, quoted := unquote(written)
	return stored == written || stored == Truncate(name) || !quoted && stored == strings.ToLower(name)
}

// DropFunction removes a function, and with withDependents all that needs it.
func (c *Client) DropFunction(ctx context.Context, like Function, withDependents bool) error {
	c.cache.retire()
	have, err := c.ReadFunction(ctx, like)
	if err != nil {
		return err
	}
	return c.write(ctx, like.Database, func(tx *transaction) error {
		if err := tx.joinWithSchema(ctx, have.Schema, have.Owner); err != nil {
			return err
		}
		tx.queue(command("DROP FUNCTION IF EXISTS " + have.signature() + cascade(withDependents)).onUserPath())
		return nil
	})
}
