package provider

import (
	"context"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

func roleResource() *resource {
	timeout := func(description string) *schema.Schema {
		return &schema.Schema{
			Type: schema.TypeInt, Optional: true, ValidateFunc: validation.IntBetween(0, maxServerInteger),
			Description: description + " In milliseconds; 0 or left out removes the setting.",
		}
	}
	return &resource{
		kind: "role",
		description: "A role. Only a SCRAM verifier of its password is sent to the server. A rename is made in place, and keeps its privileges. " +
			"When it is replaced under the same name, the new role gets all that the old one owned.",
		schema: map[string]*schema.Schema{
			"name": requiredText("The role's name."),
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
			"encrypted_password": flag(true, "Has no effect: passwords are always hashed."),
			"encrypted": {
				Type: schema.TypeString, Optional: true, Deprecated: "It has no effect: remove it.",
				Description: "Has no effect.",
			},
			"valid_until": byMeaning(&schema.Schema{
				Type: schema.TypeString, Optional: true, Default: never,
				Description: "When the password expires, in any form that PostgreSQL reads, such as RFC 3339. Defaults to `infinity`.",
			}, sameExpiry),
			"superuser":                 flag(false, "Whether it passes every permission check."),
			"create_database":           flag(false, "Whether it can create databases."),
			"create_role":               flag(false, "Whether it can create roles."),
			"inherit":                   flag(true, "Whether it has the privileges of the roles that it is a member of."),
			"login":                     flag(false, "Whether it can log in."),
			"replication":               flag(false, "Whether it can replicate, and manage replication slots."),
			"bypass_row_level_security": flag(false, "Whether it passes every row-level security policy."),
			"connection_limit":          connectionLimitAttribute(),
			"roles": unmanagedIfOmitted("roles", textSet("All the roles that it is a direct member of; `[]` for none. "+
				"Leave it out to manage memberships with `postgresql_grant_role`.")),
			"search_path":                         textList("The schemas that its sessions search, in order and unquoted. `$user` is its own."),
			"assume_role":                         optionalText("The role that its sessions switch to on login."),
			"statement_timeout":                   timeout("How long one of its statements may run."),
			"idle_in_transaction_session_timeout": timeout("How long one of its sessions may idle in a transaction."),
			"skip_reassign_owned":                 flag(false, "Whether destroy leaves its objects and privileges alone. By default the admin gets what it owns, in every database."),
			"skip_drop_role":                      flag(false, "Whether destroy leaves the role itself on the server. It then loses only what it has in the provider's database."),
			"comment":                             commentAttribute(),
		},
		names:    []string{"name", "roles", "assume_role"},
		rules:    roleRules(),
		id:       dottedID("name"),
		importer: dotted("name"),
		create:   createRole, read: readRole, update: updateRole, delete: deleteRole,
		slow: true, // Dropping one visits every database in which it has something.
	}
}

func roleRules() rules {
	return rules{
		customdiff.Parent(roleKind, "name"),
		customdiff.When(customdiff.Prior("skip_reassign_owned").Is(false), customdiff.Prior("skip_drop_role").Is(false)).Cascade(),
		customdiff.ChildOf(roleKind, "roles.*").Movable().Restore(),
		notReserved("name", postgres.Public, "none"),
	}
}

func plannedRole(v values) postgres.RoleChange {
	return postgres.RoleChange{Role: postgres.Role{
		Name: v.text("name"), Comment: v.text("comment"), Superuser: v.flag("superuser"), CreateDB: v.flag("create_database"),
		CreateRole: v.flag("create_role"), Inherit: v.flag("inherit"), Login: v.flag("login"), Replication: v.flag("replication"),
		BypassRLS: v.flag("bypass_row_level_security"), ConnectionLimit: v.number("connection_limit"),
		ValidUntil: expiry(v.text("valid_until")),
		Settings: postgres.RoleSettings{
			SearchPath: v.texts("search_path"), AssumeRole: v.text("assume_role"), StatementTimeout: v.number("statement_timeout"),
			IdleInTransactionTimeout: v.number("idle_in_transaction_session_timeout"),
		},
	}}
}

// meantPassword turns the word NULL into no password.
func meantPassword(password string) string {
	if strings.EqualFold(password, "NULL") {
		return ""
	}
	return password
}

func plannedPassword(o *object) string {
	if writeOnly := o.configured("password_wo"); !writeOnly.IsNull() {
		return meantPassword(writeOnly.AsString())
	}
	return meantPassword(o.text("password"))
}

func createRole(ctx context.Context, o *object) error {
	want := plannedRole(o.values)
	want.MemberOf = new(o.texts("roles"))
	if password := plannedPassword(o); password != "" {
		want.Password = &password
	}
	return o.client.CreateRole(ctx, want)
}

func readRole(ctx context.Context, o *object) error {
	role, err := o.client.ReadRole(ctx, o.text("name"))
	if err != nil {
		return err
	}
	if role.ValidUntil, err = keepExpirySpelling(ctx, o.client, o.text("valid_until"), role.ValidUntil); err != nil {
		return err
	}
	o.set(roleAttributes(role))
	if password := o.text("password"); password != "" && !role.HasPassword(meantPassword(password)) {
		o.set(attributes{"password": *role.Verifier})
	}
	// A write-only password is not at hand to compare, so only its removal shows.
	if o.text("password_wo_version") != "" && role.Verifier != nil && *role.Verifier == "" && !o.justWritten() {
		o.set(attributes{"password_wo_version": ""})
	}
	return nil
}

func roleAttributes(r postgres.Role) attributes {
	return attributes{
		"name": r.Name, "comment": r.Comment, "superuser": r.Superuser, "create_database": r.CreateDB, "create_role": r.CreateRole,
		"inherit": r.Inherit, "login": r.Login, "replication": r.Replication, "bypass_row_level_security": r.BypassRLS,
		"connection_limit": r.ConnectionLimit, "valid_until": r.ValidUntil, "roles": r.MemberOf(), "search_path": r.Settings.SearchPath,
		"assume_role": r.Settings.AssumeRole, "statement_timeout": r.Settings.StatementTimeout,
		"idle_in_transaction_session_timeout": r.Settings.IdleInTransactionTimeout,
	}
}

func updateRole(ctx context.Context, o *object) error {
	want := plannedRole(o.values)
	want.PasswordAfterRename = plannedPassword(o)
	if o.data.HasChanges("password", "password_wo_version") {
		want.Password = &want.PasswordAfterRename
	}
	// Under ignore_changes the list is merely the refreshed one, and may be behind postgresql_grant_role.
	if !o.configured("roles").IsNull() && (o.data.HasChange("roles") || customdiff.Restoring(ctx, "roles")) {
		want.MemberOf = new(o.texts("roles"))
	}
	return o.client.UpdateRole(ctx, o.prior().text("name"), want)
}

func deleteRole(ctx context.Context, o *object) error {
	reassign, keep := !o.flag("skip_reassign_owned"), o.flag("skip_drop_role")
	if successor, replaced := customdiff.Successor(ctx); replaced && successor[0] == o.text("name") && reassign && !keep {
		return o.client.RetireRole(ctx, o.text("name"))
	}
	return o.client.DropRole(ctx, o.text("name"), reassign, keep)
}
