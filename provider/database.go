package provider

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/validation"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
)

const (
	statusValid   = "valid"
	statusInvalid = "invalid"
)

func databaseResource() *resource {
	return &resource{
		kind:        "database",
		description: "A database. One that an interrupted drop has left invalid is replaced. A rename is made in place, and keeps what the database holds.",
		schema: map[string]*schema.Schema{
			"name":     requiredText("The database's name."),
			"owner":    serverText("The role that owns it. Defaults to the provider's admin."),
			"template": templateAttribute(),
			"encoding": forceNew(byMeaning(validated(serverText("The character encoding, in any spelling: `UTF8` by default, or `DEFAULT` for the template's."),
				validateEncoding), sameOrDefault(postgres.CanonicalEncoding))),
			"lc_collate": forceNew(byMeaning(serverText("The sort order. Defaults to the template's."), sameOrDefault(postgres.CanonicalLocale))),
			"lc_ctype":   forceNew(byMeaning(serverText("The character classification. Defaults to the template's."), sameOrDefault(postgres.CanonicalLocale))),
			"tablespace_name": byMeaning(serverText("The tablespace. Defaults to the template's. A change moves the files, and needs the database to be unused."),
				func(prior, planned string) bool { return prior == "pg_default" && isDefault(planned) }),
			"connection_limit":  connectionLimitAttribute(),
			"allow_connections": flag(true, "Whether anybody can connect."),
			"is_template": {
				Type: schema.TypeBool, Optional: true, Computed: true,
				Description: "Whether any role that may create databases can copy it.",
			},
			"alter_object_ownership": flag(false, "Whether a new owner also gets what the old one owns inside this database. Remove the old role in a later apply, or the admin gets them."),
			"deletion_protection":    flag(false, "Whether to refuse any plan that would destroy or replace it while it is valid. Turn it off in an apply of its own first."),
			"comment":                commentAttribute(),
			"status":                 computedText("`valid`, or `invalid` after an interrupted drop."),
			"oid":                    {Type: schema.TypeInt, Computed: true, Description: "The server's identifier for it, which changes if it is recreated."},
		},
		names:    []string{"name", "owner", "template", "tablespace_name"},
		rules:    databaseRules(),
		id:       dottedID("name"),
		importer: dotted("name"),
		create:   createDatabase, read: readDatabase, update: updateDatabase, delete: deleteDatabase,
		slow: true,
	}
}

func databaseRules() rules {
	return rules{
		customdiff.Parent(databaseKind, "name"),
		ownedBy("owner"),
		customdiff.ChildOf(databaseKind, "template").Outlive(),
		customdiff.When(customdiff.Prior("status").Is(statusInvalid)).Recreate("status"),
		customdiff.When(customdiff.Prior("status").Is(statusInvalid)).Warn("Database is invalid",
			"A drop of it was interrupted. PostgreSQL has begun to remove its files, so its data is lost and it can only be dropped."),
		customdiff.When(customdiff.Prior("deletion_protection").Is(true), customdiff.Not(customdiff.Prior("status").Is(statusInvalid))).
			PreventDestroy("deletion_protection is on. To destroy or replace the database, set it to false and apply that first."),
		neverReplacedOverUnknown("template", "encoding", "lc_collate", "lc_ctype"),
		customdiff.When(customdiff.Prior("status").Is(statusValid), customdiff.Replacing()).WarnWith("Replacing a database loses its data", lostTables("name", "")),
	}
}

func connectionLimitAttribute() *schema.Schema {
	return &schema.Schema{
		Type: schema.TypeInt, Optional: true, Default: -1, ValidateFunc: validation.IntBetween(-1, maxServerInteger),
		Description: "How many connections it may have at once. Defaults to -1, no limit.",
	}
}

const maxServerInteger = 1<<31 - 1

func isDefault(value string) bool { return strings.EqualFold(value, postgres.Default) }

func sameOrDefault(canonical func(string) string) func(prior, planned string) bool {
	return func(prior, planned string) bool { return isDefault(planned) || canonical(prior) == canonical(planned) }
}

func templateAttribute() *schema.Schema {
	attribute := serverText("The database to copy: `template0` by default, or `DEFAULT` for the server's own choice. " +
		"The server does not record it, so after an import any value is accepted. A change replaces it, unless it follows a rename.")
	isTemplate1 := func(name string) bool { return name == "template1" || isDefault(name) }
	attribute.DiffSuppressFunc = func(_, prior, planned string, d *schema.ResourceData) bool {
		return d.Id() != "" && (prior == "" || isTemplate1(prior) && isTemplate1(planned))
	}
	return attribute
}

func validateEncoding(value any, path cty.Path) diag.Diagnostics {
	if name, _ := value.(string); name != "" && !isDefault(name) && postgres.CanonicalEncoding(name) == "" {
		return invalid(path, "Unknown encoding", "PostgreSQL has no database encoding called %q. Use one such as UTF8, LATIN1 or SQL_ASCII.", name)
	}
	return nil
}

func plannedDatabase(v values) postgres.Database {
	return postgres.Database{
		Name: v.text("name"), Owner: v.text("owner"), Comment: v.text("comment"), Template: v.text("template"),
		Encoding: cmp.Or(v.text("encoding"), "UTF8"), Collate: v.text("lc_collate"), CType: v.text("lc_ctype"),
		Tablespace: v.text("tablespace_name"), ConnectionLimit: v.number("connection_limit"),
		AllowConnections: v.flag("allow_connections"), IsTemplate: v.flag("is_template"),
	}
}

func createDatabase(ctx context.Context, o *object) error {
	o.set(attributes{"template": cmp.Or(o.text("template"), "template0")})
	return o.client.CreateDatabase(ctx, plannedDatabase(o.values))
}

func readDatabase(ctx context.Context, o *object) error {
	found, err := o.client.ReadDatabase(ctx, o.text("name"))
	if err != nil {
		return err
	}
	if known := o.number("oid"); known != 0 && known != found.OID {
		o.warn(fmt.Sprintf("Database %s was recreated outside Terraform", found.Name), fmt.Sprintf(
			"Its OID was %d and is now %d: this is another database of the same name, and may not hold the old one's data. It is left as it is.",
			known, found.OID))
	}
	stored := databaseAttributes(found)
	if found.Invalid() {
		delete(stored, "connection_limit") // It holds the server's mark, which is no limit to correct.
	}
	o.set(stored)
	return nil
}

func databaseAttributes(d postgres.Database) attributes {
	status := statusValid
	if d.Invalid() {
		status = statusInvalid
	}
	return attributes{
		"name": d.Name, "oid": d.OID, "owner": d.Owner, "comment": d.Comment, "encoding": d.Encoding, "lc_collate": d.Collate,
		"lc_ctype": d.CType, "tablespace_name": d.Tablespace, "connection_limit": d.ConnectionLimit,
		"allow_connections": d.AllowConnections, "is_template": d.IsTemplate, "status": status,
	}
}

func updateDatabase(ctx context.Context, o *object) error {
	want := plannedDatabase(o.values)
	want.Owner = o.configuredText("owner")
	oldOwner := ""
	if o.flag("alter_object_ownership") {
		oldOwner = o.prior().text("owner")
	}
	return o.client.UpdateDatabase(ctx, o.prior().text("name"), want, oldOwner)
}

func deleteDatabase(ctx context.Context, o *object) error {
	return o.client.DropDatabase(ctx, o.text("name"))
}
