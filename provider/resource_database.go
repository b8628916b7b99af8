package provider

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/executor"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/attribute"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

const (
	statusValid   = "valid"
	statusInvalid = "invalid"

	databaseProtection = "deletion_protection is on. To destroy or replace the database, set it to false and apply that first."
)

type databaseModel struct {
	postgres.Database
	status                        string
	alterContentsOwner, protected bool
}

func databaseResource() *resource.Definition[databaseModel] {
	return &resource.Definition[databaseModel]{
		Kind:        "database",
		Description: "A database. One that an interrupted drop has left invalid is replaced. A rename is made in place, and keeps what the database holds.",
		Schema: withLocaleAttributes(map[string]*schema.Schema{
			"name":     attribute.RequiredText("The database's name."),
			"owner":    attribute.ServerText("The role that owns it. Defaults to the provider's admin."),
			"template": templateAttribute(),
			"encoding": attribute.ForceNew(attribute.ByMeaning(attribute.Validated(attribute.ServerText("The character encoding, in any spelling: `UTF8` by default, or `DEFAULT` for the template's."),
				attribute.CheckText("Unknown encoding", encodingProblem)), sameOrDefault(postgres.CanonicalEncoding))),
			"lc_collate": attribute.ForceNew(attribute.ByMeaning(attribute.ServerText("The sort order. Defaults to the template's."), sameOrDefault(postgres.CanonicalLocale))),
			"lc_ctype":   attribute.ForceNew(attribute.ByMeaning(attribute.ServerText("The character classification. Defaults to the template's."), sameOrDefault(postgres.CanonicalLocale))),
			"tablespace_name": attribute.ByMeaning(attribute.ServerText("The tablespace. Defaults to the template's. A change moves the files, and needs the database to be unused."),
				func(prior, planned string) bool { return prior == "pg_default" && isDefault(planned) }),
			"connection_limit":  attribute.ConnectionLimit(),
			"allow_connections": attribute.Flag(true, "Whether anybody can connect."),
			"is_template": {
				Type: schema.TypeBool, Optional: true, Computed: true,
				Description: "Whether any role that may create databases can copy it. Taking it out of the configuration turns it off.",
			},
			"alter_object_ownership": attribute.Flag(false, "Whether a new owner also gets what the old one owns inside this database. Remove the old role in a later apply, or the admin gets them."),
			"deletion_protection":    attribute.Flag(false, "Whether to refuse any plan that would destroy or replace it while it is valid. Turn it off in an apply of its own first."),
			"comment":                attribute.Comment(),
			"status":                 attribute.ComputedText("`valid`, or `invalid` after an interrupted drop."),
			resource.ManagedKey:      resource.ManagedAttribute(),
			"oid":                    {Type: schema.TypeInt, Computed: true, Description: "The server's identifier for it, which changes if it is recreated."},
		}),
		Names:    []string{"name", "owner", "template", "tablespace_name"},
		Rules:    databaseRules(),
		ID:       resource.DottedID("name"),
		Import:   resource.ImportDotted("name"),
		Identity: resource.IdentifiedBy("name"),
		List:     listOnServer(postgres.DatabaseItem, byName),
		Decode:   decodeDatabase,
		Read:     readDatabase,
		Create: func(ctx context.Context, d databaseModel) executor.Write {
			return postgres.CreateDatabase(d.withDefaults(), resource.Predecessors(ctx)...)
		},
		Update: updateDatabase,
		Delete: func(_ context.Context, d databaseModel) executor.Write { return postgres.DropDatabase(d.Name, d.OID) },
		AfterCreate: func(_ context.Context, c *resource.Call, d databaseModel, _ executor.Result) {
			c.Set(attribute.Map{"template": d.withDefaults().Template})
		},
		Succession: &resource.Succession[databaseModel]{
			Keys: []string{"name"},
			Read: func(ctx context.Context, r *executor.Reader, d databaseModel) (postgres.Predecessor, error) {
				return postgres.DatabasePredecessor(ctx, r, d.Name)
			},
		},
		AffectsOthers: func(databaseModel) bool { return true },
		Protection: func(d databaseModel) string {
			if d.protected && d.status != statusInvalid {
				return databaseProtection
			}
			return ""
		},
		HoldsData: func(d databaseModel) bool { return d.status == statusValid },
		Slow:      true,
	}
}

