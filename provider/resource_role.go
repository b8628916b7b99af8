package provider

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/acl"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/pgerror"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/sqltext"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

type roleModel struct {
	postgres.Role
	// password is password or password_wo. writtenPassword is password as it is in the state.
	password, writtenPassword, passwordVersion string
	writtenExpiry                              string
	writtenPath                                []string
	// managedMemberOf has the groups that the configuration has listed in roles.
	memberOf, managedMemberOf     []string
	managedOIDs                   []int64
	managesMemberships, neverRead bool
	members                       membersModel
	drop                          postgres.RoleDrop
}

func roleResource() *resource.Definition[roleModel] {
	timeout := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntBetween(0, attribute.MaxInteger),
			Description: description + " In milliseconds; 0 or left out removes the setting.",
		}
	}
	return &resource.Definition[roleModel]{
		Kind: "role",
		Description: "A role. Only a SCRAM verifier of its password is sent, unless the server needs the password itself. A rename is made in place, and keeps its privileges. " +
			"When it is replaced, the new role takes its place in row-security policies and, under the same name, gets all that it owned.",
		Schema: map[string]*schema.Schema{
			"name": attribute.RequiredText("The role's name."),
			"password": {
				Type: schema.TypeString, Optional: true, Sensitive: true, ConflictsWith: []string{"password_wo", "password_wo_version"},
				Description: "The password, in clear or as an `md5…` or `SCRAM-SHA-256$…` verifier; `NULL` for none. It is kept in the state. " +
					"Removing it clears the password. A change made outside is drift if the admin is a superuser.",
			},
			"password_wo": {
				Type: schema.TypeString, Optional: true, Sensitive: true, WriteOnly: true, RequiredWith: []string{"password_wo_version"},
				Description: "The password, kept out of the plan and the state. It is sent when `password_wo_version` changes.",
			},
			"password_wo_version": {
				Type: schema.TypeString, Optional: true, RequiredWith: []string{"password_wo"},
				Description: "Any text. Change it to send `password_wo` again.",
			},
			"encrypted_password": attribute.Flag(true, "Has no effect: passwords are always hashed."),
			"encrypted": {
				Type: schema.TypeString, Optional: true, Deprecated: "It has no effect: remove it.",
				Description: "Has no effect.",
			},
			"valid_until": attribute.ByMeaning(&schema.Schema{
				Type: schema.TypeString, Optional: true, Default: postgres.NeverExpires,
				Description: "When the password expires, in any form that PostgreSQL reads, such as RFC 3339. Defaults to `infinity`.",
			}, sameExpiry),
			"superuser":                           attribute.Flag(false, "Whether it passes every permission check."),
			"create_database":                     attribute.Flag(false, "Whether it can create databases."),
			"create_role":                         attribute.Flag(false, "Whether it can create roles."),
			"inherit":                             attribute.Flag(true, "Whether it has the privileges of the roles that it is a member of."),
			"login":                               attribute.Flag(false, "Whether it can log in."),
			"replication":                         attribute.Flag(false, "Whether it can replicate, and manage replication slots."),
			"bypass_row_level_security":           attribute.Flag(false, "Whether it passes every row-level security policy."),
			"connection_limit":                    attribute.ConnectionLimit(),
			"roles":                               memberOfAttribute(),
			"managed_roles":                       attribute.ComputedTextSet("What `roles` listed when an apply last set it."),
			"members":                             membersAttribute(),
			"managed_members":                     attribute.ComputedTextSet("What `members` listed when an apply last set it."),
			resource.ManagedKey:                   resource.ManagedAttribute(),
			"search_path":                         attribute.TextList("The schemas that its sessions search, in order and in their exact case. `$user` is its own. A name that holds a comma needs double quotes."),
			"assume_role":                         attribute.OptionalText("The role that its sessions switch to on login."),
			"statement_timeout":                   timeout("How long one of its statements may run."),
			"idle_in_transaction_session_timeout": timeout("How long one of its sessions may idle in a transaction."),
			"skip_reassign_owned":                 attribute.Flag(false, "Whether destroy leaves its objects and privileges alone. By default they are handed over and revoked, in every database."),
			"reassign_owned_to": attribute.OptionalText("The role that gets what it owns when it is destroyed. Defaults to the provider's setting. With neither, the admin does, " +
				"and the destroy fails while it owns a `SECURITY DEFINER` routine, a view, a subscription, or a table that runs code as its owner."),
			"skip_drop_role": attribute.Flag(false, "Whether destroy leaves the role itself on the server. It then loses only what it has in the provider's database."),
			"comment":        attribute.Comment(),
		},
		Names:     []string{"name", "roles", "members", "assume_role", "reassign_owned_to"},
		Spellings: roleSpellings(),
		Rules:     roleRules(),
		ID:        resource.DottedID("name"),
		Import:    resource.ImportDotted("name"),
		Identity:  resource.IdentifiedBy("name"),
		List:      listRoles(),
		Repeated:  func(cty.Value) []string { return []string{"members"} }, // The roles argument of each member has the same memberships.
		Decode:    decodeRole,
		Read:      readRole, Create: createRole, Update: updateRole, Delete: deleteRole,
		Follows:         []resource.Named{{Key: "name", Kind: statement.Role}},
		TaintsLeftovers: true,
		AffectsOthers:   func(role roleModel) bool { return role.drop.Reassign },
		Slow:            true, // Dropping a role visits every database in which the role has something.
	}
}

