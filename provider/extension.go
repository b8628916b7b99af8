package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func extensionResource() *resource {
	return &resource{
		kind:        "extension",
		description: "An extension in one database. One that is already installed is taken over, with a warning.",
		schema: map[string]*schema.Schema{
			"name":           forceNew(requiredText("The extension's name.")),
			"database":       databaseAttribute(),
			"schema":         serverText("The schema for its objects. Defaults to the extension's or the server's choice."),
			"version":        serverText("The version. Defaults to the extension's default when it is installed."),
			"create_cascade": flag(false, "Whether to also install the extensions that it needs. Destroy leaves those."),
			"drop_cascade":   flag(false, "Whether destroy also drops what needs it, such as columns of its types."),
		},
		names:    []string{"name", "database", "schema"},
		rules:    extensionRules(),
		id:       dottedID("database", "name"),
		importer: dotted("database", "name"),
		create:   createExtension, read: readExtension,
		update: func(ctx context.Context, o *object) error {
			_, err := setExtension(ctx, o)
			return err
		},
		delete: func(ctx context.Context, o *object) error {
			return o.client.DropExtension(ctx, o.text("database"), o.text("name"), o.flag("drop_cascade"))
		},
		adopts: adoptAlways, slow: true,
	}
}

func extensionRules() rules {
	return rules{
		customdiff.Parent(extensionKind, "database", "name"),
		inProviderDatabase(customdiff.Parent(wrapperKind, "name")),
		customdiff.When(customdiff.Prior("drop_cascade").Is(true)).Cascade(),
		inDatabaseWithData(),
		inSchema().DeletedIfParentCascades().Movable().Replace(),
		warnOfCascade(func(ctx context.Context, client *postgres.Client, prior values) ([]string, error) {
			return client.ExtensionDependents(ctx, prior.text("database"), prior.text("name"))
		}),
	}
}

func setExtension(ctx context.Context, o *object) (existed bool, err error) {
	return o.client.SetExtension(ctx, postgres.Extension{
		Database: o.text("database"), Name: o.text("name"), Schema: o.configuredText("schema"), Version: o.configuredText("version"),
	}, o.flag("create_cascade"))
}

func createExtension(ctx context.Context, o *object) error {
	existed, err := setExtension(ctx, o)
	if err != nil || !existed {
		return err
	}
	consequence := ""
	if o.flag("drop_cascade") {
		consequence = ", and drop_cascade will take all that needs it"
		if dependents, _ := o.client.ExtensionDependents(ctx, o.text("database"), o.text("name")); len(dependents) > 0 {
			consequence += ": " + someOf(dependents)
		}
	}
	o.warnAdopted("extension", dottedID("database", "name")(o.values), consequence)
	return nil
}

func readExtension(ctx context.Context, o *object) error {
	found, err := o.client.ReadExtension(ctx, o.text("database"), o.text("name"))
	if err == nil {
		o.set(attributes{"schema": found.Schema, "version": found.Version})
	}
	return err
}
