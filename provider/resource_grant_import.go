package provider

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

func importGrant(id string) (attribute.Map, error) {
	malformed := resource.IDError(id, "role.database.object_type[.schema][.object…], or role.database.column.schema.table.privilege.column…")
	parts := resource.SplitID(id)
	if len(parts) < 3 {
		return nil, malformed
	}
	g, privileges := postgres.Grant{Role: parts[0], Database: parts[1], Type: acl.ObjectType(parts[2]), Objects: parts[3:]}, []string(nil)
	if g.Type.InSchema() && len(g.Objects) > 0 {
		g.Schema, g.Objects = g.Objects[0], g.Objects[1:]
	}
	if g.Type == acl.OnColumn && len(g.Objects) >= 3 {
		g.Objects, privileges, g.Columns = g.Objects[:1], g.Objects[1:2], g.Objects[2:]
	}
	found, ok := importedGrant(g, privileges)
	if !ok {
		return nil, malformed
	}
	return found, nil
}

// importedGrant returns the attributes of an imported grant. ok is false if the parts of g do not fit its object type. If privileges are given, the
// grant manages only those privileges.
func importedGrant(g postgres.Grant, privileges []string) (_ attribute.Map, ok bool) {
	switch t := g.Type; {
	case t.Privileges(0) == 0, t.InSchema() && g.Schema == "", (t == acl.OnColumn) != (len(g.Columns) > 0),
		(t == acl.OnDatabase || t == acl.OnSchema) && len(g.Objects) > 0,
		(t == acl.OnWrapper || t == acl.OnServer || t == acl.OnColumn) && len(g.Objects) != 1,
		(t == acl.OnLanguage || t == acl.OnTablespace || t == acl.OnParameter) && len(g.Objects) == 0,
		t == acl.OnColumn && len(privileges) != 1, slices.ContainsFunc(privileges, func(name string) bool { return acl.ParsePrivilege(name) == 0 }):
		return nil, false
	}
	found := attribute.Map{"role": g.Role, "database": g.Database, "object_type": string(g.Type), "objects": g.Objects, "privileges": privileges}
	if g.Type.InSchema() {
		found["schema"] = g.Schema
	}
	if g.Type == acl.OnColumn {
		found["columns"] = g.Columns
	} else if len(privileges) > 0 {
		found["exclusive"] = false
	}
	return found, true
}

func grantIdentity() resource.Identity {
	return resource.Identity{
		Names: []string{"role", "database", "object_type", "schema"},
		Lists: map[string]string{
			"objects": "The resource's `objects`.", "columns": "The resource's `columns`.",
			"privileges": "The one privilege of a grant on columns, or those of a grant with `exclusive = false`. Leave it out for any other grant.",
		},
		Encode: func(v attribute.Values) map[string][]string { return grantIdentityLists(decodeGrant(v)) },
		Decode: func(v attribute.Values) (attribute.Map, error) {
			if found, ok := importedGrant(decodeGrant(v), v.Texts("privileges")); ok {
				return found, nil
			}
			return nil, errors.New("the identity's schema, objects, columns or privileges do not fit its object_type; write them as in the resource")
		},
	}
}

func grantIdentityLists(g postgres.Grant) map[string][]string {
	lists := map[string][]string{"objects": slices.Sorted(slices.Values(g.Objects)), "columns": slices.Sorted(slices.Values(g.Columns)), "privileges": nil}
	if g.Type == acl.OnColumn || !g.Exclusive {
		lists["privileges"] = g.Access.Held.Names()
	}
	return lists
}

// readImportedGrant fails for privileges that no single resource can express, because the first apply would change those privileges.
func readImportedGrant(ctx context.Context, c *resource.Call, g grantModel) (attribute.Map, error) {
	if !g.Exclusive { // A non-exclusive grant reads the grant option only if it asks for the option.
		withOption := g
		withOption.Access.Grantable = g.Access.Held
		if state, err := postgres.ReadGrant(ctx, c.Reader, withOption); err == nil && state.Differing == 0 {
			c.Set(attribute.Map{"with_grant_option": true})
		}
	}
	state, err := postgres.ReadGrant(ctx, c.Reader, g)
	if err != nil {
		return nil, err
	}
	if len(state.Missing) > 0 {
		return nil, fmt.Errorf("there is no %s called %s; correct the name, which has its exact case", g.Type, strings.Join(state.Missing, ", "))
	}
	found, err := encodeGrantState(c, g, state)
	if _, read := found["privileges"]; err == nil && !read {
		found["privileges"] = g.Access.Held.Names() // privileges is required, so generated configuration needs even an empty set.
	}
	if err != nil || found["drift"] == "" || state.Differing == 0 {
		return found, err
	}
	instead := "Import one grant for each set of objects with the same privileges, and list those objects in its ID. terraform query works those out."
	if state.Uniform {
		instead = "Only some of the privileges have the grant option, which takes two grants with exclusive = false. Import each by an identity that lists its privileges, as terraform query does."
	}
	if g.Creator != "" {
		instead = "One resource gives the grant option with all its privileges or with none. Leave these default privileges unmanaged, or make them agree first."
	}
	return nil, fmt.Errorf("no single resource has what %q holds here: %s.\n\n%s", g.Role, describeDifference(state), instead)
}
