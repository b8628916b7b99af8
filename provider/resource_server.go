package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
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
		Description: "A foreign server, in the provider's database. A rename is made in place, and keeps its user mappings and grants.",
		Schema: map[string]*schema.Schema{
			"server_name":    attribute.RequiredText("The server's name."),
			"fdw_name":       attribute.ForceNew(attribute.RequiredText("The foreign-data wrapper, such as `postgres_fdw`.")),
			"server_type":    attribute.ForceNew(attribute.OptionalText("A type, for wrappers that use one.")),
			"server_version": attribute.OptionalText("A version, for wrappers that use one."),
			"server_owner":   attribute.ServerText("The role that owns it. Defaults to the provider's admin."),
			"options":        attribute.TextMap("All its options, such as `host` and `dbname`."),
			"drop_cascade":   attribute.Flag(false, "Whether destroy also drops its user mappings and foreign tables."),
		},
		Names:  []string{"server_name", "fdw_name", "server_owner"},
		Rules:  serverRules(),
		ID:     resource.DottedID("server_name"),
		Import: resource.ImportDotted("server_name"),
		Decode: decodeServer,
		Read:   readServer,
		Create: func(_ context.Context, s serverModel) executor.Write {
			return postgres.CreateForeignServer(s.ForeignServer)
		},
		Update: func(_ context.Context, prior, s serverModel) executor.Write {
			return postgres.UpdateForeignServer(prior.Name, s.ForeignServer)
		},
		Delete: func(_ context.Context, s serverModel) executor.Write {
			return postgres.DropForeignServer(s.Name, s.dropCascade)
		},
		Follows:       []resource.Named{{Key: "server_name", Kind: statement.ForeignServer}},
		AffectsOthers: func(s serverModel) bool { return s.dropCascade },
		Adopts:        resource.AdoptsIdentical,
	}
}

func serverRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(serverKind, "server_name"),
		customdiff.When(customdiff.Prior("drop_cascade").Is(true)).Cascade(),
		customdiff.ChildOf(wrapperKind, "fdw_name").DeletedIfParentCascades().Replace(),
		ownedBy("server_owner"),
	}
}

func decodeServer(v attribute.Values) serverModel {
	return serverModel{dropCascade: v.Flag("drop_cascade"), ForeignServer: postgres.ForeignServer{
		Name: v.Name("server_name"), Wrapper: v.Name("fdw_name"), Type: v.Text("server_type"), Version: v.Text("server_version"),
		Owner: v.NameIfSet("server_owner"), Options: v.TextMap("options"),
	}}
}

func readServer(ctx context.Context, c *resource.Call, stored serverModel) (attribute.Map, error) {
	found, err := postgres.ReadForeignServer(ctx, c.Reader, stored.Name)
	return attribute.Map{
		"fdw_name": found.Wrapper, "server_type": found.Type, "server_version": found.Version,
		"server_owner": found.Owner, "options": map[string]string(found.Options), resource.OIDsKey: statement.OIDs{"server_name": {found.OID}},
	}, err
}