func roleRules() resource.Rules {
	return resource.Rules{
		customdiff.Parent(roleKind, "name"),
		claimRoleRename(),
		customdiff.When(customdiff.Prior("skip_reassign_owned").Is(false), customdiff.Prior("skip_drop_role").Is(false)).Cascade(),
		customdiff.ChildOf(roleKind, "roles.*").Movable().Restore(),
		customdiff.ChildOf(roleKind, "reassign_owned_to").Movable().Outlive(),
		customdiff.When(customdiff.Value(customdiff.Prior("name"), "shows that an earlier replacement was cut short", func(name string) bool {
			return postgres.IsRetiredRole(name) || postgres.IsInterimRole(name)
		})).Recreate("id"),
		trackListed("roles", "managed_roles"),
		membersRules(),
		announceMembers(),
		customdiff.When(customdiff.Or(customdiff.Creating(), customdiff.Changed("search_path"))).Then(
			customdiff.Validate("search_path.*", func(names string) error { return postgres.CheckNameList("search_path", names) })),
		resource.NotReserved("name", acl.Public, "none"),
	}
}

func decodeRole(v attribute.Values) roleModel {
	oids, _ := resource.StoredOIDs(v)
	return roleModel{
		Role: postgres.Role{
			Name: v.Name("name"), Comment: v.Text("comment"), Superuser: v.Flag("superuser"), CreateDB: v.Flag("create_database"),
			CreateRole: v.Flag("create_role"), Inherit: v.Flag("inherit"), Login: v.Flag("login"), Replication: v.Flag("replication"),
			BypassRLS: v.Flag("bypass_row_level_security"), ConnectionLimit: v.Number("connection_limit"), ValidUntil: expiry(v.Text("valid_until")),
			Settings: postgres.RoleSettings{
				SearchPath: meantSearchPath(v.Texts("search_path")), AssumeRole: v.Name("assume_role"), StatementTimeout: v.Number("statement_timeout"),
				IdleInTransactionTimeout: v.Number("idle_in_transaction_session_timeout"),
			},
		},
		password:        meantPassword(cmp.Or(v.WriteOnlyText("password_wo"), v.Text("password"))),
		writtenPassword: v.Text("password"), passwordVersion: v.Text("password_wo_version"), writtenExpiry: v.Text("valid_until"),
		memberOf: slices.Sorted(slices.Values(v.Names("roles"))), managesMemberships: v.IsSet("roles"), managedMemberOf: v.Names("managed_roles"),
		writtenPath: v.Texts("search_path"), managedOIDs: oids["managed_roles"], neverRead: len(oids) == 0,
		members: membersModel{
			names: slices.Sorted(slices.Values(v.Names("members"))), managed: v.Names("managed_members"), managedOIDs: oids["managed_members"], isSet: v.IsSet("members"),
		},
		drop: postgres.RoleDrop{Name: v.Name("name"), Reassign: !v.Flag("skip_reassign_owned"), Heir: v.Name("reassign_owned_to"), Keep: v.Flag("skip_drop_role")},
	}
}

// meantPassword turns the word NULL into no password.
func meantPassword(password string) string {
	if strings.EqualFold(password, "NULL") {
		return ""
	}
	return password
}

