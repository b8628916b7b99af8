package provider

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type functionModel struct {
	postgres.Function
	// These have the user's spelling, which a read keeps.
	writtenModes                 []string
	writtenLanguage              string
	storedSettings               postgres.Pairs
	bodyDigest                   string
	managedSettings, dropCascade bool
}

func functionResource() *resource.Definition[functionModel] {
	body := attribute.RequiredText("The code, exactly. The older form `AS $$ … $$ LANGUAGE …` is accepted, and only what is between the dollar quotes is used. " +
		"A function in `sql` may also have `BEGIN ATOMIC … END` or `RETURN …`, from PostgreSQL 14.")
	body.StateFunc = func(value any) string {
		text, _ := value.(string)
		return unwrapBody(text)
	}
	arguments := &schema.Schema{
		Type: schema.TypeList, Optional: true, ForceNew: true,
		Description: "The arguments, in order. Any change but to a default replaces the function, and so does removing a default.",
		Elem: &schema.Resource{Schema: map[string]*schema.Schema{
			"type":    attribute.DataType(&schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true, Description: "The type, in any spelling."}),
			"name":    {Type: schema.TypeString, Optional: true, ForceNew: true, Description: "The name. It is folded to lower case, unless it is in double quotes."},
			"default": attribute.Expression("An SQL expression, such as `'ripe'` or `5`."),
			"mode": {
				Type: schema.TypeString, Optional: true, ForceNew: true, Default: "IN", Description: "`IN`, the default, `OUT`, `INOUT` or `VARIADIC`.",
				ValidateFunc: validation.StringInSlice([]string{"IN", "OUT", "INOUT", "VARIADIC", ""}, true),
			},
		}},
	}
	return &resource.Definition[functionModel]{
		Kind:        "function",
		Description: "A function. Types and defaults are compared by meaning, so `int` is `integer`.",
		Schema: map[string]*schema.Schema{
			"name":     attribute.ForceNew(attribute.RequiredText("The function's name.")),
			"database": attribute.Database(),
			"schema":   attribute.ServerText("The schema that holds it. Defaults to `public`."),
			"arg":      arguments,
			"returns":  attribute.ForceNew(attribute.DataType(attribute.ServerText("A type, `SETOF` a type, or `TABLE(…)`. Defaults to what the output arguments give, or `void`."))),
			"language": attribute.ForceNew(attribute.ByMeaning(&schema.Schema{
				Type: schema.TypeString, Optional: true, Default: "plpgsql", Description: "The body's language. Defaults to `plpgsql`.",
			}, strings.EqualFold)),
			"body":             body,
			"volatility":       attribute.Choice("What its result may depend on.", "VOLATILE", "STABLE", "IMMUTABLE"),
			"parallel":         attribute.Choice("Whether it may run in a parallel query.", "UNSAFE", "RESTRICTED", "SAFE"),
			"security_definer": attribute.Flag(false, "Whether it runs with its owner's privileges."),
			"strict":           attribute.Flag(false, "Whether a null argument gives null without running it."),
			"owner":            attribute.ServerText("The role that owns it. Left out, it is not managed."),
			"settings": functionSettings().UnmanagedIfOmitted(attribute.TextMap("All the parameters that are set while it runs, such as `search_path`. " +
				"Left out, they are not managed. Taking the argument out resets them.")),
			resource.ManagedKey: resource.ManagedAttribute(),
			"body_digest":       attribute.ComputedText("For a `BEGIN ATOMIC` or `RETURN` body, a digest of the server's own spelling, by which a change made outside is seen."),
			"drop_cascade":      attribute.Flag(false, "Whether destroy also drops what needs it, such as triggers and views."),
		},
		Names:     []string{"name", "database", "schema", "owner"},
		Rules:     functionRules(),
		ID:        func(v attribute.Values) string { return v.Text("database") + "." + shortFunctionID(v) },
		ShortID:   shortFunctionID,
		Import:    importFunction,
		Identity:  functionIdentity(),
		List:      listInDatabases(postgres.FunctionItem, byName),
		Decode:    decodeFunction,
		Spellings: functionSpellings(),
		Read:      readFunction,
		Create: func(ctx context.Context, f functionModel) executor.Write {
			return postgres.CreateFunction(f.Function, resource.Predecessors(ctx)...)
		},
		Update: updateFunction,
		Delete: func(ctx context.Context, f functionModel) executor.Write {
			_, replaced := customdiff.Successor(ctx)
			return postgres.DropFunction(f.Function, f.dropCascade, replaced)
		},
		Succession: &resource.Succession[functionModel]{
			Keys: []string{"database", "schema", "name"},
			Read: func(ctx context.Context, r *executor.Reader, f functionModel) (postgres.Predecessor, error) {
				old, err := postgres.FunctionPredecessor(ctx, r, f.Function)
				if f.managedSettings { // If the replacement has no settings, the user has removed them.
					old.Function.Settings = nil
				}
				return old, err
			},
		},
		Follows:       []resource.Named{{Key: "schema", Kind: statement.Schema}},
		AffectsOthers: func(f functionModel) bool { return f.dropCascade },
		Adopts:        resource.AdoptsIdentical,
	}
}

