package provider

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type extensionModel struct {
	postgres.Extension
	createCascade, dropCascade bool
}

func extensionResource() *resource.Definition[extensionModel] {
	return &resource.Definition[extensionModel]{
		Kind:        "extension",
		Description: "An extension in one database. One that is already installed is taken over, with a warning.",
		Schema: map[string]*schema.Schema{
			"name":           attribute.ForceNew(attribute.RequiredText("The extension's name.")),
			"database":       attribute.Database(),
			"schema":         attribute.ServerText("The schema for its objects. Defaults to the extension's or the server's choice."),
			"version":        attribute.ServerText("The version. Defaults to the extension's default when it is installed."),
			"create_cascade": attribute.Flag(false, "Whether to also install the extensions that it needs. Destroy leaves those."),
			"drop_cascade":   attribute.Flag(false, "Whether destroy also drops what needs it, such as columns of its types."),
		},
		Names:    []string{"name", "database", "schema"},
		Rules:    extensionRules(),
		ID:       resource.DottedID("database", "name"),
		Import:   resource.ImportDotted("database", "name"),
		Identity: resource.IdentifiedBy("database", "name"),
		List:     listInDatabases(postgres.ExtensionItem, byName),
		Decode:   decodeExtension,
		Read:     readExtension,
		Create:   setExtension,
		Update:   func(ctx context.Context, _, planned extensionModel) executor.Write { return setExtension(ctx, planned) },
		Delete: func(_ context.Context, e extensionModel) executor.Write {
			return postgres.DropExtension(e.Extension, e.dropCascade)
		},
		AfterCreate: warnOfAdoptedExtension,
		Adopts:      resource.AdoptsAsPlanned,
		Succession: &resource.Succession[extensionModel]{
			Keys: []string{"database", "name"},
			Read: func(ctx context.Context, r *executor.Reader, e extensionModel) (postgres.Predecessor, error) {
				return postgres.ExtensionPredecessor(ctx, r, e.Extension)
			},
		},
		AffectsOthers: func(e extensionModel) bool { return e.dropCascade },
		Slow:          true,
	}
}

func extensionRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(extensionKind, "database", "name"),
		customdiff.When(customdiff.Prior("drop_cascade").Is(true)).Cascade(),
		inDatabaseWithData(),
		inSchema().DeletedIfParentCascades().Movable().Replace(),
		customdiff.When(customdiff.Configured("version"), customdiff.Or(customdiff.Creating(), customdiff.Changed("version"))).
			RejectWith("version", resource.Advice(explainMissingVersion)),
	}
}

func explainMissingVersion(ctx context.Context, r *executor.Reader, plan *customdiff.Values) (string, error) {
	planned := attribute.InPlan(plan, customdiff.Planned)
	name, version := planned.Name("name"), planned.Text("version")
	if !plan.Known() || version == "" {
		return "", nil
	}
	available, err := postgres.ExtensionVersions(ctx, r, name)
	if len(available) == 0 || slices.Contains(available, version) { // A missing extension may yet be installed on the server by this apply.
		return "", err
	}
	// An extension keeps working at a version whose scripts are gone.
	database := cmp.Or(attribute.InPlan(plan, customdiff.Config).Name("database"), r.Database())
	if installed, _ := postgres.ReadExtension(ctx, r, postgres.Extension{Database: database, Name: name}); installed.Version == version {
		return "", nil
	}
	return fmt.Sprintf("The server has no version %q of %s. Choose from %s.", version, name, strings.Join(available, ", ")), nil
}

func decodeExtension(v attribute.Values) extensionModel {
	return extensionModel{
		Extension:     postgres.Extension{Database: v.Name("database"), Name: v.Name("name"), Schema: v.NameIfSet("schema"), Version: v.TextIfSet("version")},
		createCascade: v.Flag("create_cascade"), dropCascade: v.Flag("drop_cascade"),
	}
}

func setExtension(ctx context.Context, e extensionModel) executor.Write {
	return postgres.SetExtension(e.Extension, e.createCascade, resource.Predecessors(ctx)...)
}

func warnOfAdoptedExtension(ctx context.Context, c *resource.Call, e extensionModel, result executor.Result) {
	if !result.Adopted {
		return
	}
	consequence := ""
	if e.dropCascade {
		consequence = ", and drop_cascade will take all that needs it"
		if dependents := postgres.ExtensionDependents(ctx, c.Reader, e.Database, e.Name); len(dependents) > 0 {
			consequence += ": " + sqltext.SomeOf(dependents)
		}
	}
	c.WarnAdopted("extension", e.Database+"."+e.Name, consequence)
}

func readExtension(ctx context.Context, c *resource.Call, stored extensionModel) (attribute.Map, error) {
	found, err := postgres.ReadExtension(ctx, c.Reader, stored.Extension)
	return attribute.Map{"schema": found.Schema, "version": found.Version}, err
}