func databaseRules() resource.Rules {
	isTemplate := resource.Undoable{"is_template"}
	return resource.Rules{
		resource.TrackManaged(isTemplate),
		customdiff.When(isTemplate.Removed()).SetNew("is_template", false),
		localeRules(),
		customdiff.Parent(databaseKind, "name"),
		ownedBy("owner"),
		customdiff.ChildOf(databaseKind, "template").Outlive(),
		customdiff.When(customdiff.Prior("status").Is(statusInvalid)).Recreate("status"),
		customdiff.When(customdiff.Prior("status").Is(statusInvalid)).Warn("Database is invalid",
			"A drop of it was interrupted. PostgreSQL has begun to remove its files, so its data is lost and it can only be dropped."),
		customdiff.When(customdiff.Prior("deletion_protection").Is(true), customdiff.Not(customdiff.Prior("status").Is(statusInvalid))).
			PreventDestroy(databaseProtection),
		resource.NeverReplacedOverUnknown("template", "encoding", "lc_collate", "lc_ctype"),
	}
}

func isDefault(value string) bool { return strings.EqualFold(value, postgres.Default) }

func sameOrDefault(canonical func(string) string) func(prior, planned string) bool {
	return func(prior, planned string) bool { return isDefault(planned) || canonical(prior) == canonical(planned) }
}

func templateAttribute() *schema.Schema {
	template := attribute.ServerText("The database to copy: `template0` by default, or `DEFAULT` for the server's own choice. " +
		"The server does not record it, so after an import any value is accepted. A change replaces it, unless it follows a rename.")
	isTemplate1 := func(name string) bool { return name == "template1" || isDefault(name) }
	template.DiffSuppressFunc = func(_, prior, planned string, d *schema.ResourceData) bool {
		return d.Id() != "" && (prior == "" || isTemplate1(prior) && isTemplate1(planned))
	}
	return template
}

func encodingProblem(name string) string {
	if name != "" && !isDefault(name) && postgres.CanonicalEncoding(name) == "" {
		return fmt.Sprintf("PostgreSQL has no database encoding called %q. Use one such as UTF8, LATIN1 or SQL_ASCII.", name)
	}
	return ""
}

func decodeDatabase(v attribute.Values) databaseModel {
	return databaseModel{
		Database: postgres.Database{
			OID:  uint32(v.Number("oid")), //nolint:gosec // Where an int has 32 bits, a high OID is stored as a negative number.
			Name: v.Name("name"), Owner: v.NameIfSet("owner"), Comment: v.Text("comment"), Template: v.Name("template"),
			Encoding: v.Text("encoding"), Collate: v.Text("lc_collate"), CType: v.Text("lc_ctype"), Tablespace: v.Name("tablespace_name"),
			ConnectionLimit: v.Number("connection_limit"), AllowConnections: v.Flag("allow_connections"), IsTemplate: v.Flag("is_template"), Locale: decodeLocale(v),
		},
		status: v.Text("status"), alterContentsOwner: v.Flag("alter_object_ownership"), protected: v.Flag("deletion_protection"),
	}
}

func (d databaseModel) withDefaults() postgres.Database {
	d.Template, d.Encoding = cmp.Or(d.Template, "template0"), cmp.Or(d.Encoding, "UTF8")
	return d.Database
}

func readDatabase(ctx context.Context, c *resource.Call, stored databaseModel) (attribute.Map, error) {
	found, err := postgres.ReadDatabase(ctx, c.Reader, stored.Name)
	if err != nil {
		return nil, err
	}
	if stored.OID != 0 && stored.OID != found.OID {
		c.Warn(fmt.Sprintf("Database %s was recreated outside Terraform", found.Name), fmt.Sprintf(
			"Its OID was %d and is now %d: this is another database of the same name, and may not hold the old one's data. It is left as it is.",
			stored.OID, found.OID))
	}
	encoded := encodeDatabase(found)
	encodeLocale(found, stored.Database, encoded)
	if found.Invalid() {
		delete(encoded, "connection_limit") // The server marks a database as invalid in this value, so the value is not drift.
	}
	return encoded, nil
}

func encodeDatabase(d postgres.Database) attribute.Map {
	status := statusValid
	if d.Invalid() {
		status = statusInvalid
	}
	return attribute.Map{
		"name": d.Name, "oid": int(d.OID), "owner": d.Owner, "comment": d.Comment, "encoding": d.Encoding, "lc_collate": d.Collate,
		"lc_ctype": d.CType, "tablespace_name": d.Tablespace, "connection_limit": d.ConnectionLimit,
		"allow_connections": d.AllowConnections, "is_template": d.IsTemplate, "status": status,
	}
}

func updateDatabase(_ context.Context, prior, planned databaseModel) executor.Write {
	oldOwner := ""
	if planned.alterContentsOwner {
		oldOwner = prior.Owner
	}
	return postgres.UpdateDatabase(prior.Name, planned.Database, oldOwner)
}