func functionSettings() resource.Undoable { return resource.Undoable{"settings"} }

func functionRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(functionKind, "database", "schema", "name"),
		inDatabase(),
		inSchema().DeletedIfParentCascades().Replace(),
		customdiff.ChildOf(extensionKind, "database", "language").DeletedIfParentCascades().Replace(),
		ownedBy("owner"),
		announceNewFunction(),
		resource.TrackManaged(functionSettings()),
		customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed("settings"))).Then(customdiff.Validate("settings", checkNameLists)),
		customdiff.When(customdiff.Not(customdiff.Prior("body_digest").IsEmpty()), customdiff.Changed("body")).Then(
			customdiff.When().Computed("body_digest"),
			customdiff.When(customdiff.Not(customdiff.Unknown("body")), customdiff.Cleared("body")).
				Reject("body", "The function has a BEGIN ATOMIC or RETURN body, which an empty one would erase. Copy it into the configuration from terraform show."),
		),
		// CREATE OR REPLACE cannot remove a default. A default that is unknown is taken to stay.
		customdiff.When(customdiff.Not(customdiff.Unknown("arg.*.default")), customdiff.Cleared("arg.*.default")).ForceNew("arg.*.default"),
	}
}

func checkNameLists(settings map[string]string) error {
	var errs []error
	for _, parameter := range slices.Sorted(maps.Keys(settings)) {
		errs = append(errs, postgres.CheckNameList(parameter, settings[parameter]))
	}
	return errors.Join(errs...)
}

func shortFunctionID(v attribute.Values) string {
	return cmp.Or(v.Text("schema"), postgres.DefaultSchema) + "." + v.Text("name") + "(" + strings.Join(decodeSignature(v).Inputs(), ",") + ")"
}

func importFunction(id string) (attribute.Map, error) {
	// The list of types starts at the first parenthesis outside quotes.
	quoted := false
	open := strings.IndexFunc(id, func(r rune) bool {
		quoted = quoted != (r == '"')
		return r == '(' && !quoted
	})
	parts := resource.SplitID(id[:max(open, 0)])
	_, types, closed := sqltext.SplitSignature(id[max(open, 0):])
	if !closed || len(parts) < 2 || len(parts) > 3 {
		return nil, resource.IDError(id, "[database.]schema.name(type,type)")
	}
	found := attribute.Map{"schema": parts[len(parts)-2], "name": parts[len(parts)-1], "arg": argumentsOfTypes(types)}
	if len(parts) == 3 {
		found["database"] = parts[0]
	}
	return found, nil
}

func argumentsOfTypes(types []string) []attribute.Map {
	return attribute.Each(types, func(name string) attribute.Map { return attribute.Map{"type": name} })
}

