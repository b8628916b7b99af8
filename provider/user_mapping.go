package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func userMappingResource() *resource {
	options := textMap("All its options, such as `user` and `password`. Only a superuser can read another role's back, so for other admins a change made outside goes unseen.")
	options.Sensitive = true
	return &resource{
		kind:        "user mapping",
		description: "How a role signs in to a foreign server of the provider's database.",
		schema: map[string]*schema.Schema{
			"user_name":   requiredText("The local role, or `public` for every role."),
			"server_name": requiredText("The foreign server."),
			"options":     options,
		},
		names:    []string{"user_name", "server_name"},
		rules:    userMappingRules(),
		id:       dottedID("user_name", "server_name"),
		importer: dotted("user_name", "server_name"),
		create:   createUserMapping, read: readUserMapping,
		update: func(ctx context.Context, o *object) error {
			return o.client.CreateUserMapping(ctx, plannedUserMapping(o), true)
		},
		delete: func(ctx context.Context, o *object) error {
			return o.client.DropUserMapping(ctx, plannedUserMapping(o))
		},
		adopts: adoptIdentical,
	}
}

func userMappingRules() rules {
	return rules{
		customdiff.ChildOf(serverKind, "server_name").DeletedIfParentCascades().Replace(),
		heldByRole("user_name"),
	}
}

func plannedUserMapping(o *object) postgres.UserMapping {
	return postgres.UserMapping{User: o.text("user_name"), Server: o.text("server_name"), Options: o.textMap("options")}
}

// createUserMapping overwrites a mapping whose options are hidden, which would otherwise pass for identical.
func createUserMapping(ctx context.Context, o *object) error {
	want := plannedUserMapping(o)
	err := o.client.CreateUserMapping(ctx, want, false)
	if !postgres.IsDuplicate(err) {
		return err
	}
	if found, unread := o.client.ReadUserMapping(ctx, want.User, want.Server); unread != nil || !found.Hidden {
		return err
	}
	o.warnAdopted("user mapping", want.User+"."+want.Server, "")
	return o.client.CreateUserMapping(ctx, want, true)
}

func readUserMapping(ctx context.Context, o *object) error {
	found, err := o.client.ReadUserMapping(ctx, o.text("user_name"), o.text("server_name"))
	if err == nil && !found.Hidden {
		o.set(attributes{"options": map[string]string(found.Options)})
	}
	return err
}
