package provider

import (
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// What postgresql_grant and postgresql_default_privileges share.

type grantModel = postgres.Grant

func granteeAttribute() *schema.Schema {
	return attribute.RequiredText("The role that holds the privileges, or `public`, in any case, for every role.")
}

func objectTypeAttribute(types ...acl.ObjectType) *schema.Schema {
	names := attribute.Each(types, func(t acl.ObjectType) string { return string(t) })
	objectType := attribute.ForceNew(attribute.RequiredText("One of `" + strings.Join(names, "`, `") + "`."))
	objectType.ValidateFunc = validation.StringInSlice(names, false)
	return objectType
}

func privilegesAttribute() *schema.Schema {
	return attribute.Required(attribute.TextSet("The privileges, in any case, or `ALL`. `[]` means none."))
}

func driftAttribute() *schema.Schema {
	return attribute.ComputedText("Empty, unless the server differs in a way that `privileges` cannot show: on only some of the objects, say. Then it names one, and the plan repairs them.")
}

func decodeAccess(v attribute.Values) acl.Access {
	return acl.NewAccess(acl.ParsePrivileges(v.Texts("privileges")), v.Flag("with_grant_option"))
}

// grantNames are the attributes that postgresql_grant and postgresql_default_privileges follow through a rename.
func grantNames(more ...resource.Named) []resource.Named {
	return append(more, accessAt(postgres.GrantRole, statement.Role),
		accessAt(postgres.GrantDatabase, statement.Database), accessAt(postgres.GrantSchema, statement.Schema))
}

func createGrant(ctx context.Context, g grantModel) executor.Write {
	return postgres.ChangeGrant(nil, &g, claimedGrants(ctx))
}

// updateGrant looks for the old grant's privileges under the planned names, which differ from the prior names only after a rename.
func updateGrant(ctx context.Context, from, to grantModel) executor.Write {
	from.Role, from.Database, from.Schema, from.Creator, from.Cascade = to.Role, to.Database, to.Schema, to.Creator, to.Cascade
	return postgres.ChangeGrant(&from, &to, claimedGrants(ctx))
}

func deleteGrant(ctx context.Context, g grantModel) executor.Write {
	return postgres.ChangeGrant(&g, nil, claimedGrants(ctx))
}

func readGrant(ctx context.Context, c *resource.Call, g grantModel) (attribute.Map, error) {
	if c.Imported {
		return readImportedGrant(ctx, c, g)
	}
	state, err := postgres.ReadGrant(ctx, c.Reader, g)
	if err != nil {
		return nil, err
	}
	return encodeGrantState(c, g, state)
}

// encodeGrantState shows drift in privileges and with_grant_option only if the new values are true of every object. Otherwise the next refresh
// would compare the server with one object's privileges, and could mistake a drifted grant for the configured grant.
func encodeGrantState(c *resource.Call, g grantModel, state postgres.GrantState) (attribute.Map, error) {
	found, held := attribute.Map{"drift": "", resource.OIDsKey: state.OIDs}, state.Held
	switch {
	case len(state.Missing) > 0:
		found["drift"] = "missing: " + strings.Join(state.Missing, ", ")
		c.Warn(fmt.Sprintf("A grant to %s names a %s that does not exist: %s", g.Role, g.Type, strings.Join(state.Missing, ", ")),
			"Applying the grant fails until it is created, or removed from the grant.")
	case len(state.Strays) > 0:
		found["drift"] = "renamed, and still granted: " + sqltext.SomeOf(state.Strays)
	case state.Differing == 0 && state.LocksAdminOut:
		found["drift"] = "the admin cannot connect"
	case state.Differing == 0:
	case g.Creator != "" && held.Held == 0:
		return nil, fmt.Errorf("the entry for these default privileges %w", pgerror.ErrNotFound)
	case g.Exclusive && state.Uniform && (held.Grantable == 0 || held.Grantable == held.Held):
		if held.Held != g.Type.Expand(g.Access.Held, c.Reader.KnownServer().Major) {
			found["privileges"] = held.Held.Names()
		}
		if held.Held != 0 {
			found["with_grant_option"] = held.Grantable != 0
		}
	default:
		found["drift"] = describeDifference(state)
	}
	return found, nil
}

func describeDifference(state postgres.GrantState) string {
	if state.Differing == 1 {
		return fmt.Sprintf("%s has %s", state.Example, state.Held)
	}
	return fmt.Sprintf("%s has %s, and %d more differ", state.Example, state.Held, state.Differing-1)
}