const argumentTypesKey = "argument_types"

func functionIdentity() resource.Identity {
	return resource.Identity{
		Names: []string{"database", "schema", "name"},
		Lists: map[string]string{argumentTypesKey: "The types of its input arguments, in order."},
		Encode: func(v attribute.Values) map[string][]string {
			return map[string][]string{argumentTypesKey: decodeSignature(v).Inputs()}
		},
		Decode: func(v attribute.Values) (attribute.Map, error) {
			return attribute.Map{"arg": argumentsOfTypes(v.Texts(argumentTypesKey))}, nil
		},
	}
}

func decodeArgument(block attribute.Values) postgres.Argument {
	return postgres.Argument{
		Name: block.Text("name"), Type: block.Text("type"), Default: block.Text("default"),
		Mode: strings.ToUpper(cmp.Or(block.Text("mode"), "IN")),
	}
}

// decodeSignature reads only the attributes that identify the function.
func decodeSignature(v attribute.Values) postgres.Function {
	return postgres.Function{Name: v.Name("name"), Arguments: attribute.Each(v.Blocks("arg"), decodeArgument)}
}

func decodeFunction(v attribute.Values) functionModel {
	f := functionModel{
		Function:        decodeSignature(v),
		writtenModes:    attribute.Each(v.Blocks("arg"), func(block attribute.Values) string { return block.Text("mode") }),
		writtenLanguage: v.Text("language"), storedSettings: v.TextMap("settings"), dropCascade: v.Flag("drop_cascade"),
		bodyDigest: v.Text("body_digest"), managedSettings: functionSettings().WasManaged(v),
	}
	f.Database, f.Schema, f.Owner = v.Name("database"), cmp.Or(v.Name("schema"), postgres.DefaultSchema), v.NameIfSet("owner")
	f.Returns, f.Language, f.Body = v.Text("returns"), strings.ToLower(f.writtenLanguage), unwrapBody(v.Text("body"))
	f.Volatility, f.Parallel = v.Text("volatility"), v.Text("parallel")
	f.SecurityDefiner, f.Strict = v.Flag("security_definer"), v.Flag("strict")
	if v.IsSet("settings") {
		f.Settings = f.storedSettings
	}
	return f
}

func updateFunction(_ context.Context, prior, planned functionModel) executor.Write {
	if planned.Settings == nil && prior.managedSettings {
		planned.Settings = postgres.Pairs{}
	}
	return postgres.UpdateFunction(planned.Function)
}

func readFunction(ctx context.Context, c *resource.Call, written functionModel) (attribute.Map, error) {
	found, err := postgres.ReadFunction(ctx, c.SQLReader(), written.Function)
	if err != nil {
		return nil, err
	}
	if c.Imported && found.Language == "c" {
		return nil, errors.New("a function in C has an object file, which no argument can hold; leave it to the extension or the script that made it")
	}
	returns, errReturns := keepSpelling(written.Returns, found.Returns, func(a, b string) (bool, error) {
		return postgres.SameResult(ctx, c.Reader, found.Database, a, b)
	})
	arguments, errArguments := encodeArguments(ctx, c, written, found)
	settings, errSettings := keepSettingSpellings(ctx, c.Reader, written.storedSettings, found.Settings)
	if err := cmp.Or(errReturns, errArguments, errSettings); err != nil {
		return nil, err
	}
	body, digest := keepBodySpelling(written, found, c.AfterWrite)
	return attribute.Map{
		"schema": written.Schema, "arg": arguments, "returns": returns, "body": body, "body_digest": digest, "owner": found.Owner, "settings": settings,
		"language": keepCase(written.writtenLanguage, found.Language), "volatility": keepCase(written.Volatility, found.Volatility),
		"parallel": keepCase(written.Parallel, found.Parallel), "security_definer": found.SecurityDefiner, "strict": found.Strict,
		resource.OIDsKey: statement.OIDs{"schema": {found.SchemaOID}},
	}, nil
}
