package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type serverModel struct {
	postgres.ForeignServer
	dropCascade bool
}

func serverResource() *resource.Definition[serverModel] {
	return &resource.Definition[serverModel]{
		Kind:        "server",
		Description: "A foreign server. A rename is made in place, and keeps its user mappings and grants.",
		Schema: map[string]*schema.Schema{
			"server_name":    attribute.RequiredText("The server's name."),
			"database":       attribute.Database(),
			"fdw_name":       attribute.ForceNew(attribute.RequiredText("The foreign-data wrapper, such as `postgres_fdw`.")),
			"server_type":    attribute.ForceNew(attribute.OptionalText("A type, for wrappers that use one.")),
			"server_version": attribute.OptionalText("A version, for wrappers that use one."),
			"server_owner":   attribute.ServerText("The role that owns it. Defaults to the provider's admin."),
			"options":        attribute.TextMap("All its options, such as `host` and `dbname`."),
			"drop_cascade":   attribute.Flag(false, "Whether destroy also drops its user mappings and foreign tables."),
		},
		Names:  []string{"server_name", "database", "fdw_name", "server_owner"},
		Rules:  serverRules(),
		ID:     resource.DottedID("server_name"),
		Import: resource.ImportDotted("server_name"), IDLacksDatabase: true,
		Identity: resource.IdentifiedBy("database", "server_name"),
		List:     listServers(),
		Decode:   decodeServer,
		Read:     readServer,
		Create: func(_ context.Context, s serverModel) executor.Write {
			return postgres.CreateForeignServer(s.ForeignServer)
		},
		Update: func(_ context.Context, prior, s serverModel) executor.Write {
			return postgres.UpdateForeignServer(prior.Name, s.ForeignServer)
		},
		Delete: func(_ context.Context, s serverModel) executor.Write {
			return postgres.DropForeignServer(s.Database, s.Name, s.dropCascade)
		},
		Follows:       []resource.Named{{Key: "server_name", Kind: statement.ForeignServer}},
		AffectsOthers: func(s serverModel) bool { return s.dropCascade },
		Adopts:        resource.AdoptsIdentical,
	}
}

func serverRules() resource.Rules {
	return resource.Rules{
		inDatabaseThatStateMayLack(),
		customdiff.Parent(serverKind, "database", "server_name"),
		customdiff.When(customdiff.Prior("drop_cascade").Is(true)).Cascade(),
		// An extension is assumed to create the wrapper of the same name.
		customdiff.ChildOf(extensionKind, "database", "fdw_name").DeletedIfParentCascades().Replace(),
		ownedBy("server_owner"),
	}
}

func decodeServer(v attribute.Values) serverModel {
	return serverModel{dropCascade: v.Flag("drop_cascade"), ForeignServer: postgres.ForeignServer{
		Database: v.Name("database"), Name: v.Name("server_name"), Wrapper: v.Name("fdw_name"), Type: v.Text("server_type"), Version: v.Text("server_version"),
		Owner: v.NameIfSet("server_owner"), Options: v.TextMap("options"),
	}}
}

func readServer(ctx context.Context, c *resource.Call, stored serverModel) (attribute.Map, error) {
	found, err := postgres.ReadForeignServer(ctx, c.Reader, stored.Database, stored.Name)
	// An import ID with a dot is a whole name if the provider's database has such a server, and otherwise database.name.
	if parts := resource.SplitID(stored.Name); c.Imported && errors.Is(err, pgerror.ErrNotFound) && len(parts) == 2 {
		c.Set(attribute.Map{"database": parts[0], "server_name": parts[1]})
		found, err = postgres.ReadForeignServer(ctx, c.Reader, parts[0], parts[1])
	}
	return attribute.Map{
		"fdw_name": found.Wrapper, "server_type": found.Type, "server_version": found.Version,
		"server_owner": found.Owner, "options": map[string]string(found.Options), resource.OIDsKey: statement.OIDs{"server_name": {found.OID}},
	}, err
}
