package provider

import (
	"cmp"
	"context"
	"slices"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// Some changes affect another resource without changing its arguments. A new function, schema owner or group member affects a
// postgresql_access, and a replaced function can drop policies. The changing resource records a claim. An affected resource
// that is planned later sees the claim, and plans an update.

// announcedChange names the schema, the function or the group that changes.
type announcedChange struct{ database, schema, function, group string }

func (c announcedChange) Scope() string {
	return sqltext.Array([]string{c.database, c.schema, c.function, c.group})
}

func (announcedChange) Conflict(announcedChange) string { return "" }

// announce returns a rule that records the changes of a create or an update. On create, prior is empty.
func announce(changes func(prior, planned attribute.Values, creating bool) []announcedChange) schema.CustomizeDiffFunc {
	return customdiff.When().Preview(func(ctx context.Context, calls customdiff.Calls, meta any) diag.Diagnostics {
		session, _ := meta.(*resource.Session)
		for _, data := range []*schema.ResourceData{calls.Create, calls.Update} {
			if data == nil {
				continue
			}
			for _, c := range changes(attribute.Prior(data), attribute.Of(data), data == calls.Create) {
				if c.group == "" && (c.database == "" || !attribute.Of(data).IsSet("database")) {
					c.database = session.Server().Database
				}
				customdiff.AddClaim(ctx, c)
			}
		}
		return nil
	})
}

func announceNewFunction() schema.CustomizeDiffFunc {
	return announce(func(prior, planned attribute.Values, creating bool) []announcedChange {
		if !creating && prior.Text("owner") == planned.Text("owner") {
			return nil
		}
		database := planned.Name("database")
		return []announcedChange{{database: database, schema: cmp.Or(planned.NameIfSet("schema"), postgres.DefaultSchema)}, {database: database, function: planned.Name("name")}}
	})
}

// announceSchemaChange covers any update, since the replacement of the owner under its old name changes no argument.
func announceSchemaChange() schema.CustomizeDiffFunc {
	return announce(func(_, planned attribute.Values, _ bool) []announcedChange {
		return []announcedChange{{database: planned.Name("database"), schema: planned.Name("name")}}
	})
}

func announceMembership() schema.CustomizeDiffFunc {
	return announce(func(_, planned attribute.Values, _ bool) []announcedChange {
		return []announcedChange{{group: planned.Name("grant_role")}}
	})
}

func announceMembers() schema.CustomizeDiffFunc {
	return announce(func(prior, planned attribute.Values, creating bool) (changes []announcedChange) {
		if !slices.Equal(prior.Texts("members"), planned.Texts("members")) {
			changes = append(changes, announcedChange{group: planned.Name("name")})
		}
		for _, group := range planned.Names("roles") {
			if creating || !slices.Contains(prior.Names("roles"), group) {
				changes = append(changes, announcedChange{group: group})
			}
		}
		return changes
	})
}

func isAffectedByEarlierChange(ctx context.Context, plan *customdiff.Values, _ *resource.Session) (bool, error) {
	a := decodeAccessResource(attribute.InPlan(plan, customdiff.Planned))
	concerned := append(attribute.Each(a.MayCreate(), func(role string) announcedChange { return announcedChange{group: role} }), announcedChange{database: a.Database, schema: a.Schema})
	return isAnnounced(ctx, concerned), nil
}

func callsNewFunction(ctx context.Context, plan *customdiff.Values, _ *resource.Session) (bool, error) {
	var (
		s         = decodeRowSecurity(attribute.InPlan(plan, customdiff.Prior))
		concerned []announcedChange
	)
	for _, p := range s.Policies {
		for _, call := range slices.Concat(sqltext.Calls(p.Using), sqltext.Calls(p.WithCheck)) {
			concerned = append(concerned, announcedChange{database: s.Database, function: call.Name})
		}
	}
	return isAnnounced(ctx, concerned), nil
}

func isAnnounced(ctx context.Context, changes []announcedChange) bool {
	return slices.ContainsFunc(changes, func(c announcedChange) bool { return len(customdiff.Claimed[announcedChange](ctx, c.Scope())) > 0 })
}
