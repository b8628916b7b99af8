package provider

import (
	"context"
	"maps"
	"slices"

	"github.com/hashicorp/go-cty/cty"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// The listers for terraform query, which turn the server's objects into resource identities.

type identityNames = map[string]string

// listOnServer lists one kind of object that belongs to the whole server.
func listOnServer(kind postgres.ItemKind, identify func(postgres.Item) identityNames) resource.Lister {
	return resource.Lister{OnServer: func(ctx context.Context, r *executor.Reader) ([]resource.Listed, error) {
		items, err := postgres.ItemsOnServer(ctx, r, kind)
		return listItems(items, identify), err
	}}
}

// listInDatabases lists one kind of object that a database holds.
func listInDatabases(kind postgres.ItemKind, identify func(postgres.Item) identityNames) resource.Lister {
	return resource.Lister{InDatabase: func(ctx context.Context, r *executor.Reader, database string) ([]resource.Listed, error) {
		items, err := postgres.ItemsInDatabase(ctx, r, database, kind)
		return listItems(items, identify), err
	}}
}

func listItems(items []postgres.Item, identify func(postgres.Item) identityNames) []resource.Listed {
	return attribute.Each(items, func(item postgres.Item) resource.Listed {
		return resource.Listed{Names: identify(item), Lists: map[string][]string{argumentTypesKey: item.Details}, Problem: item.Problem}
	})
}

// byName is for an object whose identity is its name, with its database and its schema if it has those.
func byName(item postgres.Item) identityNames {
	return identityNames{"database": item.Database, "schema": item.Schema, "name": item.Name}
}

func listRoles() resource.Lister {
	roles := listOnServer(postgres.RoleItem, byName)
	roles.Apart = []string{"roles", "members"}
	return roles
}

func listSettings() resource.Lister {
	isSecret := func(state cty.Value) string {
		return secretProblem(state.GetAttr("name").AsString(), state.GetAttr("value"))
	}
	return resource.Lister{Problem: isSecret, OnServer: func(ctx context.Context, r *executor.Reader) ([]resource.Listed, error) {
		items, err := postgres.ItemsOnServer(ctx, r, postgres.SettingItem)
		items = slices.DeleteFunc(items, func(s postgres.Item) bool {
			return s.Role != "" && s.Database == "" && isRoleAttribute(s.Name) && s.Problem == ""
		})
		return listItems(items, func(s postgres.Item) identityNames {
			return identityNames{"role": s.Role, "database": s.Database, "name": s.Name}
		}), err
	}}
}

func secretProblem(name string, value cty.Value) string {
	if value.IsNull() || !postgres.LooksSecret(name, value.AsString()) {
		return ""
	}
	return name + " looks like a secret, which would be written to the file; write the resource yourself with a variable, and import it by its ID"
}

func listServers() resource.Lister {
	servers := listInDatabases(postgres.ServerItem, func(s postgres.Item) identityNames {
		return identityNames{"database": s.Database, "server_name": s.Name}
	})
	servers.Problem = func(state cty.Value) (problem string) {
		if options := state.GetAttr("options"); !options.IsNull() {
			for name, value := range options.AsValueMap() {
				problem = max(problem, secretProblem(name, value))
			}
		}
		return problem
	}
	return servers
}

func listSubscriptions() resource.Lister {
	subscriptions := listOnServer(postgres.SubscriptionItem, byName)
	subscriptions.Problem = func(state cty.Value) string {
		if isDead(state.GetAttr("status").AsString()) {
			return "its slot is lost or does not exist, so a plan would replace it or fail"
		}
		return ""
	}
	return subscriptions
}

func listLabels() resource.Lister {
	identify := func(l postgres.Item) identityNames {
		return identityNames{"label_provider": l.Details[0], "object_type": l.Details[1], "object_name": l.Name}
	}
	labels := listOnServer(postgres.LabelItem, identify)
	labels.InDatabase = func(ctx context.Context, r *executor.Reader, database string) ([]resource.Listed, error) {
		items, err := postgres.ItemsInDatabase(ctx, r, database, postgres.LabelItem)
		for i := 0; i < len(items) && database != r.Database(); i++ {
			items[i].Problem = "it is in database " + database + ", and this resource works in the provider's database"
		}
		return listItems(items, identify), err
	}
	return labels
}

// listFromGrants reads the server's privileges as grants, and lists the objects that convert returns for those grants.
func listFromGrants(convert func(context.Context, *executor.Reader, []postgres.Grant) []resource.Listed) resource.Lister {
	return resource.Lister{
		OnServer: func(ctx context.Context, r *executor.Reader) ([]resource.Listed, error) {
			grants, err := postgres.GrantsOnServer(ctx, r)
			return convert(ctx, r, grants), err
		},
		InDatabase: func(ctx context.Context, r *executor.Reader, database string) ([]resource.Listed, error) {
			grants, err := postgres.GrantsInDatabase(ctx, r, database)
			return convert(ctx, r, grants), err
		},
	}
}

func listGrants() resource.Lister {
	return listFromGrants(func(_ context.Context, _ *executor.Reader, grants []postgres.Grant) []resource.Listed {
		return attribute.Each(grants, identifyGrant)
	})
}

func identifyGrant(g postgres.Grant) resource.Listed {
	return resource.Listed{
		Names: identityNames{"role": g.Role, "database": g.Database, "schema": g.Schema, "owner": g.Creator, "object_type": string(g.Type)},
		Lists: grantIdentityLists(g),
	}
}

func listDefaultPrivileges() resource.Lister {
	return resource.Lister{InDatabase: func(ctx context.Context, r *executor.Reader, database string) ([]resource.Listed, error) {
		grants, err := postgres.DefaultPrivilegesInDatabase(ctx, r, database)
		return attribute.Each(grants, identifyGrant), err
	}}
}

// listAccess lists each schema and database that has a grant, unless its postgresql_access would conflict with a listed postgresql_grant.
func listAccess() resource.Lister {
	return listFromGrants(func(ctx context.Context, r *executor.Reader, grants []postgres.Grant) (listed []resource.Listed) {
		byPlace := map[[2]string][]postgres.Grant{}
		for _, g := range grants {
			if place, ok := g.CoveringAccess(); ok && !isSystemSchema(place.Schema) {
				byPlace[[2]string{place.Database, place.Schema}] = append(byPlace[[2]string{place.Database, place.Schema}], g)
			}
		}
		for _, key := range slices.SortedFunc(maps.Keys(byPlace), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
			place, found := postgres.Access{Database: key[0], Schema: key[1]}, resource.Listed{Names: identityNames{"database": key[0], "schema": key[1]}}
			state, _ := postgres.ReadAccess(ctx, r, place, true) // The import of the listed object gets the same error, and reports it.
			place.Grants = state.Grants
			if i := slices.IndexFunc(byPlace[key], func(g postgres.Grant) bool { return place.ConflictsWith(g, r.KnownServer().Major) }); i >= 0 {
				found.Problem = "it would fight the listed grant of " + byPlace[key][i].String() + "; to use it in place of the grants, import it by its ID"
			}
			listed = append(listed, found)
		}
		return listed
	})
}
