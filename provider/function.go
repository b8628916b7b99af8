package provider

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

const defaultSchema = "public"

func functionResource(server live) *resource {
	body := requiredText("The code, exactly. The older form `AS $$ … $$ LANGUAGE …` is accepted, and only what is between the dollar quotes is used.")
	body.StateFunc = func(value any) string {
		text, _ := value.(string)
		return unwrapBody(text)
	}
	arguments := &schema.Schema{
		Type: schema.TypeList, Optional: true, ForceNew: true,
		Description: "The arguments, in order. Any change but to a default replaces the function, and so does removing a default.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"type":    {Type: schema.TypeString, Required: true, ForceNew: true, Description: "The type, in any spelling."},
			"name":    {Type: schema.TypeString, Optional: true, ForceNew: true, Description: "The name, unquoted."},
			"default": optionalText("An SQL expression, such as `'ripe'` or `5`."),
			"mode": {
				Type: schema.TypeString, Optional: true, ForceNew: true, Default: "IN", Description: "`IN`, the default, `OUT`, `INOUT` or `VARIADIC`.",
				ValidateFunc: validation.StringInSlice([]string{"IN", "OUT", "INOUT", "VARIADIC", ""}, true),
			},
		}},
	}
	return &resource{
		kind:        "function",
		description: "A function. Types and defaults are compared by meaning, so `int` is `integer`.",
		schema: map[string]*schema.Schema{
			"name":     forceNew(requiredText("The function's name.")),
			"database": databaseAttribute(),
			"schema":   serverText("The schema that holds it. Defaults to `public`."),
			"arg":      server.decides(arguments, sameArgument),
			"returns": forceNew(server.decides(serverText("A type, `SETOF` a type, or `TABLE(…)`. Defaults to what the output arguments give, or `void`."),
				func(ctx context.Context, c comparison) (bool, error) {
					return c.client.SameResult(ctx, c.prior.text("database"), c.prior.text("returns"), c.planned.text("returns"))
				})),
			"language": forceNew(byMeaning(&schema.Schema{
				Type: schema.TypeString, Optional: true, Default: "plpgsql", Description: "The body's language. Defaults to `plpgsql`.",
			}, strings.EqualFold)),
			"body":             body,
			"volatility":       choice("What its result may depend on.", "VOLATILE", "STABLE", "IMMUTABLE"),
			"parallel":         choice("Whether it may run in a parallel query.", "UNSAFE", "RESTRICTED", "SAFE"),
			"security_definer": flag(false, "Whether it runs with its owner's privileges."),
			"strict":           flag(false, "Whether a null argument gives null without running it."),
			"owner":            serverText("The role that owns it. Left out, it is not managed."),
			"settings":         server.decides(textMap("All the parameters that are set while it runs, such as `search_path`. Left out, they are not managed."), sameSettings),
			"drop_cascade":     flag(false, "Whether destroy also drops what needs it, such as triggers and views."),
		},
		names:    []string{"name", "database", "schema", "owner"},
		rules:    functionRules(),
		id:       func(v values) string { return v.text("database") + "." + shortFunctionID(v) },
		shortID:  shortFunctionID,
		importer: importFunction,
		create:   func(ctx context.Context, o *object) error { return o.client.CreateFunction(ctx, plannedFunction(o)) },
		read:     readFunction,
		update:   func(ctx context.Context, o *object) error { return o.client.UpdateFunction(ctx, plannedFunction(o)) },
		delete: func(ctx context.Context, o *object) error {
			return o.client.DropFunction(ctx, functionSignature(o.values), o.flag("drop_cascade"))
		},
		adopts: adoptIdentical,
	}
}

func functionRules() rules {
	return rules{
		customdiff.Parent(functionKind, "database", "schema", "name"),
		inDatabase(),
		inSchema().DeletedIfParentCascades().Replace(),
		customdiff.ChildOf(extensionKind, "database", "language").DeletedIfParentCascades().Replace(),
		ownedBy("owner"),
		// CREATE OR REPLACE cannot remove a default. One that is unknown is taken to stay.
		customdiff.When(customdiff.Not(customdiff.Unknown("arg.*.default")), customdiff.Cleared("arg.*.default")).ForceNew("arg.*.default"),
		warnOfCascade(func(ctx context.Context, client *postgres.Client, prior values) ([]string, error) {
			return client.FunctionDependents(ctx, prior.text("database"), prior.text("schema"), prior.text("name"))
		}),
	}
}

func shortFunctionID(v values) string {
	f := functionSignature(v)
	return f.Schema + "." + f.Name + "(" + strings.Join(f.Inputs(), ",") + ")"
}

func importFunction(id string) (attributes, error) {
	// The list of types starts at the first parenthesis outside quotes.
	quoted := false
	open := strings.IndexFunc(id, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == '(' && !quoted
	})
	parts := splitID(id[:max(open, 0)])
	_, types, closed := postgres.SplitSignature(id[max(open, 0):])
	if !closed || len(parts) < 2 || len(parts) > 3 {
		return nil, idError(id, "[database.]schema.name(type,type)")
	}
	arguments := make([]attributes, len(types))
	for i, name := range types {
		arguments[i] = attributes{"type": name}
	}
	found := attributes{"schema": parts[len(parts)-2], "name": parts[len(parts)-1], "arg": arguments}
	if len(parts) == 3 {
		found["database"] = parts[0]
	}
	return found, nil
}

func plannedArgument(block values) postgres.Argument {
	return postgres.Argument{
		Name: block.text("name"), Type: block.text("type"), Default: block.text("default"),
		Mode: strings.ToUpper(cmp.Or(block.text("mode"), "IN")),
	}
}

// functionSignature has only what tells the function from others.
func functionSignature(v values) postgres.Function {
	return postgres.Function{
		Database: v.text("database"), Schema: cmp.Or(v.text("schema"), defaultSchema), Name: v.text("name"),
		Arguments: eachAs(v.blocks("arg"), plannedArgument),
	}
}

func plannedFunction(o *object) postgres.Function {
	f := functionSignature(o.values)
	f.Returns, f.Language, f.Body = o.text("returns"), strings.ToLower(o.text("language")), unwrapBody(o.text("body"))
	f.Volatility, f.Parallel, f.Owner = o.text("volatility"), o.text("parallel"), o.configuredText("owner")
	f.SecurityDefiner, f.Strict = o.flag("security_definer"), o.flag("strict")
	if !o.configured("settings").IsNull() {
		f.Settings = o.textMap("settings")
	}
	return f
}

func readFunction(ctx context.Context, o *object) error {
	written := functionSignature(o.values)
	found, err := o.client.ReadFunction(ctx, written)
	if err != nil {
		return err
	}
	returns, errReturns := keepSpelling(o.text("returns"), found.Returns, func(a, b string) (bool, error) {
		return o.client.SameResult(ctx, found.Database, a, b)
	})
	arguments, errArguments := observedArguments(ctx, o, found)
	settings, errSettings := observedSettings(ctx, o.client, o.textMap("settings"), found.Settings)
	o.set(attributes{
		"schema": written.Schema, "arg": arguments, "returns": returns, "body": found.Body, "owner": found.Owner, "settings": settings,
		"language": keepCase(o.text("language"), found.Language), "volatility": keepCase(o.text("volatility"), found.Volatility),
		"parallel": keepCase(o.text("parallel"), found.Parallel), "security_definer": found.SecurityDefiner, "strict": found.Strict,
	})
	return errors.Join(errReturns, errArguments, errSettings)
}
