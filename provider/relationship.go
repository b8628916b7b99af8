package provider

import (
	"context"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/customdiff"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/internal/postgres/statement"
	"github.com/terraformproviderpostgresql/terraform-provider-postgresql/provider/internal/resource"
)

// The kinds of parent, as messages name them. An object that names no database is in the provider's database, and finds its parents there by name
// alone.
const (
	databaseKind  = "database"
	schemaKind    = "schema"
	roleKind      = "role"
	functionKind  = "function"
	extensionKind = "extension"
	serverKind    = "server"

	// These kinds have no children. They are declared as parents so that the Delete of a replacement learns the new object's identity.
	accessKind       = "access"
	indexKind        = "index"
	rowSecurityKind  = "row security"
	publicationKind  = "publication"
	subscriptionKind = "subscription"
	settingKind      = "setting"
	labelKind        = "security label"

	localSchemaKind = "local schema"
)

// inDatabase is the rule for an object that DROP DATABASE also drops.
func inDatabase() schema.CustomizeDiffFunc {
	return customdiff.ChildOf(databaseKind, "database").DeletedWithParent().Replace()
}

// inDatabaseThatStateMayLack is inDatabase for a resource whose state from cyrilgdn/postgresql has no database until its refresh. The SDK would
// plan the missing database as unknown, which replaces the resource.
func inDatabaseThatStateMayLack() schema.CustomizeDiffFunc {
	return customdiff.All(customdiff.When(customdiff.Not(customdiff.Creating()), customdiff.Not(customdiff.Configured("database"))).Keep("database"), inDatabase())
}

// inDatabaseWithData is inDatabase for an object whose drop may lose data.
func inDatabaseWithData() schema.CustomizeDiffFunc {
	return customdiff.ChildOf(databaseKind, "database").DeletedWithParent().RejectUnknown().Replace()
}

func inSchema() customdiff.Relationship { return customdiff.ChildOf(schemaKind, "database", "schema") }

// heldByRole is the rule for an object that is removed by DROP OWNED and DROP ROLE of the role in key.
func heldByRole(key string) schema.CustomizeDiffFunc {
	return customdiff.ChildOf(roleKind, key).DeletedIfParentCascades().Replace()
}

// ownedBy is the rule for an object that must outlive its owner, the role in key.
func ownedBy(key string) schema.CustomizeDiffFunc {
	return customdiff.ChildOf(roleKind, key).Movable().Restore()
}

func inProviderDatabase(rule schema.CustomizeDiffFunc) schema.CustomizeDiffFunc {
	return customdiff.When(customdiff.Holds("it is in the provider's database", func(_ context.Context, plan *customdiff.Values, s *resource.Session) (bool, error) {
		return customdiff.Get[string](plan, customdiff.Prior("database")) == s.Server().Database, nil
	})).Then(rule)
}

// accessAt declares an attribute that names an object to which a resource's privileges are tied. The privileges stay with that object after a
// rename, even if another object takes the old name.
func accessAt(key string, kind statement.Kind) resource.Named {
	return resource.Named{Key: key, Kind: kind, EvenIfTaken: true}
}