func createRole(_ context.Context, role roleModel) executor.Write {
	want := postgres.RoleChange{Role: role.Role, NewMembers: role.members.onCreate()}
	if role.managesMemberships {
		want.MemberOf = &role.memberOf
	}
	if role.password != "" {
		want.Password = &role.password
	}
	return postgres.CreateRole(want)
}

func readRole(ctx context.Context, c *resource.Call, stored roleModel) (attribute.Map, error) {
	role, err := postgres.ReadRole(ctx, c.Reader, stored.Name)
	if errors.Is(err, pgerror.ErrNotFound) && stored.neverRead && !c.Imported { // The create of a replacement has failed.
		if interim, errInterim := postgres.ReadRole(ctx, c.Reader, postgres.InterimRoleName(stored.Name)); !errors.Is(errInterim, pgerror.ErrNotFound) {
			role, err = interim, errInterim
		}
	}
	if err != nil {
		return nil, err
	}
	if role.ValidUntil, err = keepExpirySpelling(ctx, c.Reader, stored.writtenExpiry, role.ValidUntil); err != nil {
		return nil, err
	}
	found := encodeRole(role)
	if slices.Equal(stored.Settings.SearchPath, role.Settings.SearchPath) {
		found["search_path"] = stored.writtenPath
	}
	byOID := !c.AfterWrite && c.HasOIDsOfThisServer(ctx)
	names, oids := followMemberOf(stored, role, byOID)
	if names != nil {
		found["managed_roles"] = names
	}
	found["members"] = role.Members(stored.members.names)
	members, memberOIDs := stored.members.follow(role, byOID)
	if members != nil {
		found["managed_members"] = members
	}
	found[resource.OIDsKey] = statement.OIDs{"name": {role.OID}, "managed_roles": oids, "managed_members": memberOIDs}
	if stored.writtenPassword != "" && !role.HasPassword(stored.password) {
		found["password"] = *role.Verifier
	}
	// A refresh has no write-only password to compare, so only the removal of the password shows as drift.
	if stored.passwordVersion != "" && role.Verifier != nil && *role.Verifier == "" && !c.AfterWrite {
		found["password_wo_version"] = ""
	}
	return found, nil
}

func encodeRole(r postgres.Role) attribute.Map {
	return attribute.Map{
		"name": r.Name, "comment": r.Comment, "superuser": r.Superuser, "create_database": r.CreateDB, "create_role": r.CreateRole,
		"inherit": r.Inherit, "login": r.Login, "replication": r.Replication, "bypass_row_level_security": r.BypassRLS,
		"connection_limit": r.ConnectionLimit, "valid_until": r.ValidUntil, "roles": r.MemberOf(), "search_path": spellSearchPath(r.Settings.SearchPath),
		"assume_role": r.Settings.AssumeRole, "statement_timeout": r.Settings.StatementTimeout,
		"idle_in_transaction_session_timeout": r.Settings.IdleInTransactionTimeout,
	}
}

func updateRole(ctx context.Context, prior, planned roleModel) executor.Write {
	want := postgres.RoleChange{Role: planned.Role, PasswordAfterRename: planned.password, NewMembers: planned.members.onUpdate(ctx, prior.members)}
	if planned.writtenPassword != prior.writtenPassword || planned.passwordVersion != prior.passwordVersion {
		want.Password = &planned.password
	}
	// Under ignore_changes, roles is merely the refreshed list, and may lack the latest changes by postgresql_grant_role.
	if planned.managesMemberships && (!slices.Equal(prior.memberOf, planned.memberOf) || customdiff.Restoring(ctx, "roles")) {
		want.MemberOf = &planned.memberOf
	} else if !planned.managesMemberships {
		want.Leaves, want.LeavesOIDs = slices.Clone(prior.managedMemberOf), prior.managedOIDs
		for _, group := range prior.managedMemberOf {
			want.Leaves = append(want.Leaves, resource.SuccessorOf(ctx, group)...) // A replacement can carry members over.
		}
	}
	return postgres.UpdateRole(prior.Name, want)
}

func deleteRole(ctx context.Context, role roleModel) executor.Write {
	if successor, replaced := customdiff.Successor(ctx); replaced && successor[0] != "" && role.drop.Reassign && !role.drop.Keep {
		role.drop.ListedGroups = role.managedMemberOf
		return postgres.RetireRole(role.drop, sqltext.Truncate(successor[0]))
	}
	return postgres.DropRole(role.drop)
}
